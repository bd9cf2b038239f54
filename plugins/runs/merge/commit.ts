import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { WorkbenchError } from '../../../src/api';
import type { Landing, Lease, RunRecord } from '../../run-records/contract';
import { requireWorktree } from '../changes';
import { Worktree, topOf } from '../git/worktree';
import type { TreeChange } from '../git/plumbing';
import type { Parts } from '../parts';

const CHECK_RESULTS = '.vector/evidence/checks/';

interface Ancestry {
  parent: string;
  /** The tip of an integration branch, whose commits are kept. */
  merged?: string;
}

function messageFor({ id, title, agent, item }: RunRecord): string {
  const trailers = Object.entries({ 'Vector-Run': id, 'Vector-Agent': agent, 'Vector-Item': item });
  const lines = trailers.flatMap(([name, value]) =>
    value ? [`${name}: ${value.replace(/\s+/g, ' ')}`] : [],
  );
  return `${title || id}\n\n${lines.join('\n')}\n`;
}

/** By `git commit` in the worktree, so that the project's hooks and the person's identity and signature apply. */
async function commitWithHooks(
  parts: Parts,
  lease: Lease,
  { parent, merged }: Ancestry,
  tree: string,
): Promise<string> {
  const worktree = new Worktree(parts, lease.run);
  await lease.update({ pending: { step: 'commit' } });
  await worktree.inside(['update-ref', '--no-deref', 'HEAD', parent]);
  await worktree.inside(['read-tree', '--reset', tree]);
  // These two files are how `git merge --no-ff` tells `git commit` of a second parent.
  for (const [name, text] of merged ? Object.entries({ MERGE_HEAD: `${merged}\n`, MERGE_MODE: 'no-ff' }) : [])
    await writeFile(resolve(worktree.path, await worktree.inside(['rev-parse', '--git-path', name])), text);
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

/** The tree that puts the work in `tree` on `parent`. `results` are the files of the checks that verified it. */
export async function planCommit(
  parts: Parts,
  run: RunRecord & { start: string },
  { parent, merged, tree, results }: Ancestry & { tree: string; results: readonly string[] | undefined },
): Promise<{ planned: string; changes: TreeChange[] }> {
  const { git } = parts;
  const committed = new Set(merged ? (await git.changes(parent, merged)).map(({ path }) => path) : []);
  const isEarlierResult = (path: string): boolean =>
    path.startsWith(git.prefix + CHECK_RESULTS) && results?.includes(path.slice(git.prefix.length)) === false;
  const changes = (await git.changes(run.start, tree)).filter(
    ({ path, before }) => before || committed.has(path) || !isEarlierResult(path),
  );
  // A carried file that git ignores is updated in the person's checkout, and stays out of the commit.
  const carried = (parent === run.start ? [] : await git.changes(parent, run.start))
    .filter(({ before }) => !before)
    .map(({ path }) => path);
  const cwd = topOf(parts, run.root);
  const ignored = new Set(await git.ignored(carried, cwd, run.partOf !== undefined));
  const planned = await git.treeWith(
    parent,
    changes.filter(({ path }) => !ignored.has(path)),
  );
  return { planned, changes };
}

/** Makes the one commit that puts the run's work on `parent`. */
export async function commitRun(
  parts: Parts,
  lease: Lease,
  ancestry: Ancestry,
  results: readonly string[] | undefined,
): Promise<Landing> {
  const { git } = parts;
  const { parent } = ancestry;
  const run = requireWorktree(lease.run);
  const { tree } = await new Worktree(parts, run).snapshot();
  const { planned, changes } = await planCommit(parts, run, { ...ancestry, tree, results });
  const commit = await commitWithHooks(parts, lease, ancestry, planned);
  if (parent === run.start) return { commit, parent, before: parent, after: commit };
  const formatted = await git.changes(planned, commit);
  const after = await git.treeWith(await git.treeWith(run.start, changes), formatted);
  return { commit, parent, before: run.start, after };
}
