import { posix } from 'node:path';
import { WorkbenchError, codeOf, messageOf } from '../../../src/api';
import { RunReviews } from '../../review/contract';
import { WORKING_FILES, isDecided, type Lease, type RunRecord } from '../../run-records/contract';
import { requireWorktree } from '../changes';
import type { MergeOptions } from '../contract';
import { filesDescribing } from '../git/carried-files';
import { Worktree, topOf } from '../git/worktree';
import { approvedSetup } from '../launch';
import { someOf, type Parts } from '../parts';
import { finishPending, holding, markMerged } from '../recovery';
import { integrationTip, tidyBranch } from '../work/branch';
import { bringInBase, ensureWorktree, runSetup } from '../worktree-steps';
import { applyChanges, checkoutOf, land, requireRoom } from './checkout';
import { commitRun } from './commit';
import { CheckFailure, verify, verifyInPlace } from './verify';

/** The refusals that the agent can do something about. */
const FOR_THE_AGENT = [
  'conflict',
  'check-failed',
  'gate-refused',
  'open-threads',
  'hook-refused',
  'nested-repository',
  'stray-commits',
];

async function requireResolved({ ctx }: Parts, { id }: RunRecord): Promise<void> {
  const numbers = (await ctx.useOptional(RunReviews)?.openThreads(id))?.numbers ?? [];
  if (numbers.length === 0) return;
  const command = `"vwb review resolve ${id} ${numbers[0]}"`;
  const reason =
    numbers.length === 1
      ? `Its review has an open thread. Resolve it first, with ${command}.`
      : `Its review has ${numbers.length} open threads (${someOf(numbers.map(String))}). Resolve each first, as in ${command}.`;
  throw new WorkbenchError('open-threads', reason);
}

export async function requireWholeWork(parts: Parts, run: RunRecord): Promise<void> {
  const worktree = new Worktree(parts, run);
  if (await worktree.hasStrayCommits()) {
    const reason = `The worktree has left the branch ${run.branch}, whose commits its files do not include. Merge that branch there, or check it out again.`;
    throw new WorkbenchError('stray-commits', reason);
  }
  if (!run.conflicts?.length) return;
  const args = ['grep', '-z', '--files-with-matches', '-E', '^(<{7}|>{7})( |$)', '--', ...run.conflicts];
  const marked = (await parts.git.ask(args, { cwd: worktree.path })).text.split('\0').filter(Boolean);
  if (marked.length > 0)
    throw new WorkbenchError('conflict', `Conflict markers are left in ${someOf(marked)}.`);
}

/** False if the base moved meanwhile, so that the result must be verified again. */
async function tryMerge(parts: Parts, lease: Lease, options: MergeOptions): Promise<boolean> {
  const { git, records } = parts;
  const { id, base } = requireWorktree(lease.run);
  options.progress?.(`Updating it from ${base}`);
  const tip = await git.tipOf(base);
  const conflicts = await bringInBase(parts, lease, tip);
  if (conflicts.length > 0)
    throw new WorkbenchError('conflict', `It conflicts with the branch "${base}" in ${someOf(conflicts)}.`);
  const changes = await git.changes(lease.run.start ?? '', `refs/heads/${lease.run.branch}`);
  if (changes.length === 0)
    throw new WorkbenchError('nothing-to-merge', `It has no changes that ${base} lacks.`);
  const whileAtTip = (work: (checkout: string | undefined) => Promise<unknown>): Promise<boolean> =>
    records.withLock('merge', async () => {
      if ((await git.tipOf(base)) !== tip) return false;
      await work(await checkoutOf(git, base));
      return true;
    });
  // Said before the checks, which may take long.
  if (!(await whileAtTip(async checkout => checkout && requireRoom(git, checkout, tip, changes))))
    return false;

  const results = options.verify === false ? undefined : await verify(parts, lease, options);
  options.progress?.('Committing');
  const merged = lease.run.work && (await integrationTip(parts, lease.run));
  const landing = await commitRun(parts, lease, { parent: tip, merged }, results);
  const summary = lease.run.partOf && {
    checks: results?.map(path => posix.basename(posix.dirname(path))),
    files: changes.map(({ path }) => posix.relative(`/${git.prefix}`, `/${path}`)),
  };
  await requireResolved(parts, lease.run);
  if (options.signal?.aborted) throw new WorkbenchError('cancelled', 'Cancelled.');
  const isLanded = await whileAtTip(async checkout => {
    if (checkout) await requireRoom(git, checkout, tip, await git.changes(landing.before, landing.after));
    await lease.update({ ...summary, pending: { step: 'land', ...landing, checkout } });
    await land(git, base, { ...landing, checkout });
  });
  if (!isLanded) return false;
  records.log(id, [{ type: 'note', text: `Merged into ${base} as ${landing.commit.slice(0, 7)}.` }]);
  await markMerged(parts, lease, landing.commit);
  return true;
}

/** A refusal leaves the integration branch fit for more tasks. */
async function mergeWork(parts: Parts, lease: Lease, options: MergeOptions): Promise<void> {
  await tidyBranch(parts, lease);
  try {
    while (!(await tryMerge(parts, lease, options)));
  } catch (error) {
    await finishPending(parts, lease);
    if (lease.run.status !== 'merged') await tidyBranch(parts, lease);
    throw error;
  }
}

/** After a kill halfway, the files that were written count as the person's, and the next merge writes the rest. */
async function mergeIntoFiles(parts: Parts, lease: Lease, options: MergeOptions): Promise<void> {
  const { git, records } = parts;
  const cwd = topOf(parts, lease.run.root);
  async function catchUp(): Promise<void> {
    const conflicts = await bringInBase(parts, lease, await git.text(['rev-parse', 'HEAD'], { cwd }));
    if (conflicts.length > 0) throw new WorkbenchError('conflict', `Merge conflict in ${someOf(conflicts)}.`);
  }
  if (options.verify !== false) {
    await records.withLock('merge', catchUp);
    await verify(parts, lease, options);
  }
  const commit = await records.withLock('merge', async () => {
    await catchUp();
    const { id, start, branch } = requireWorktree(lease.run);
    if (options.signal?.aborted) throw new WorkbenchError('cancelled', 'Cancelled.');
    await applyChanges(git, cwd, start, await git.changes(start, `refs/heads/${branch}`));
    const merged = await git.commit(`refs/heads/${branch}^{tree}`, [start], `Work of ${id}`);
    // On no branch, so the saved work must keep it for `run diff`.
    await new Worktree(parts, lease.run).attach(merged);
    return merged;
  });
  records.log(lease.run.id, [{ type: 'note', text: 'Merged into the working files.' }]);
  await markMerged(parts, lease, commit);
}

/** Keeps the reason for the person and the agent, and offers to hand it over. */
async function refusal(lease: Lease, error: unknown, verb = 'merged'): Promise<unknown> {
  const code = codeOf(error) ?? 'io';
  if (code === 'cancelled') return error;
  const { id } = lease.run;
  const reason = messageOf(error);
  const isForAgent = FOR_THE_AGENT.includes(code);
  const text = `Your work could not be ${verb}. ${reason}${error instanceof CheckFailure ? ` ${error.output}` : ''}`;
  const obstacle =
    isForAgent && code !== 'open-threads' ? { text, isConflict: code === 'conflict' } : undefined;
  await lease.update({ reason, obstacle }).catch(() => undefined);
  const remedy = isForAgent
    ? { label: 'Hand It to the Agent', action: 'run.send', input: { id } }
    : undefined;
  return new WorkbenchError(code, `"${lease.run.title}" was not ${verb}. ${reason}`, {
    remedy,
    cause: error,
  });
}

export function completeRun(parts: Parts, id: string, options: MergeOptions = {}): Promise<void> {
  return holding(parts, id, async lease => {
    if (lease.run.base) throw new WorkbenchError('wrong-status', `${id} has a worktree. Merge it instead.`);
    await verifyInPlace(parts, lease.run, options).catch(async error => {
      throw await refusal(lease, error, 'accepted');
    });
  });
}

export function mergeRun(parts: Parts, id: string, options: MergeOptions = {}): Promise<void> {
  return holding(parts, id, async lease => {
    const run = requireWorktree(lease.run);
    if (isDecided(run)) {
      const advice = run.status === 'discarded' ? ' Restore it first.' : '';
      throw new WorkbenchError('wrong-status', `${run.id} is ${run.status} already.${advice}`);
    }
    try {
      await requireResolved(parts, run);
      await ensureWorktree(parts, lease, { setup: () => approvedSetup(parts) });
      if (lease.run.setup) await lease.update({ setup: await approvedSetup(parts) });
      await runSetup(parts, lease, { signal: options.signal });
      await requireWholeWork(parts, lease.run);
      // The item may have moved, or link to more, since the run started.
      const found = run.subject ? await parts.ctx.catalog.find(run.subject) : [];
      const item = found.find(({ phase }) => phase !== 'dropped') ?? found[0];
      if (run.isTask && item?.phase === 'dropped') {
        const reason = `Its task ${item.id} is ${item.status}, and the merge would complete it. Reopen the task, or discard the run.`;
        throw new WorkbenchError('wrong-status', reason);
      }
      await lease.update({
        carried: [...new Set([...(run.carried ?? []), ...(await filesDescribing(parts, item))])],
      });
      if (run.base === WORKING_FILES) await mergeIntoFiles(parts, lease, options);
      else if (run.work) await mergeWork(parts, lease, options);
      else while (!(await tryMerge(parts, lease, options)));
    } catch (error) {
      throw await refusal(lease, error);
    }
  });
}
