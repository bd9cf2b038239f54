import { Subject, firstValueFrom, merge, timer, NEVER } from 'rxjs';
import { messageOf } from '../../../src/api';
import { inDependencyOrder, type Workflow, type WorkflowTask } from '../contract';
import type { Crew } from '../preflight';
import { takeDecision, writeDecision } from '../runs/decisions';
import type { LiveRun } from '../runs/live-run';
import type { Context } from '../settings';
import { runAgentTask } from './agent-task';
import { TaskFailure } from './failure';
import { failureReport } from './prompts';
import { byUrgency } from './schedule';
import { runTransformer } from './transformer';
import type { Worktree, Worktrees } from './worktrees';

const DECISION_POLL_MS = 200;

export function wantsWorktree(task: WorkflowTask, workflow: Workflow): boolean {
  return task.taskType === 'agent' && (task.worktree ?? workflow.worktrees ?? false);
}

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
    private readonly worktrees: Worktrees | undefined,
  ) {
    this.inOrder = inDependencyOrder(run.workflow.tasks);
    this.urgentFirst = byUrgency(run.workflow.tasks);
  }

  /** Ends when nothing more can start, and no agent is left running. */
  async drive(): Promise<void> {
    const { run } = this;
    try {
      for (const { id, status, worktree, base } of run.earlier)
        if (worktree && base && status !== 'completed') await this.release(id, { folder: worktree, base });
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
      } else if (decision) this.fail(id, new TaskFailure(`Rejected${note}`));
      else if (!isWaiting) {
        run.update(id, { status: 'waiting' });
        run.log.note('Waiting for approval.', id);
      }
    }
  }

  private startReady(): void {
    const limit = this.run.record.concurrency ?? this.ctx.settings.concurrency;
    for (const task of this.urgentFirst) {
      if (this.active.size >= limit) return;
      if (!this.isReady(task)) continue;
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
    for (const { title, index } of waiting) {
      const approved = await this.ctx.ui.pick(`"${title}" waits for approval.`, [
        { label: 'Approve', value: true },
        { label: 'Reject', value: false },
        { label: 'Decide later', value: undefined },
      ]);
      if (approved === undefined) continue;
      writeDecision(this.run.folder, index, { approved });
      hasDecided = true;
    }
    return hasDecided;
  }

  private async execute(task: WorkflowTask): Promise<void> {
    const { ctx, run } = this;
    const worktrees = wantsWorktree(task, run.workflow) ? this.worktrees : undefined;
    let worktree: Worktree | undefined;
    let output: string | undefined;
    try {
      worktree = await worktrees?.create(run.nameOf(task.id));
      if (worktree) run.update(task.id, { worktree: worktree.folder, base: worktree.base });
      output =
        task.taskType === 'agent'
          ? await runAgentTask(ctx, run, task, this.crew, worktree && worktrees?.projectIn(worktree))
          : await runTransformer(ctx, run, task);
      if (worktree) await worktrees?.merge(worktree);
    } catch (error) {
      const kept = worktree ? await this.release(task.id, worktree) : '';
      if (!kept && worktree) run.update(task.id, { worktree: undefined, base: undefined });
      if (!run.stopped) this.fail(task.id, error, kept, output);
      return;
    }
    if (worktree) run.update(task.id, { worktree: undefined, base: undefined });
    run.complete(task.id, output);
  }

  /** Returns a sentence on where the work is, or nothing if there was none and the worktree is gone. */
  private async release(id: string, worktree: Worktree): Promise<string> {
    const kept = await this.worktrees?.release(worktree).then(
      branch => branch && `Its work is kept on the branch ${branch}, in ${worktree.folder}.`,
      error => `Its worktree stays in ${worktree.folder}: ${messageOf(error)}`,
    );
    if (kept) this.run.log.note(kept, id);
    return kept ?? '';
  }

  private fail(id: string, error: unknown, remark = '', output?: string): void {
    const message = `${messageOf(error)} ${remark}`.trim();
    const last = (error instanceof TaskFailure ? error.output : undefined) ?? output;
    this.run.fail(id, message, failureReport(this.run, id, message, last));
  }
}
