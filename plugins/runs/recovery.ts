import { WorkbenchError } from '../../src/api';
import { isActive, type Lease, type RunRecord } from '../run-records/contract';
import { Worktree } from './git/worktree';
import { undoLanding } from './merge/checkout';
import { putRulesBack } from './merge/verify';
import type { Parts } from './parts';
import { undoStart } from './start';
import { finishFree, finishUpdate, freeWorktree } from './worktree-steps';

/** The runs of a piece of work's tasks. */
export function partsOf({ records }: Parts, { id, work }: RunRecord): RunRecord[] {
  return work ? records.list().filter(run => run.partOf === id) : [];
}

export async function markMerged(parts: Parts, lease: Lease, commit: string): Promise<void> {
  const { base, root } = lease.run;
  // The integration branch is about to go, so its tasks' runs go on from the branch that took it in.
  for (const { id, status, partOf } of partsOf(parts, lease.run)) {
    const freed = {
      origin: undefined,
      isQueued: undefined,
      partOf: status === 'merged' ? partOf : undefined,
    };
    await parts.records.update(id, { base, root, ...freed });
  }
  const cleared = { reason: undefined, obstacle: undefined, conflicts: undefined, inbox: undefined };
  return freeWorktree(parts, lease, { ...cleared, status: 'merged', commit });
}

/** Finishes or undoes the step that a run's record says was under way. */
export async function finishPending(parts: Parts, lease: Lease): Promise<void> {
  const { git } = parts;
  const { run } = lease;
  const { pending } = run;
  const worktree = (): Worktree => new Worktree(parts, run);
  switch (pending?.step) {
    case undefined:
      return;
    case 'start':
      await undoStart(parts, lease);
      await lease.update({
        status: 'discarded',
        reason: 'Its start was cut off.',
        worktree: undefined,
        pending: undefined,
      });
      return;
    case 'checkout':
    case 'free':
      return finishFree(parts, lease);
    case 'update':
      return finishUpdate(parts, lease, pending);
    case 'verify':
      if (worktree().exists()) await putRulesBack(parts, run, pending.paths);
      break;
    case 'commit':
      if (worktree().exists()) await worktree().attach();
      break;
    case 'land': {
      const tip = await git.resolve(`refs/heads/${run.base}`);
      if (tip && (await git.isAncestor(pending.commit, tip))) return markMerged(parts, lease, pending.commit);
      await undoLanding(git, pending);
    }
  }
  await lease.update({ pending: undefined });
}

/** Runs `work` while this process holds the run. A step that fails is put right at once, as after a kill. */
export async function holding(
  parts: Parts,
  id: string,
  work: (lease: Lease) => Promise<unknown>,
): Promise<void> {
  const { records } = parts;
  const run = records.get(id);
  if (isActive(run))
    throw new WorkbenchError('busy', `${run.id} is still ${run.status}. Wait for it, or stop it first.`);
  const lease = await records.take(id);
  try {
    await finishPending(parts, lease);
    await work(lease);
  } catch (error) {
    await finishPending(parts, lease).catch(() => undefined);
    await lease.release().catch(() => undefined);
    throw error;
  }
  await lease.release();
}
