// What a person can tell a run: go on, allow or deny, stop.
import { hostname } from 'node:os';
import { WorkbenchError, codeOf } from '../../src/api';
import type { Decision } from '../agent-launcher/contract';
import { RunReviews } from '../review/contract';
import { hasTasksLeft, isActive, type Lease, type RunRecord } from '../run-records/contract';
import { portFor, requireUnclaimed } from './claims';
import { approvedSetup, launchSupervisor } from './launch';
import type { Parts } from './parts';
import { checkSize } from './prompts';
import { holding } from './recovery';
import { resumeWork } from './work/start';
import { ensureWorktree } from './worktree-steps';

const STOP_MS = 15_000;

const WHY_IT_ENDED: Partial<Record<RunRecord['status'], string>> = {
  interrupted: 'You were cut off before you had finished.',
  stopped: 'A person stopped you before you had finished.',
  failed: 'Your last turn failed.',
};

function requireSupervised({ id, prepared }: RunRecord, advice: string): void {
  if (!prepared)
    throw new WorkbenchError(
      'wrong-status',
      `${id} belongs to the window or command that started it. ${advice}`,
    );
}

/** False if the run is not at work, and so must be started. */
async function queue({ records }: Parts, id: string, message: string): Promise<boolean> {
  const run = await records.update(id, now =>
    isActive(now) ? { inbox: [...(now.inbox ?? []), message] } : {},
  );
  return isActive(run);
}

/** Readies a run that has ended for another turn. */
export async function reopen(
  parts: Parts,
  lease: Lease,
  text: string,
  settled: Pick<RunRecord, 'prepared'> = {},
): Promise<void> {
  const { ctx, records } = parts;
  const { run } = lease;
  const { status, base, turns, worktree } = lease.run;
  if (run.isTask) await ctx.catalog.find(run.subject ?? '');
  requireUnclaimed(parts, lease.run);
  // Its command may have been corrected since. The agent of a larger piece of work stays as it was settled.
  const prepared =
    settled.prepared ??
    (run.origin === undefined
      ? await parts.launcher.prepareAgent({ agent: run.agent }, run.title)
      : run.prepared);
  const afresh = status === 'merged' || (status === 'done' && !worktree);
  if (base) await ensureWorktree(parts, lease, { afresh, setup: () => approvedSetup(parts) });
  const setup = lease.run.setup && (await approvedSetup(parts));
  const why = turns && !run.work?.isDue ? WHY_IT_ENDED[status] : undefined;
  const notice =
    why &&
    `${why} Your changes so far are still in this folder. ${text ? '' : 'Continue from there.'}`.trim();
  await records.withLock('claims', async () => {
    requireUnclaimed(parts, lease.run);
    await lease.update(now => ({
      status: 'running',
      reason: undefined,
      isStopping: undefined,
      isAttended: undefined,
      inbox: [...new Set([...(now.inbox ?? []), notice ?? '', text])].filter(Boolean),
      port: portFor(parts, now),
      setup,
      prepared,
      conversation: prepared?.driver === run.prepared?.driver ? now.conversation : undefined,
    }));
  });
}

export async function send(parts: Parts, name: string, given = ''): Promise<void> {
  const { ctx, records } = parts;
  const run = records.get(name);
  const { id } = run;
  const text = checkSize(given).trim() === '' ? '' : given;
  requireSupervised(run, 'Start the agent again from there.');
  if (run.status === 'discarded')
    throw new WorkbenchError('wrong-status', `${id} is discarded. Restore it first.`);
  const threads = run.review ? await ctx.useOptional(RunReviews)?.openThreads(id) : undefined;
  const hasNews = Boolean(text || threads?.ids.length || run.obstacle);
  if (!hasNews && !run.inbox?.length && hasTasksLeft(records, run)) return resumeWork(parts, id);
  if (!hasNews && !WHY_IT_ENDED[run.status])
    throw new WorkbenchError(
      'nothing-to-send',
      `${id} has no open thread and no failed merge. Give a message.`,
    );
  if (await queue(parts, id, text)) return;

  await holding(parts, id, async lease => {
    // Once it is merged, a follow-up is a run like any other.
    if (run.work)
      await lease.update(({ work, status }) => ({
        work: work && status !== 'merged' ? { ...work, isDue: false } : undefined,
      }));
    await reopen(parts, lease, text);
    await launchSupervisor(parts, lease);
  });
}

export async function answer({ records }: Parts, id: string, decision: Decision): Promise<void> {
  await records.update(id, run => {
    if (run.status === 'waiting') return { status: 'running', question: undefined, answer: decision };
    throw new WorkbenchError('wrong-status', `${run.id} is ${run.status}, and has asked nothing.`);
  });
}

export async function stop({ records }: Parts, id: string): Promise<void> {
  if (!isActive(records.get(id))) return;
  requireSupervised(records.get(id), 'Stop it there.');
  await records.update(id, run => (isActive(run) ? { isStopping: true } : {}));
  const ended = (): Promise<unknown> =>
    records.wait([id], { isOver: run => !isActive(run), timeoutMs: STOP_MS });
  await ended().catch(async error => {
    const { owner, isAttended } = records.get(id);
    if (codeOf(error) !== 'timeout' || owner?.host !== hostname() || owner.pid === process.pid || isAttended)
      throw error;
    // Its agent ends with it.
    process.kill(owner.pid, 'SIGKILL');
    await ended();
    await records.update(id, { status: 'stopped', reason: undefined, isStopping: undefined });
  });
}
