import { Subject, firstValueFrom, merge, timer, NEVER } from 'rxjs';
import { messageOf } from '../../../src/api';
import { describeAbout, inDependencyOrder, type WorkflowTask } from '../contract';
import type { Crew } from '../preflight';
import { takeDecision, writeDecision } from '../runs/decisions';
import type { LiveRun } from '../runs/live-run';
import type { Context } from '../settings';
import { AgentTask } from './agent-task';
import { excerptsFor, tasksBehind } from './approval';
import { TaskFailure } from './failure';
import { failureReport } from './prompts';
import { byUrgency } from './schedule';
import { runTransformer } from './transformer';

const DECISION_POLL_MS = 200;

export class LocalRunner {
  private readonly inOrder: WorkflowTask[];
  private readonly urgentFirst: WorkflowTask[];
  private readonly active = new Map<string, Promise<void>>();
  private readonly approved = new Set<string>();
  private readonly taskEnded$ = new Subject<void>();
  /** The run's own files could not be written. */
  private fault: unknown;

  constructor(
    private readonly ctx: Context,
    private readonly run: LiveRun,
    private readonly crew: Crew,
  ) {
    this.inOrder = inDependencyOrder(run.workflow.tasks);
    this.urgentFirst = byUrgency(run.workflow.tasks);
  }

  /** Ends when nothing more can start, and no agent is left running. */
  async drive(): Promise<void> {
    const { run } = this;
    try {
      while (!run.stopped && !this.fault) {
        this.settle();
        this.startReady();
        const waiting = this.inOrder.filter(({ id }) => run.task(id).status === 'waiting');
        if (this.active.size === 0) {
          if (waiting.length === 0) break;
          if (this.ctx.project.host !== 'editor' && !(await this.askAbout(waiting))) break;
          if (run.record.status !== 'waiting') run.save({ status: 'waiting' });
        } else if (run.record.status !== 'running') run.save({ status: 'running' });
        await firstValueFrom(merge(this.taskEnded$, waiting.length > 0 ? timer(DECISION_POLL_MS) : NEVER));
      }
    } catch (error) {
      this.fault = error;
    }
    if (this.fault) run.stop('interrupted');
    await Promise.all(this.active.values());
    if (this.fault) throw this.fault;
  }

  private isReady({ id, dependencies }: WorkflowTask): boolean {
    const { run } = this;
    return (
      run.task(id).status === 'pending' && dependencies.every(other => run.task(other).status === 'completed')
    );
  }

  /** One run at a time can hold a tracker task. */
  private isTrackedElsewhere({ trackerTask }: WorkflowTask): boolean {
    return (
      trackerTask !== undefined &&
      this.inOrder.some(other => other.trackerTask === trackerTask && this.active.has(other.id))
    );
  }

  /** Skips what follows a failure, and takes up people's decisions. */
  private settle(): void {
    const { run } = this;
    for (const task of this.inOrder) {
      const { id } = task;
      if (run.task(id).status === 'pending') {
        const cause = task.dependencies.find(other => ['failed', 'skipped'].includes(run.task(other).status));
        if (cause !== undefined) run.update(id, { status: 'skipped', error: `"${cause}" did not complete.` });
      }
      const isWaiting = run.task(id).status === 'waiting';
      if (!task.approval || this.approved.has(id) || !(isWaiting || this.isReady(task))) continue;
      const decision = takeDecision(run.folder, task.index);
      const note = decision?.note ? `: ${decision.note}` : '.';
      if (decision?.approved) {
        this.approved.add(id);
        run.update(id, { status: 'pending' });
        run.log.note(`Approved${note}`, id);
      } else if (decision) this.reject(task, decision.note);
      else if (!isWaiting) {
        run.update(id, { status: 'waiting', about: excerptsFor(run, task) });
        run.log.note('Waiting for approval.', id);
      }
    }
  }

  private startReady(): void {
    const limit = this.run.record.concurrency ?? this.ctx.settings.concurrency;
    for (const task of this.urgentFirst) {
      if (this.active.size >= limit) return;
      if (!this.isReady(task) || this.isTrackedElsewhere(task)) continue;
      this.run.update(task.id, { status: 'running', startedAt: Date.now() });
      const work = this.execute(task)
        .catch((error: unknown) => void (this.fault ??= error))
        .finally(() => {
          this.active.delete(task.id);
          this.taskEnded$.next();
        });
      this.active.set(task.id, work);
    }
  }

  /** On a terminal, once nothing else is running. False if nothing was decided. */
  private async askAbout(waiting: readonly WorkflowTask[]): Promise<boolean> {
    let hasDecided = false;
    for (const task of waiting) {
      const { id, title, index } = task;
      const about = describeAbout(this.run.task(id));
      if (about && this.ctx.ui.canAsk) this.ctx.ui.notify('info', about);
      const approved = await this.ctx.ui.pick(`"${title}" waits for approval.`, [
        { label: 'Approve', value: true },
        { label: 'Reject', value: false },
        { label: 'Decide later', value: undefined },
      ]);
      if (approved === undefined) continue;
      const canRedo = !approved && tasksBehind(this.inOrder, task).length > 0;
      const note = canRedo
        ? await this.ctx.ui.input('What should change? With no reason, the task fails.')
        : '';
      writeDecision(this.run.folder, index, { approved, note: note || undefined });
      hasDecided = true;
    }
    return hasDecided;
  }

  private reject(task: WorkflowTask, note = ''): void {
    const { run } = this;
    const behind = note.trim() ? tasksBehind(this.inOrder, task) : [];
    const message = `Rejected${note ? `: ${note}` : '.'}`;
    if (behind.length === 0) return this.fail(task.id, new TaskFailure(message));
    run.log.note(message, task.id);
    for (const { id } of behind)
      run.update(id, { status: 'pending', feedback: note, endedAt: undefined, qc: undefined });
    // Any other approval of the same output is asked anew, too.
    for (const { id, dependencies } of this.inOrder)
      if (run.task(id).status === 'waiting' && behind.some(other => dependencies.includes(other.id)))
        run.update(id, { status: 'pending' });
  }

  private async execute(task: WorkflowTask): Promise<void> {
    const { ctx, run } = this;
    const agentTask = task.taskType === 'agent' ? new AgentTask(ctx, run, task, this.crew) : undefined;
    let output: string;
    try {
      output = await (agentTask?.perform() ?? runTransformer(ctx, run, task));
    } catch (error) {
      const kept = await agentTask?.release();
      if (!run.stopped) this.fail(task.id, error, kept);
      return;
    }
    run.complete(task.id, output);
  }

  private fail(id: string, error: unknown, remark = ''): void {
    const message = `${messageOf(error)} ${remark}`.trim();
    const last = error instanceof TaskFailure ? error.output : undefined;
    this.run.fail(id, message, failureReport(this.run, id, message, last));
  }
}
