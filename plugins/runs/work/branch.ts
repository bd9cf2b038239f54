// The integration branch holds only commits that may reach the person's branch. The uncommitted files that the work was
// given are staged in its worktree, which so stands to its tasks' runs as a person's checkout stands to any run.
import type { Lease, RunRecord } from '../../run-records/contract';
import { requireWorktree } from '../changes';
import { Worktree } from '../git/worktree';
import { planCommit } from '../merge/commit';
import type { Parts } from '../parts';

/** The branch without the scratch commits that a save or a merge of the base has put on top. */
export async function integrationTip({ git }: Parts, run: RunRecord): Promise<string> {
  return git.belowScratch(await git.tipOf(run.branch ?? ''), 'first');
}

/** Replaces those scratch commits, and commits what a person or the agent has changed in the worktree. */
export async function tidyBranch(parts: Parts, lease: Lease): Promise<void> {
  const { git } = parts;
  const run = requireWorktree(lease.run);
  const worktree = new Worktree(parts, run);
  const [tip, base] = await Promise.all([integrationTip(parts, run), git.belowScratch(run.start, 'last')]);
  const { tree } = await worktree.save();
  const { planned } = await planCommit(parts, run, { parent: base, tree, results: [], merged: tip });
  const hasBase = await git.isAncestor(base, tip);
  let commit = tip;
  if (!hasBase || planned !== (await git.resolve(`${tip}^{tree}`))) {
    const subject = hasBase ? `Follow up on ${run.title}` : `Merge ${run.base} into ${run.branch}`;
    const parents = ['-p', tip, ...(hasBase ? [] : ['-p', base])];
    commit = await git.text([
      'commit-tree',
      ...parents,
      '-m',
      subject,
      '-m',
      `Vector-Run: ${run.id}`,
      planned,
    ]);
  }
  await worktree.attach(commit);
  await worktree.inside(['read-tree', '--reset', tree]);
  await worktree.save();
}
