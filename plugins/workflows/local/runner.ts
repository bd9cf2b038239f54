import { messageOf } from '../../../src/api';
import { Scheduler } from '../../runs/contract';
import { describeAbout, inDependencyOrder, type TaskStatus, type WorkflowTask } from '../contract';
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

const STATES: Partial<Record<TaskStatus, 'pending' | 'completed' | 'failed'>> = {
  pending: 'pending',
  completed: 'completed',
  failed: 'failed',
  skipped: 'failed',
};

export class LocalRunner {
  private readonly inOrder: WorkflowTask[];
  private readonly scheduler: Scheduler<WorkflowTask>;
  private readonly approved = new Set<string>();

  constructor(
    private readonly ctx: Context,
    private readonly run: LiveRun,
    private readonly crew: Crew,
  ) {
    this.inOrder = inDependencyOrder(run.workflow.tasks);
    this.scheduler = new Scheduler({
      inOrder: this.inOrder,
      urgentFirst: byUrgency(run.workflow.tasks),
      stateOf: id => STATES[run.task(id).status] ?? 'busy',
      skip: ({ id }, cause) => run.update(id, { status: 'skipped', error: `"${cause}" did not complete.` }),
      settle: task => this.settleApproval(task),
      mayStart: task =>
        this.scheduler.active.size < (run.record.concurrency ?? ctx.settings.concurrency) &&
        !this.isTrackedElsewhere(task),
      execute: task => this.execute(task),
      isStopped: () => Boolean(run.stopped),
      afterRound: () => this.awaitDecisions(),
      // The run's own files could not be written.
      abort: () => run.stop('interrupted'),
    });
  }

  /** Ends when nothing more can start, and no agent is left running. */
  drive(): Promise<void> {
    return this.scheduler.drive();
  }

  /** How soon to look for people's decisions again, if any is still to come. */
  private async awaitDecisions(): Promise<number | undefined> {
    const { run } = this;
    const waiting = this.inOrder.filter(({ id }) => run.task(id).status === 'waiting');
    if (this.scheduler.active.size === 0) {
      if (waiting.length === 0) return undefined;
      if (this.ctx.project.host !== 'editor' && !(await this.askAbout(waiting))) return undefined;
      if (run.record.status !== 'waiting') run.save({ status: 'waiting' });
    } else if (run.record.status !== 'running') run.save({ status: 'running' });
    return waiting.length > 0 ? DECISION_POLL_MS : undefined;
  }

  /** One run at a time can hold a tracker task. */
  private isTrackedElsewhere({ trackerTask }: WorkflowTask): boolean {
    return (
      trackerTask !== undefined &&
      this.inOrder.some(other => other.trackerTask === trackerTask && this.scheduler.active.has(other.id))
    );
  }

  private settleApproval(task: WorkflowTask): void {
    const { run } = this;
    const { id } = task;
    const isWaiting = run.task(id).status === 'waiting';
    if (!task.approval || this.approved.has(id) || !(isWaiting || this.scheduler.isReady(task))) return;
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
    run.update(task.id, { status: 'running', startedAt: Date.now() });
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
