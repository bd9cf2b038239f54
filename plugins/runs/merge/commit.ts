import { stripVTControlCharacters } from 'node:util';
import { WorkbenchError } from '../../../src/api';
import type { Landing, Lease, RunRecord } from '../../run-records/contract';
import { requireWorktree } from '../changes';
import { Worktree, topOf } from '../git/worktree';
import type { Parts } from '../parts';

const CHECK_RESULTS = '.vector/evidence/checks/';

function messageFor({ id, title, agent, item }: RunRecord): string {
  const trailers = Object.entries({ 'Vector-Run': id, 'Vector-Agent': agent, 'Vector-Item': item });
  const lines = trailers.flatMap(([name, value]) =>
    value ? [`${name}: ${value.replace(/\s+/g, ' ')}`] : [],
  );
  return `${title || id}\n\n${lines.join('\n')}\n`;
}

/** By `git commit` in the worktree, so that the project's hooks and the person's identity and signature apply. */
async function commitWithHooks(parts: Parts, lease: Lease, parent: string, tree: string): Promise<string> {
  const worktree = new Worktree(parts, lease.run);
  await lease.update({ pending: { step: 'commit' } });
  await worktree.inside(['update-ref', '--no-deref', 'HEAD', parent]);
  await worktree.inside(['read-tree', '--reset', tree]);
  // Hooks inherit git's options, and expect their patterns to match.
  const args = [
    '--no-literal-pathspecs',
    'commit',
    '--quiet',
    '--allow-empty',
    '--cleanup=whitespace',
    '--file=-',
  ];
  const { exitCode, stdout, stderr } = await parts.git.service.attempt(args, {
    cwd: worktree.path,
    input: messageFor(lease.run),
  });
  if (exitCode !== 0) {
    const said = stripVTControlCharacters(`${stdout}${stderr}`).trim().slice(-4000);
    // git itself dies with 128, as it does without a name or a signing key.
    if (exitCode === 128) throw new WorkbenchError('git', `git cannot commit:\n${said}`);
    throw new WorkbenchError('hook-refused', `A git hook refused the commit.\n${said}`.trim());
  }
  const commit = await worktree.inside(['rev-parse', 'HEAD']);
  await worktree.attach();
  await lease.update({ pending: undefined });
  return commit;
}

/** Makes the one commit that puts the run's work on `parent`. `results` are the files of the checks that judged it. */
export async function commitRun(
  parts: Parts,
  lease: Lease,
  parent: string,
  results: readonly string[] | undefined,
): Promise<Landing> {
  const { git } = parts;
  const run = requireWorktree(lease.run);
  const { tree } = await new Worktree(parts, run).snapshot();
  const isEarlierResult = (path: string): boolean =>
    path.startsWith(git.prefix + CHECK_RESULTS) && results?.includes(path.slice(git.prefix.length)) === false;
  const changes = (await git.changes(run.start, tree)).filter(
    ({ path, before }) => before || !isEarlierResult(path),
  );
  // A carried file that git ignores is updated in the person's checkout, and stays out of the commit.
  const carried = (await git.changes(parent, run.start))
    .filter(({ before }) => !before)
    .map(({ path }) => path);
  const ignored = new Set(carried.length > 0 ? await git.ignored(carried, topOf(parts, run.root)) : []);
  const planned = await git.treeWith(
    parent,
    changes.filter(({ path }) => !ignored.has(path)),
  );
  const commit = await commitWithHooks(parts, lease, parent, planned);
  const formatted = await git.changes(planned, commit);
  const after = await git.treeWith(await git.treeWith(run.start, changes), formatted);
  return { commit, parent, before: run.start, after };
}
