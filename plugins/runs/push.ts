// Publishes a run's work as a branch of the remote. The run itself stays as it is, and can go on and be pushed again.
import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { WorkbenchError, type ActionCall } from '../../src/api';
import { WORKING_FILES, isDecided, type Lease } from '../run-records/contract';
import { requireWorktree } from './changes';
import { SCRATCH_EMAIL } from './git/plumbing';
import { Worktree } from './git/worktree';
import { approvedSetup } from './launch';
import { commitRun } from './merge/commit';
import { requireWholeWork } from './merge/merge';
import type { Parts } from './parts';
import { openPullRequest } from './pull-request';
import { holding } from './recovery';
import { integrationTip, tidyBranch } from './work/branch';
import { describeNested, ensureWorktree, runSetup } from './worktree-steps';

export interface Pushed {
  branch: string;
  remote: string;
  /** Of its pull request. */
  url?: string;
}

export const pushedRefOf = (id: string): string => `refs/vector/pushed/${id}`;

async function remoteFor({ git }: Parts, base: string): Promise<string> {
  const chosen = await git.text(['for-each-ref', '--format=%(push:remotename)', `refs/heads/${base}`]);
  const remotes = (await git.text(['remote'])).split('\n').filter(Boolean);
  const remote = remotes.length === 1 ? remotes[0] : [chosen, 'origin'].find(name => remotes.includes(name));
  if (remote) return remote;
  const advice =
    remotes.length > 0 ? 'Name one with "git config remote.pushDefault".' : 'Add one with "git remote add".';
  throw new WorkbenchError('no-remote', `There is no remote to push to. ${advice}`);
}

/**
 * The commit to push. The branch's own commits are kept, unless scratch commits are among them: those hold the person's uncommitted
 * files, and have no author. It builds on what was pushed before, so no push is forced.
 */
async function commitToPush(parts: Parts, lease: Lease): Promise<string> {
  const { git } = parts;
  const { id, branch, start, work } = requireWorktree(lease.run);
  if (work) {
    await tidyBranch(parts, lease);
    return integrationTip(parts, lease.run);
  }
  const fork = await git.belowScratch(start, 'last');
  const tip = await git.tipOf(branch ?? '');
  const authors = await git.text(['log', '--no-show-signature', '--format=%ce', `${fork}..${tip}`, '--']);
  const own = authors.split('\n').includes(SCRATCH_EMAIL) ? fork : tip;
  const last = (await git.resolve(pushedRefOf(id))) ?? own;
  const parents = (await git.isAncestor(own, last))
    ? [last]
    : (await git.isAncestor(last, own))
      ? [own]
      : [last, own];
  const { commit } = await commitRun(parts, lease, { parent: fork }, undefined);
  const [tree, before] = await Promise.all([commit, parents[0]].map(one => git.resolve(`${one}^{tree}`)));
  if (parents.length === 1 && tree === before) return parents[0] ?? commit;
  if (parents.join() === fork) return commit;
  const message = await git.text(['log', '-1', '--no-show-signature', '--format=%B', commit, '--']);
  const isSigned = (await git.ask(['config', '--type=bool', 'commit.gpgSign'])).text === 'true';
  const flags = [...(isSigned ? ['-S'] : []), ...parents.flatMap(parent => ['-p', parent])];
  return git.text(['commit-tree', ...flags, `${commit}^{tree}`], { input: `${message}\n` });
}

/** git counts a relative path from where it runs, and the push runs in the worktree, for the hooks' sake. */
async function pathFlagsFor({ git }: Parts, remote: string): Promise<string[]> {
  const url = await git.text(['remote', 'get-url', '--push', '--', remote]);
  const path = resolve(git.repository.top, url);
  return !isAbsolute(url) && existsSync(path) ? ['-c', `url.${path}.insteadOf=${url}`] : [];
}

export async function pushRun(parts: Parts, id: string, call: ActionCall): Promise<Pushed> {
  const { git, records } = parts;
  let pushed!: Pushed;
  await holding(parts, id, async lease => {
    const run = requireWorktree(lease.run);
    const { base, branch = '' } = run;
    if (isDecided(run))
      throw new WorkbenchError('wrong-status', `${run.id} is ${run.status}, and has no branch any more.`);
    if (base === WORKING_FILES)
      throw new WorkbenchError(
        'wrong-status',
        `${run.id} started from your working files, and not from a branch.`,
      );
    const remote = await remoteFor(parts, base);
    await ensureWorktree(parts, lease, { setup: () => approvedSetup(parts) });
    await runSetup(parts, lease, { signal: call.signal });
    await requireWholeWork(parts, lease.run);
    const { tree, nested } = await new Worktree(parts, lease.run).save();
    if (nested.length > 0) throw new WorkbenchError('nested-repository', describeNested(nested));
    if ((await git.changes(run.start, tree)).length === 0)
      throw new WorkbenchError('nothing-to-merge', `${run.id} has no changes to push.`);

    const commit = await commitToPush(parts, lease);
    call.progress(`Pushing to ${remote}`);
    // Hooks inherit git's options, and expect their patterns to match.
    const args = [
      '--no-literal-pathspecs',
      ...(await pathFlagsFor(parts, remote)),
      'push',
      '--quiet',
      '--',
      remote,
      `${commit}:refs/heads/${branch}`,
    ];
    await git.text(args, { cwd: new Worktree(parts, lease.run).path, signal: call.signal });
    await git.text(['update-ref', pushedRefOf(run.id), commit]);
    const url = await openPullRequest(parts, lease.run, commit, call);
    records.log(run.id, [{ type: 'note', text: `Pushed ${branch} to ${remote}.${url ? ` ${url}` : ''}` }]);
    pushed = { branch, remote, url };
  });
  return pushed;
}
