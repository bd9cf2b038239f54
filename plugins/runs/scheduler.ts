// The one scheduler. Workflows and `vwb work` say what their tasks are, and it starts each once it is ready.
import { NEVER, Subject, firstValueFrom, merge, timer } from 'rxjs';

export interface ScheduledTask {
  id: string;
  dependencies: readonly string[];
}

export interface Schedule<Task extends ScheduledTask> {
  /** Each after its dependencies. */
  inOrder: readonly Task[];
  /** The same tasks, in the order in which ready ones start. */
  urgentFirst: readonly Task[];
  /** `failed` also stands for a task that was skipped, and `busy` for all that is none of the others. */
  stateOf(id: string): 'pending' | 'completed' | 'failed' | 'busy';
  /** `cause` is the dependency that failed. */
  skip(task: Task, cause: string): void;
  /** Called for each task in every round, before any starts. */
  settle?(task: Task): void;
  mayStart(task: Task): boolean;
  /** It must leave `pending` before it first awaits, and may end in `pending` again. A rejection ends the whole schedule. */
  execute(task: Task): Promise<void>;
  isStopped(): boolean;
  /** After each round. A number asks for another in that many milliseconds, even if no task is active. */
  afterRound?(): Promise<number | undefined>;
  /** Asks the active tasks to end, after a fault. */
  abort(): void;
}

/** The longest remaining chain first: when there are more ready tasks than slots, that one decides the end. */
export function byLongestChain<Task extends ScheduledTask>(
  inOrder: readonly Task[],
  lengthOf: (task: Task) => number,
): (a: Task, b: Task) => number {
  const after = new Map<string, number>();
  const chainOf = (task: Task): number => lengthOf(task) + (after.get(task.id) ?? 0);
  for (const task of inOrder.toReversed())
    for (const id of task.dependencies) after.set(id, Math.max(after.get(id) ?? 0, chainOf(task)));
  return (a, b) => chainOf(b) - chainOf(a);
}

export class Scheduler<Task extends ScheduledTask> {
  private readonly running = new Map<string, Promise<void>>();
  private readonly woken$ = new Subject<void>();
  private isRoundDue = false;
  private fault: unknown;

  constructor(private readonly schedule: Schedule<Task>) {}

  get active(): ReadonlyMap<string, unknown> {
    return this.running;
  }

  isReady({ id, dependencies }: Task): boolean {
    const { schedule } = this;
    return (
      schedule.stateOf(id) === 'pending' &&
      dependencies.every(other => schedule.stateOf(other) === 'completed')
    );
  }

  /** Asks for a round, since `mayStart` has changed while no task ended. */
  wake(): void {
    this.isRoundDue = true;
    this.woken$.next();
  }

  /** Ends when nothing more can start, and no task is active. */
  async drive(): Promise<void> {
    const { schedule } = this;
    try {
      while (!schedule.isStopped() && !this.fault) {
        this.isRoundDue = false;
        this.round();
        const pollMs = await schedule.afterRound?.();
        if (this.isRoundDue) continue;
        if (this.running.size === 0 && pollMs === undefined) break;
        await firstValueFrom(merge(this.woken$, pollMs === undefined ? NEVER : timer(pollMs)));
      }
    } catch (error) {
      this.fault = error;
    }
    if (this.fault) schedule.abort();
    await Promise.all(this.running.values());
    if (this.fault) throw this.fault;
  }

  private round(): void {
    const { schedule } = this;
    for (const task of schedule.inOrder) {
      if (schedule.stateOf(task.id) === 'pending') {
        const cause = task.dependencies.find(other => schedule.stateOf(other) === 'failed');
        if (cause !== undefined) schedule.skip(task, cause);
      }
      schedule.settle?.(task);
    }
    for (const task of schedule.urgentFirst) {
      if (this.running.has(task.id) || !this.isReady(task) || !schedule.mayStart(task)) continue;
      const work = schedule
        .execute(task)
        .catch((error: unknown) => void (this.fault ??= error))
        .finally(() => {
          this.running.delete(task.id);
          this.wake();
        });
      this.running.set(task.id, work);
    }
  }
}
