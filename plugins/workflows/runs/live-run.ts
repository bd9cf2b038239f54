import { messageOf, type Disposable } from '../../../src/api';
import type { RunState, RunStatus, Workflow, WorkflowEvent } from '../contract';
import {
  isAtWork,
  safeName,
  summaryOf,
  taskStateOf,
  type RunFolder,
  type RunRecord,
  type TaskRecord,
} from './folder';
import { RunLog } from './log';
import { hold } from './owner';

/** Why a run stops early: a person asked, or its host is going away and it is to be resumed. */
export type Stop = 'cancelled' | 'interrupted';

/** File names for ids, which stay apart even where a file system ignores case. */
function namesFor({ tasks }: Workflow, finished: readonly TaskRecord[]): Map<string, string> {
  const kept = new Map(
    finished.map(({ id, deliverable }) => [id, deliverable?.name.replace(/-output\.md$/, '')]),
  );
  const taken = new Set([...kept.values()].map(name => name?.toLowerCase()));
  return new Map(
    tasks.map(({ id, index }) => {
      let name = kept.get(id);
      if (name) return [id, name];
      name = safeName(id);
      while (taken.has(name.toLowerCase())) name += `-${index + 1}`;
      taken.add(name.toLowerCase());
      return [id, name];
    }),
  );
}

/** A run that this process holds. Every change is on disk before anybody hears of it. */
export class LiveRun {
  readonly log: RunLog;
  private readonly tasks: Map<string, TaskRecord>;
  private readonly names: Map<string, string>;
  private readonly stopper = new AbortController();
  private readonly holding: Disposable;

  /** Of `earlier`, the tasks that completed stay so, if their output is intact. */
  constructor(
    readonly folder: RunFolder,
    readonly workflow: Workflow,
    public record: RunRecord,
    readonly earlier: readonly TaskRecord[],
    private readonly emit: (event: WorkflowEvent) => void,
  ) {
    const finished = earlier.filter(
      ({ status, deliverable }) =>
        status === 'completed' &&
        deliverable &&
        folder.sizeOf(`deliverables/${deliverable.name}`) === deliverable.size,
    );
    this.tasks = new Map(
      workflow.tasks.map(({ id, title }) => [id, { id, title, status: 'pending', attempts: 0 }]),
    );
    for (const { id, status, run, worktree, feedback } of earlier)
      if (this.tasks.has(id) && status !== 'completed')
        Object.assign(this.task(id), { run, worktree, feedback });
    for (const task of finished) if (this.tasks.has(task.id)) this.tasks.set(task.id, task);
    this.names = namesFor(workflow, finished);
    this.log = new RunLog(folder, emit);
    this.holding = hold(folder.ownerFile);
    try {
      folder.remove('cancel');
      folder.writeTasks(this.tasks.values());
      this.save({ status: 'running', endedAt: undefined, error: undefined });
    } catch (error) {
      this.holding.dispose();
      throw error;
    }
  }

  get signal(): AbortSignal {
    return this.stopper.signal;
  }

  get stopped(): Stop | undefined {
    return this.signal.reason as Stop | undefined;
  }

  stop(why: Stop): void {
    this.stopper.abort(why);
  }

  task(id: string): TaskRecord {
    return this.tasks.get(id) as TaskRecord;
  }

  nameOf(id: string): string {
    return this.names.get(id) as string;
  }

  outputOf(id: string): string {
    return this.folder.read(`deliverables/${this.task(id).deliverable?.name}`);
  }

  state(): RunState {
    return { ...summaryOf(this.record), tasks: [...this.tasks.values()].map(taskStateOf) };
  }

  update(id: string, changes: Partial<TaskRecord>): void {
    const task = { ...this.task(id), ...changes };
    if (task.status !== 'waiting') delete task.about;
    if (!this.folder.appendTask(task)) this.folder.writeTasks(new Map(this.tasks).set(id, task).values());
    this.tasks.set(id, task);
    this.save({}, task);
  }

  complete(id: string, output: string): void {
    const deliverable = this.folder.deliver(`${this.nameOf(id)}-output.md`, output);
    this.update(id, {
      status: 'completed',
      endedAt: this.task(id).endedAt ?? Date.now(),
      error: undefined,
      feedback: undefined,
      deliverable,
    });
    this.folder.remove(`deliverables/${this.nameOf(id)}-FAILURE-REPORT.md`);
    this.log.note('Completed.', id);
  }

  fail(id: string, error: string, report: string): void {
    const deliverable = this.folder.deliver(`${this.nameOf(id)}-FAILURE-REPORT.md`, report);
    this.update(id, { status: 'failed', endedAt: this.task(id).endedAt ?? Date.now(), error, deliverable });
    this.log.note(`Failed: ${error}`, id);
  }

  save(changes: Partial<RunRecord>, task?: TaskRecord): void {
    const before = JSON.stringify(this.record);
    this.record = {
      ...this.record,
      ...changes,
      completed: this.count('completed'),
      failed: this.count('failed'),
    };
    const after = JSON.stringify(this.record);
    if (!task || after !== before) this.folder.write('run.json', `${after}\n`);
    this.emit({ type: 'state', run: this.state(), task: task && taskStateOf(task) });
  }

  /** Records the end and lets go of the run. It never throws. */
  finish(error?: string): RunState {
    const status = this.outcome(error);
    try {
      for (const task of this.tasks.values()) {
        const isOpen = isAtWork(task) || task.status === 'pending' || task.status === 'waiting';
        if (status === 'cancelled' && isOpen) this.update(task.id, { status: 'cancelled' });
        else if (isAtWork(task)) this.update(task.id, { status: 'pending' });
      }
      this.log.summarise(
        `${error ? `${error} ` : ''}Run ${status}: ${this.count('completed')} of ${this.tasks.size} tasks completed.`,
      );
      this.save({ status, error, endedAt: Date.now() });
    } catch (cause) {
      const lost = `The run could not be recorded: ${messageOf(cause)}`;
      this.record = { ...this.record, status: 'failed', error: lost, endedAt: Date.now() };
      this.emit({ type: 'state', run: this.state() });
    }
    try {
      this.holding.dispose();
    } catch {
      // The file counts for nothing once this process has ended.
    }
    return this.state();
  }

  private outcome(error?: string): RunStatus {
    if (error) return this.stopped ?? 'failed';
    if ([...this.tasks.values()].every(task => task.status === 'completed' && task.deliverable))
      return 'completed';
    return this.stopped ?? (this.count('waiting') > 0 ? 'waiting' : 'failed');
  }

  private count(status: TaskRecord['status']): number {
    let count = 0;
    for (const task of this.tasks.values()) if (task.status === status) count++;
    return count;
  }
}
