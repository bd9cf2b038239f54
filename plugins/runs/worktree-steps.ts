// The steps that change a run's worktree. Each is noted as pending first, and can be done again after a kill.
import { stripVTControlCharacters } from 'node:util';
import { WorkbenchError, messageOf } from '../../src/api';
import type { Lease, RunRecord } from '../run-records/contract';
import { requireWorktree } from './changes';
import { baseCommit } from './git/carried-files';
import { Worktree } from './git/worktree';
import { mergeOwnFiles } from './merge/own-files';
import { someOf, variablesOf, type Parts } from './parts';

/** Checks the run's work out again if its worktree is gone. With `afresh`, it starts from the base as that is now. */
export async function ensureWorktree(
  parts: Parts,
  lease: Lease,
  { afresh = false, setup }: { afresh?: boolean; setup(): Promise<string | undefined> },
): Promise<void> {
  const run = requireWorktree(lease.run);
  const worktree = new Worktree(parts, run);
  if (worktree.exists()) return;
  // A person may have committed to the branch since, and it is then continued.
  const isAfresh = afresh && !(await parts.git.resolve(`refs/heads/${run.branch}`));
  const start = isAfresh
    ? await baseCommit(parts, { ...run, start: undefined }, await parts.git.tipOf(run.base))
    : run.start;
  const commit = isAfresh ? start : (await worktree.save()).commit;
  await lease.update({ pending: { step: 'checkout' }, setup: await setup(), start });
  await worktree.add(commit);
  await lease.update({ pending: undefined, worktree: worktree.path });
}

export async function runSetup(
  { ctx, records }: Parts,
  lease: Lease,
  options: { signal?: AbortSignal; onOutput?(text: string, stream: 'stdout' | 'stderr'): void },
): Promise<void> {
  const { run } = lease;
  if (!run.setup) return;
  records.log(run.id, [{ type: 'note', text: `Set-up: ${run.setup}` }]);
  const place = { cwd: run.folder, env: variablesOf(run), maxOutputBytes: 1000 };
  const { outcome, exitCode, stdout, stderr } = await ctx.programs.run({
    argv: run.setup,
    ...place,
    ...options,
  });
  if (outcome === 'cancelled') throw new WorkbenchError('cancelled', 'Cancelled.');
  if (outcome !== 'completed') {
    const said = stripVTControlCharacters(stderr.trim() || stdout.trim());
    throw new WorkbenchError(
      'setup-failed',
      `The set-up command "${run.setup}" exited with ${exitCode ?? 'a signal'}.\n${said}`.trim(),
    );
  }
  await lease.update({ setup: undefined });
}

export function describeNested(nested: readonly string[]): string {
  return `${someOf(nested)} is a git repository of its own, whose files cannot be merged. Remove its ".git", or move it out of the worktree.`;
}

/**
 * Commits the run's work to its branch and merges the base at `tip` into it. Returns the files in conflict. With any,
 * the worktree stays as it is, unless `withMarkers`.
 */
export async function bringInBase(
  parts: Parts,
  lease: Lease,
  tip: string,
  { withMarkers = false } = {},
): Promise<string[]> {
  const { git } = parts;
  const { run } = lease;
  const worktree = new Worktree(parts, run);
  const [saved, start] = await Promise.all([worktree.save(), baseCommit(parts, run, tip)]);
  if (saved.nested.length > 0) throw new WorkbenchError('nested-repository', describeNested(saved.nested));
  let [commit, conflicts] = [saved.commit, [] as string[]];
  if (!(await git.isAncestor(start, commit))) {
    const args = ['merge-tree', '--write-tree', '-z', '--no-messages', commit, start];
    const { yes, text } = await git.ask(args, { cwd: worktree.path }).catch(error => {
      if (!/usage: git merge-tree/.test(messageOf(error))) throw error;
      throw new WorkbenchError('git', 'Merging a run whose base has moved needs git 2.38 or later.');
    });
    const [byGit = '', ...entries] = text.split('\0').filter(Boolean);
    const { tree, left } = await mergeOwnFiles(parts, byGit, entries, [commit, start]);
    conflicts = yes || entries.length > 0 ? left : ['a renamed folder'];
    if (conflicts.length > 0 && !withMarkers) return conflicts;
    commit = await git.commit(tree, [saved.commit, start], `Merge ${run.base} into ${run.branch}`);
  }
  await worktree.attach(saved.commit);
  const marked = [...new Set([...(run.conflicts ?? []), ...conflicts])];
  if (commit === saved.commit) await lease.update({ start });
  else {
    await lease.update({ pending: { step: 'update', commit, start }, conflicts: marked });
    await finishUpdate(parts, lease, { commit, start });
  }
  return conflicts;
}

export async function finishUpdate(
  parts: Parts,
  lease: Lease,
  { commit, start }: { commit: string; start: string },
): Promise<void> {
  const worktree = new Worktree(parts, lease.run);
  if (!worktree.exists()) return void (await lease.update({ pending: undefined }));
  await worktree.inside(['reset', '--quiet', '--hard', '--no-recurse-submodules', commit]);
  await lease.update({ pending: undefined, start });
}

/** Saves the work. Returns why the worktree must stay, if it must. */
export async function reasonToKeep(parts: Parts, run: RunRecord): Promise<string | undefined> {
  const worktree = new Worktree(parts, run);
  try {
    const { nested } = await worktree.save();
    if (nested.length > 0) return `it holds the git repository ${someOf(nested)}, which exists nowhere else`;
    return worktree.isLocked() ? 'it is locked' : undefined;
  } catch (error) {
    return `its work cannot be saved: ${messageOf(error)}`;
  }
}

/** Applies `change`, and removes the worktree and branch unless they hold something that cannot be saved. */
export async function freeWorktree(parts: Parts, lease: Lease, change: Partial<RunRecord>): Promise<void> {
  const kept = await reasonToKeep(parts, lease.run);
  if (kept)
    return void (await lease.update({
      ...change,
      pending: undefined,
      reason: `The worktree is kept, because ${kept}`,
    }));
  await lease.update({ ...change, pending: { step: 'free' } });
  await finishFree(parts, lease).catch(error =>
    parts.ctx.ui.notify('warning', `The worktree of ${lease.run.id} is not freed yet: ${messageOf(error)}`),
  );
}

export async function finishFree(parts: Parts, lease: Lease): Promise<void> {
  await new Worktree(parts, lease.run).remove();
  await lease.update({ pending: undefined, worktree: undefined });
}
