import { WorkbenchError, messageOf, type Phase } from '../../src/api';
import { WORKING_FILES, isDecided, isOpen, type RunRecord } from '../run-records/contract';
import { portFor, requireUnclaimed } from './claims';
import { approvedSetup } from './launch';
import type { Parts } from './parts';
import { holding, partsOf } from './recovery';
import { stop } from './steering';
import { tidyBranch } from './work/branch';
import { ensureWorktree, freeWorktree } from './worktree-steps';

/** The open runs that were started together with this one. */
export function rivalsOf({ records }: Parts, { id, race }: RunRecord): RunRecord[] {
  return race
    ? records
        .list()
        .filter(run => run.race === race && run.id !== id && !isDecided(run) && (isOpen(run) || run.worktree))
    : [];
}

/** A run in place holds its task by its status. One that has been changed or taken since is left alone. */
async function moveTask({ ctx, records }: Parts, run: RunRecord, from: Phase, to: string): Promise<void> {
  const [task, twin] = await ctx.catalog.find(run.subject ?? '');
  if (!task || twin || task.phase !== from || records.holderFinder(run)(task.key)) return;
  await ctx.catalog.setStatus(task, to).catch(error => ctx.ui.notify('warning', messageOf(error)));
}

export async function discard(parts: Parts, id: string): Promise<void> {
  await stop(parts, id);
  for (const part of partsOf(parts, parts.records.get(id)))
    if (part.status !== 'merged') await discard(parts, part.id);
  await holding(parts, id, async lease => {
    const { run } = lease;
    if (run.status === 'discarded') return;
    if (run.status === 'merged')
      throw new WorkbenchError(
        'wrong-status',
        run.base === WORKING_FILES
          ? `${run.id} is merged already, into your working files.`
          : `${run.id} is merged already. "git revert ${run.work ? '-m 1 ' : ''}${run.commit?.slice(0, 7)}" takes it back.`,
      );
    const change = { status: 'discarded', discardedFrom: run.status, reason: undefined } as const;
    if (run.base) return freeWorktree(parts, lease, change);
    if (run.statusBefore) await moveTask(parts, run, 'active', run.statusBefore);
    await lease.update(change);
    parts.ctx.ui.notify('info', `${run.id} worked in place, so its changes stay in your files.`);
  });
}

export function restore(parts: Parts, id: string): Promise<void> {
  return holding(parts, id, async lease => {
    const { run } = lease;
    if (run.status !== 'discarded')
      throw new WorkbenchError('wrong-status', `${run.id} is ${run.status}, not discarded.`);
    if (!run.discardedFrom)
      throw new WorkbenchError('wrong-status', `${run.id} never started, so there is nothing to restore.`);
    if (run.isTask) await parts.ctx.catalog.find(run.subject ?? '');
    requireUnclaimed(parts, run);
    if (run.base) await ensureWorktree(parts, lease, { setup: () => approvedSetup(parts) });
    if (run.work) await tidyBranch(parts, lease);
    if (run.statusBefore) await moveTask(parts, run, 'open', 'active');
    await parts.records.withLock('claims', async () => {
      requireUnclaimed(parts, run);
      await lease.update({
        status: run.discardedFrom,
        discardedFrom: undefined,
        reason: undefined,
        port: portFor(parts, run),
      });
    });
  });
}
