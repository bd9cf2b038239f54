// Publishes a run's work as a branch of the remote. The run itself stays as it is, and can go on and be pushed again.
import { WorkbenchError, codeOf, type ActionCall } from '../../src/api';
import { WORKING_FILES, isDecided, type Lease, type RunRecord } from '../run-records/contract';
import { requireWorktree } from './changes';
import { SCRATCH_EMAIL } from './git/plumbing';
import { Worktree } from './git/worktree';
import { approvedSetup, ownCommand } from './launch';
import { commitRun } from './merge/commit';
import { requireWholeWork } from './merge/merge';
import type { Parts } from './parts';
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

/** Undefined without `gh`. The branch is pushed by now, so a failure here is only a warning. */
async function openPullRequest(
  parts: Parts,
  run: RunRecord,
  { signal }: ActionCall,
): Promise<string | undefined> {
  const { programs, ui, project } = parts.ctx;
  const isInstalled = await programs.capture({ argv: ['gh', '--version'] }).then(
    () => true,
    error => (codeOf(error) === 'no-program' ? false : Promise.reject(error)),
  );
  if (!isInstalled)
    return void ui.notify('info', 'With GitHub\'s "gh" installed, this also opens a pull request.');
  const command = ownCommand(parts, run.folder, ['report', '--base', run.base ?? '']);
  const report = await programs.run({
    ...command,
    env: { ...command.env, GITHUB_STEP_SUMMARY: undefined },
    signal,
  });
  if (report.stdout === '') ui.notify('warning', `The pull request gets no report. ${report.stderr.trim()}`);
  const flags = { head: run.branch, base: run.base, title: (run.title || run.id).slice(0, 250) };
  const { outcome, stdout, stderr } = await programs.run({
    argv: [
      'gh',
      'pr',
      'create',
      ...Object.entries(flags).flatMap(([name, value = '']) => [`--${name}`, value]),
      '--body-file',
      '-',
    ],
    cwd: project.root,
    input: report.stdout,
    signal,
  });
  const answer = outcome === 'completed' ? stdout : /already exists:(.*)/s.exec(stderr)?.[1];
  if (answer === undefined)
    ui.notify('warning', `The branch is pushed, but gh opened no pull request: ${stderr.trim()}`);
  return answer?.match(/https?:\/\/\S+/g)?.at(-1);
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
      'push',
      '--quiet',
      '--',
      remote,
      `${commit}:refs/heads/${branch}`,
    ];
    await git.text(args, { cwd: new Worktree(parts, lease.run).path, signal: call.signal });
    await git.text(['update-ref', pushedRefOf(run.id), commit]);
    const url = await openPullRequest(parts, lease.run, call);
    records.log(run.id, [{ type: 'note', text: `Pushed ${branch} to ${remote}.${url ? ` ${url}` : ''}` }]);
    pushed = { branch, remote, url };
  });
  return pushed;
}
