// The detached process that looks after one run. Others reach it through the run's record, which it polls.
import { codeOf, messageOf } from '../../src/api';
import type { Decision, PermissionRequest, TurnEvent, TurnResult, Usage } from '../agent-launcher/contract';
import { RunReviews } from '../review/contract';
import type { Lease, RunRecord, Work } from '../run-records/contract';
import type { Attendant } from './contract';
import { EventBuffer } from './event-buffer';
import { baseCommit } from './git/carried-files';
import { Worktree } from './git/worktree';
import { requireWholeWork } from './merge/merge';
import { variablesOf, type Parts } from './parts';
import { nextPrompt, storeText } from './prompts';
import { tidyBranch } from './work/branch';
import { WorkQueue } from './work/queue';
import { bringInBase, describeNested, runSetup } from './worktree-steps';

const POLL_MS = 150;

type Ending = Pick<RunRecord, 'status' | 'reason'>;

function sum(a: Usage = {}, b: Usage = {}): Usage | undefined {
  const names = [...new Set([...Object.keys(a), ...Object.keys(b)])] as (keyof Usage)[];
  const entries = names.flatMap(name =>
    (a[name] ?? b[name]) === undefined ? [] : [[name, (a[name] ?? 0) + (b[name] ?? 0)]],
  );
  return entries.length > 0 ? (Object.fromEntries(entries) as Usage) : undefined;
}

/** A plain command may do its work and print nothing. Its changes then speak for it. */
function allowingSilence(result: TurnResult, { prepared }: RunRecord): TurnResult {
  const isSilent =
    prepared?.driver === 'headless' && result.outcome === 'failed' && result.exitCode === 0 && !result.answer;
  return isSilent ? { ...result, outcome: 'completed' } : result;
}

export class Supervisor {
  lastTurn: TurnResult | undefined;
  private readonly id: string;
  private readonly stopped = new AbortController();
  private readonly signal: AbortSignal;
  private readonly events: EventBuffer;
  /** Questions are put one at a time. */
  private asking: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly parts: Parts,
    private readonly lease: Lease,
    terminated: AbortSignal,
    private readonly attendant?: Attendant,
  ) {
    this.id = lease.run.id;
    this.signal = AbortSignal.any([terminated, this.stopped.signal]);
    this.events = new EventBuffer(events => parts.records.log(this.id, events));
  }

  async supervise(): Promise<void> {
    const { lease } = this;
    const watch = setInterval(() => {
      const run = this.parts.records.find(this.id);
      if (run?.isStopping || run?.owner?.token !== lease.token) this.stopped.abort();
    }, POLL_MS);
    try {
      do {
        const ending = await this.withWorkSaved(await this.work().catch(error => this.endingFor(error)));
        const isOver = ending.status !== 'ready' && ending.status !== 'done';
        // Under the record's lock, so that a message sent at this moment is either seen here or starts a new process.
        await lease.update(({ inbox = [], isStopping }) =>
          isOver || isStopping || inbox.length === 0
            ? { reason: undefined, ...ending, owner: undefined, question: undefined, isStopping: undefined }
            : {},
        );
      } while (lease.run.owner);
    } finally {
      clearInterval(watch);
    }
  }

  private async work(): Promise<Ending> {
    const { parts, lease, signal } = this;
    if (lease.run.work?.isDue) return this.workThrough(lease.run.work);
    await runSetup(parts, lease, {
      signal,
      onOutput: (text, stream) => this.events.add({ type: 'output', stream, text }),
    });
    const { outcome, reason } = (this.lastTurn = await this.turn());
    if (outcome === 'cancelled') return this.cutOff();
    return outcome === 'completed'
      ? { status: 'done', reason }
      : { status: 'failed', reason: reason ?? `The agent ${outcome}.` };
  }

  private async workThrough(work: Work): Promise<Ending> {
    const { parts, lease, signal } = this;
    await parts.records.recover();
    await requireWholeWork(parts, lease.run);
    await tidyBranch(parts, lease);
    const ending = await new WorkQueue(parts, lease, work, signal).run();
    await lease.update(now => ({ work: now.work && { ...now.work, isDue: false } }));
    return ending ?? this.cutOff();
  }

  private async turn(): Promise<TurnResult> {
    const { parts, lease, signal, events, id } = this;
    const reviews = parts.ctx.useOptional(RunReviews);
    const run = parts.records.get(id);
    if (!run.prepared) throw new Error(`${id} has no agent to run.`);
    const threads = run.review ? await reviews?.openThreads(id) : undefined;
    const { inbox = [], turns = 0, seconds = 0 } = run;
    const news = [...inbox, await this.describeObstacle(), threads?.text];
    const prompt = await nextPrompt(parts, run, news);
    await lease.update({ turns: turns + 1 });
    events.add({ type: 'prompt', text: turns === 0 ? prompt : news.filter(Boolean).join('\n\n') });
    const startedAt = Date.now();
    const ended = new AbortController();
    const turn = await parts.launcher.runTurn({
      agent: run.prepared,
      prompt,
      cwd: run.folder,
      env: { ...variablesOf(run), ...run.env },
      job: run.job,
      conversation: run.conversation,
      timeoutMs: run.timeoutMs,
      signal,
      onEvent: event => this.record(event),
      decide:
        this.attendant && !this.attendant.onQuestion
          ? undefined
          : (request, byDefault) => this.decide(request, byDefault, AbortSignal.any([signal, ended.signal])),
    });
    ended.abort();
    await this.asking;
    events.flush();
    const result = run.origin === undefined || run.partOf ? allowingSilence(turn, run) : turn;
    const isCompleted = result.outcome === 'completed';
    if (isCompleted) storeText(parts, id, 'answer', result.answer);
    // What the agent did not finish with is given to it again when the run goes on.
    const finished = isCompleted && { hasAnswered: true, obstacle: undefined };
    await lease.update(now => ({
      ...finished,
      inbox: now.inbox?.slice(isCompleted ? inbox.length : 0),
      conversation: result.conversation ?? (result.outcome === 'cancelled' ? now.conversation : undefined),
      seconds: seconds + Math.round((Date.now() - startedAt) / 1000),
      usage: sum(run.usage, result.usage),
    }));
    if (isCompleted && threads) await threads.postAnswer(run.agent, result.answer);
    return result;
  }

  /** For a conflict, the base is merged in with its markers, since a sandboxed agent cannot write to git's folder. */
  private async describeObstacle(): Promise<string | undefined> {
    const { parts, lease } = this;
    const { obstacle, base = '' } = lease.run;
    if (!obstacle?.isConflict) return obstacle?.text;
    const fresh = await bringInBase(parts, lease, await parts.git.tipOf(base), { withMarkers: true });
    const files = [...new Set([...fresh, ...(lease.run.conflicts ?? [])])];
    const text = `${obstacle.text} ${base} is now merged into your files. Resolve each conflict, keeping what both sides meant, and remove the markers:\n${files.map(path => `- ${path}`).join('\n')}`;
    await lease.update({ obstacle: { text } });
    return text;
  }

  private record(event: TurnEvent): void {
    this.attendant?.onEvent(event);
    if (event.type !== 'conversation') return this.events.add(event);
    this.lease.update({ conversation: event.id }).catch(error => this.parts.ctx.log.warn(messageOf(error)));
  }

  private decide(
    request: PermissionRequest,
    byDefault: Decision,
    signal: AbortSignal,
  ): Decision | Promise<Decision> {
    if (byDefault === 'allow') return 'allow';
    const answer = this.asking.then(() => this.ask(request, signal));
    this.asking = answer.catch(() => undefined);
    return answer;
  }

  private async ask(question: PermissionRequest, signal: AbortSignal): Promise<Decision> {
    const { lease, events } = this;
    if (signal.aborted) return 'deny';
    events.flush();
    await lease.update({ status: 'waiting', question, answer: undefined });
    this.attendant?.onQuestion?.(question, this.id);
    const isOver = (run: RunRecord): boolean => run.answer !== undefined || signal.aborted;
    const [run] = await this.parts.records.wait([this.id], { isOver });
    await lease.update({ status: 'running', question: undefined, answer: undefined });
    if (run?.answer)
      events.add({ type: 'permission', title: question.command ?? question.title, decision: run.answer });
    return run?.answer ?? 'deny';
  }

  private cutOff(): Ending {
    const signal = this.attendant?.signal;
    return this.stopped.signal.aborted || (signal?.aborted && signal.reason !== 'interrupted')
      ? { status: 'stopped' }
      : { status: 'interrupted', reason: 'Its process was told to end.' };
  }

  private endingFor(error: unknown): Ending {
    return codeOf(error) === 'cancelled' ? this.cutOff() : { status: 'failed', reason: messageOf(error) };
  }

  /** Saves the work, and tells `ready` from `done`. A failure here is never read as "no changes". */
  private async withWorkSaved(ending: Ending): Promise<Ending> {
    const { parts, lease } = this;
    this.events.flush();
    if (!lease.run.base) return ending;
    try {
      const worktree = new Worktree(parts, lease.run);
      if (!worktree.exists())
        return { status: 'failed', reason: `Its worktree ${worktree.path} was deleted.` };
      const { tree, commit, nested } = await worktree.save();
      await this.followBase(commit);
      if (ending.status !== 'done') return ending;
      if (nested.length > 0) return { status: 'ready', reason: describeNested(nested) };
      const isUnchanged = tree === (await parts.git.resolve(`${lease.run.start}^{tree}`));
      return isUnchanged && !(await worktree.hasStrayCommits()) ? ending : { status: 'ready' };
    } catch (error) {
      const reason = `Its changes cannot be read, and are kept in its worktree. ${messageOf(error)}`;
      return ending.status === 'done' ? { status: 'failed', reason } : ending;
    }
  }

  /** What the agent took from the base by itself, in a merge or a rebase, is not its work. */
  private async followBase(commit: string): Promise<void> {
    const { parts, lease } = this;
    const { base, start = '' } = lease.run;
    const tip = await parts.git.resolve(`refs/heads/${base}`);
    const shared = tip && (await parts.git.ask(['merge-base', commit, tip])).text;
    if (shared && !(await parts.git.isAncestor(shared, start)))
      await lease.update({ start: await baseCommit(parts, lease.run, shared) });
  }
}

export async function supervise(parts: Parts, id: string, token: string, signal: AbortSignal): Promise<void> {
  const lease = await parts.records.take(id, token);
  await lease.update({ pending: undefined });
  await new Supervisor(parts, lease, signal).supervise();
}
