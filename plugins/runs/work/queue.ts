// Works through the tasks: each attempt is an agent's turn, and then a place in the merge queue.
// This process has the work's worktree as its project, so it sees the merged result and not the person's checkout.
import { timer } from 'rxjs';
import { codeOf, messageOf } from '../../../src/api';
import { Gates } from '../../gates/contract';
import {
  describeProgress,
  isActive,
  type Lease,
  type PlannedTask,
  type RunRecord,
  type Work,
} from '../../run-records/contract';
import type { Attendant } from '../contract';
import { Worktree } from '../git/worktree';
import { mergeRun } from '../merge/merge';
import { someOf, type Parts } from '../parts';
import { holding } from '../recovery';
import { Scheduler, byLongestChain } from '../scheduler';
import { createRuns } from '../start';
import { reopen } from '../steering';
import { attend } from '../step';
import { changedRules } from './held';

type Outcome = Pick<PlannedTask, 'status' | 'reason'>;

const STATES = { pending: 'pending', merged: 'completed', running: 'busy', merging: 'busy' } as const;
const NO_CHANGES = 'The agent changed nothing.';
const DONE_EARLIER = "Another task's commit completed it, and its own agent found nothing to add.";

export class WorkQueue {
  private readonly tasks: Map<string, PlannedTask>;
  private readonly scheduler: Scheduler<PlannedTask>;
  private readonly halted = new AbortController();
  private readonly signal: AbortSignal;
  private readonly started = new Set<string>();
  private merging: Promise<unknown> = Promise.resolve();
  private limit: string | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly lease: Lease,
    private readonly work: Work,
    private readonly stopped: AbortSignal,
  ) {
    this.signal = AbortSignal.any([stopped, this.halted.signal]);
    const inOrder = this.tasksAsTheyStand();
    this.tasks = new Map(inOrder.map(task => [task.id, task]));
    this.scheduler = new Scheduler({
      inOrder,
      urgentFirst: inOrder.toSorted(byLongestChain(inOrder, () => 1)),
      stateOf: id => STATES[this.tasks.get(id)?.status as keyof typeof STATES] ?? 'failed',
      skip: (task, cause) =>
        this.settle(task, { status: 'skipped', reason: `${this.tasks.get(cause)?.item} was not merged.` }),
      mayStart: task => this.mayStart(task),
      execute: task => this.attempt(task),
      isStopped: () => this.signal.aborted,
      afterRound: () => this.save().then(() => undefined),
      abort: () => this.halted.abort(),
    });
  }

  /** Undefined if it was stopped from outside. */
  async run(): Promise<Pick<RunRecord, 'status' | 'reason'> | undefined> {
    const { maxMinutes } = this.work;
    const deadline =
      maxMinutes === undefined
        ? undefined
        : timer(maxMinutes * 60_000).subscribe(() => {
            this.limit = `It reached its time limit of ${maxMinutes} min.`;
            this.halted.abort();
          });
    try {
      await this.scheduler.drive();
    } finally {
      deadline?.unsubscribe();
      await this.save();
    }
    const tasks = [...this.tasks.values()];
    const count = (wanted: string): number => tasks.filter(({ status }) => status === wanted).length;
    if (count('pending') > 0)
      return this.stopped.aborted ? undefined : { status: 'stopped', reason: this.limit };
    if (count('merged') === tasks.length) return { status: 'ready' };
    return { status: count('merged') > 0 ? 'ready' : 'failed', reason: `${describeProgress(tasks)}.` };
  }

  /** A kill may have come between a run's start, or its merge, and our note of it. */
  private tasksAsTheyStand(): PlannedTask[] {
    const { records } = this.parts;
    const ours = records.list().filter(run => run.partOf === this.lease.run.id && run.status !== 'discarded');
    const runs = new Map(ours.map(run => [run.subject, run]));
    return this.work.tasks.map(task => {
      const run = runs.get(task.id);
      if (task.status === 'merged' && run?.status === 'done') return task;
      const hasFailed = run && task.status === 'failed' && run.status !== 'merged';
      const status = run?.status === 'merged' ? 'merged' : hasFailed ? 'failed' : 'pending';
      return { ...task, status, run: run?.id, reason: hasFailed ? task.reason : undefined };
    });
  }

  /** A run in the merge queue gives up its slot, but only so many may wait: each makes the next conflict likelier. */
  private mayStart({ id }: PlannedTask): boolean {
    const { jobs, maxRuns = Infinity } = this.work;
    const { active } = this.scheduler;
    const working = [...active.keys()].filter(other => this.tasks.get(other)?.status === 'running');
    if (working.length >= jobs || active.size >= 2 * jobs - 1) return false;
    if (this.started.has(id) || this.started.size < maxRuns) return true;
    this.limit ??= `It reached its limit of ${maxRuns} ${maxRuns === 1 ? 'run' : 'runs'}.`;
    return false;
  }

  private async attempt(task: PlannedTask): Promise<void> {
    const { records } = this.parts;
    task.status = 'running';
    this.started.add(task.id);
    const outcome = await this.turnAndMerge(task).catch((error: unknown): Outcome =>
      this.signal.aborted ? { status: 'pending' } : { status: 'failed', reason: messageOf(error) },
    );
    this.settle(task, outcome);
    if (task.run && (outcome.status === 'failed' || outcome.status === 'held'))
      await records.update(task.run, { isQueued: undefined, reason: outcome.reason });
  }

  private async turnAndMerge(task: PlannedTask): Promise<Outcome> {
    const run = await this.finishedRun(task);
    if (this.signal.aborted) return { status: 'pending' };
    if (run.status === 'done')
      return (await this.isCompleted(task))
        ? { status: 'merged', reason: DONE_EARLIER }
        : { status: 'failed', reason: NO_CHANGES };
    if (run.status !== 'ready')
      return { status: 'failed', reason: run.reason ?? `Its run was ${run.status}.` };
    const rules = await changedRules(this.parts, run);
    if (rules.length > 0)
      return {
        status: 'held',
        reason: `It changes ${someOf(rules)}, by which it is checked. Review and merge it yourself.`,
      };
    task.status = 'merging';
    this.scheduler.wake();
    const merged = this.merging.then(() => this.merge(task, run.id));
    this.merging = merged.catch(() => undefined);
    return merged;
  }

  /** Agents often run ahead in a list. A tick alone is no evidence, so the task has had its own turn, and must meet its gate. */
  private async isCompleted({ id }: PlannedTask): Promise<boolean> {
    const { ctx } = this.parts;
    const [item] = await ctx.catalog.find(id);
    if (item?.phase !== 'done') return false;
    const needs = (await ctx.useOptional(Gates)?.needsOf(item, 'done')) ?? [];
    return needs.every(({ met }) => met);
  }

  /** Gives the agent a turn, unless its work is waiting to be merged already. */
  private async finishedRun(task: PlannedTask): Promise<RunRecord> {
    const { parts, signal } = this;
    const { records } = parts;
    const { id: partOf, prepared, branch } = this.lease.run;
    const attendant: Attendant = {
      signal,
      onStart: () => undefined,
      onEvent: () => undefined,
      onQuestion: ({ command, title }, id) =>
        this.note(
          `${task.item} asks: ${command ?? title}\nAnswer with "vwb run answer ${id} allow" or "deny".`,
        ),
    };
    const turn = async (lease: Lease, isNewAttempt: boolean): Promise<void> => {
      task.run = lease.run.id;
      if (isNewAttempt || task.attempts === 0) task.attempts++;
      this.note(
        `Started ${prepared?.name} on ${task.item} as ${task.run}${task.attempts > 1 ? `, attempt ${task.attempts}` : ''}.`,
      );
      await this.save();
      await attend(parts, lease, attendant);
    };
    if (task.run === undefined) {
      const request = {
        item: task.id,
        agents: prepared && [prepared],
        base: branch,
        force: true,
        origin: partOf,
      };
      for (const lease of await createRuns(parts, request, { isAttended: true, isQueued: true, partOf }))
        await turn(lease, true).finally(() => lease.release());
      return records.get(task.run ?? '');
    }
    // A person may have given it a message meanwhile.
    await records.wait([task.run], { isOver: run => !isActive(run), signal });
    await holding(parts, task.run, async lease => {
      const { status, obstacle, prepared: earlier, conversation } = await lease.update({ isQueued: true });
      if (status === 'ready' && !obstacle) return;
      const isSameAgent = earlier?.command === prepared?.command;
      await lease.update({
        agent: prepared?.name,
        prepared,
        conversation: isSameAgent ? conversation : undefined,
      });
      await reopen(
        parts,
        lease,
        status === 'done' ? 'You changed no file, and the task is still to do.' : '',
      );
      await lease.update({ isAttended: true });
      await turn(lease, status !== 'stopped' && status !== 'interrupted');
    });
    return records.get(task.run);
  }

  private async merge(task: PlannedTask, id: string): Promise<Outcome> {
    const { parts, signal } = this;
    signal.throwIfAborted();
    try {
      await mergeRun(parts, id, { signal });
    } catch (error) {
      if (signal.aborted || codeOf(error) === 'cancelled') return { status: 'pending' };
      const { obstacle, status, reason = messageOf(error) } = parts.records.get(id);
      if (status === 'merged') return { status };
      const hasAttempts = task.attempts - (task.earlierAttempts ?? 0) < this.work.attempts;
      return { status: obstacle && hasAttempts ? 'pending' : 'failed', reason };
    }
    await this.keepCarriedFiles();
    return { status: 'merged' };
  }

  /** The branch lacks the uncommitted files that the work was given, so it alone could not restore a deleted worktree. */
  private async keepCarriedFiles(): Promise<void> {
    const { parts, lease } = this;
    if (!(await parts.git.isAncestor(lease.run.start ?? '', `refs/heads/${lease.run.branch}`)))
      await new Worktree(parts, lease.run).save();
  }

  private settle(task: PlannedTask, { status, reason }: Outcome): void {
    Object.assign(task, { status, reason });
    if (status !== 'pending')
      this.note(`${task.item} ${status === 'failed' ? '' : 'is '}${status}. ${reason ?? ''}`);
    else if (reason) this.note(`${task.item} goes back to the agent. ${reason}`);
  }

  private note(text: string): void {
    this.parts.records.log(this.lease.run.id, [{ type: 'note', text: text.trim() }]);
  }

  private save(): Promise<unknown> {
    return this.lease.update(({ work = this.work }) => ({
      work: { ...work, tasks: [...this.tasks.values()] },
    }));
  }
}
