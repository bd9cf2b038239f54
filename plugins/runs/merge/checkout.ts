// The only code that changes a person's checkout. It touches no path but those of the merge, and none of those unless
// git can bring back what it holds.
import { existsSync, readdirSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { WorkbenchError } from '../../../src/api';
import type { Landing } from '../../run-records/contract';
import type { Plumbing, TreeChange } from '../git/plumbing';
import { FOLDER, contentsOf, foldersAbove, reversed, statsOf, writeFiles } from '../git/working-files';
import { someOf } from '../parts';

const OPERATIONS = { MERGE_HEAD: 'merge', CHERRY_PICK_HEAD: 'cherry-pick', REVERT_HEAD: 'revert' };

const pathsOf = (changes: readonly TreeChange[]): string[] => changes.map(({ path }) => path);

export async function checkoutOf(git: Plumbing, branch: string): Promise<string | undefined> {
  const branches = await git.service.branches();
  return branches.find(({ name, isRemote }) => name === branch && !isRemote)?.worktree;
}

function filesBelow(cwd: string, folder: string): string[] {
  return readdirSync(join(cwd, folder), { recursive: true, withFileTypes: true })
    .filter(entry => !entry.isDirectory())
    .map(entry => relative(cwd, join(entry.parentPath, entry.name)).split(sep).join('/'));
}

async function pathsInTheWay(
  git: Plumbing,
  cwd: string,
  tip: string,
  changes: readonly TreeChange[],
  staged: readonly TreeChange[],
): Promise<string[]> {
  const [contents, committed] = await Promise.all([contentsOf(git, cwd, pathsOf(changes)), git.entries(tip)]);
  const stagedByPath = new Map(staged.map(change => [change.path, change]));
  const removed = new Set(pathsOf(changes.filter(({ after }) => !after)));
  const isFileInPlaceOf = (folder: string): boolean =>
    !removed.has(folder) && statsOf(join(cwd, folder))?.isDirectory() === false;
  return changes.flatMap(({ path, before }) => {
    const content = contents.get(path);
    if (content === FOLDER) return filesBelow(cwd, path).filter(file => !removed.has(file));
    const isStaged = stagedByPath.has(path) && stagedByPath.get(path)?.after?.blob !== before?.blob;
    const isAsExpected = content === before?.blob || (content === undefined && !committed.has(path));
    return isStaged || !isAsExpected ? [path] : foldersAbove(path).filter(isFileInPlaceOf);
  });
}

/** Throws unless `changes` can be written to the checkout with nothing lost. */
export async function requireRoom(
  git: Plumbing,
  cwd: string,
  tip: string,
  changes: readonly TreeChange[],
): Promise<void> {
  const gitFolder = resolve(cwd, await git.text(['rev-parse', '--git-dir'], { cwd }));
  for (const [file, operation] of Object.entries(OPERATIONS))
    if (existsSync(join(gitFolder, file)))
      throw new WorkbenchError(
        'checkout-in-the-way',
        `A ${operation} is under way in ${cwd}. Finish it, and merge again.`,
      );
  const staged = await git.rawChanges(['diff-index', '--cached', tip], { cwd });
  refusePaths(await pathsInTheWay(git, cwd, tip, changes, staged));
}

function refusePaths(inTheWay: readonly string[]): void {
  const paths = [...new Set(inTheWay)];
  if (paths.length === 0) return;
  const reason = `The merge would overwrite your uncommitted or ignored ${someOf(paths)}. Commit or move ${paths.length > 1 ? 'them' : 'it'}, and merge again.`;
  throw new WorkbenchError('checkout-in-the-way', reason);
}

/** Writes `changes` to the working files alone, or throws and writes none. */
export async function applyChanges(
  git: Plumbing,
  cwd: string,
  from: string,
  changes: readonly TreeChange[],
): Promise<void> {
  refusePaths(await pathsInTheWay(git, cwd, from, changes, []));
  await writeFiles(git, cwd, changes);
}

/** Files first and the branch last, as git does it, so that a merge is either whole or can be undone. */
export async function land(git: Plumbing, branch: string, landing: Landing): Promise<void> {
  const { commit, parent, before, after, checkout: cwd } = landing;
  const ref = `refs/heads/${branch}`;
  if (!cwd) {
    // Unlike `update-ref`, this refuses a branch that is being rebased or has just been checked out.
    const flags = [
      '--quiet',
      '--no-write-fetch-head',
      '--no-auto-gc',
      '--no-tags',
      '--no-recurse-submodules',
    ];
    return void (await git.text(['fetch', ...flags, '.', `${commit}:${ref}`]));
  }
  await git.stage(await git.changes(parent, commit), { cwd });
  await writeFiles(git, cwd, await git.changes(before, after));
  await git.text(['update-ref', '-m', 'merge a run', ref, commit, parent], { cwd });
  // Spares the person's next command from taking these files for changed.
  await git.service.attempt(['update-index', '-q', '--refresh'], { cwd });
}

/** Takes back what is still as `land` wrote it, unless the person has committed it since. */
export async function undoLanding(
  git: Plumbing,
  { commit, parent, before, after, checkout: cwd }: Landing,
): Promise<void> {
  if (!cwd || !existsSync(cwd)) return;
  const head = await git.text(['rev-parse', 'HEAD'], { cwd });
  const theirs = new Set(pathsOf(await git.changes(parent, head)));
  const written = (await git.changes(before, after)).filter(({ path }) => !theirs.has(path));
  const contents = await contentsOf(git, cwd, pathsOf(written));
  const isOurs = ({ path, after }: TreeChange): boolean =>
    [after?.blob, undefined, after ? undefined : FOLDER].includes(contents.get(path));
  await writeFiles(git, cwd, written.filter(isOurs).map(reversed));
  const merged = new Map((await git.changes(parent, commit)).map(({ path, after }) => [path, after?.blob]));
  const staged = (await git.rawChanges(['diff-index', '--cached', head], { cwd })).filter(
    ({ path, after }) => merged.has(path) && merged.get(path) === after?.blob,
  );
  if (staged.length > 0) await git.stage(staged.map(reversed), { cwd });
}
