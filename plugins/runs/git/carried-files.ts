// A run sees the base branch together with the uncommitted files that describe its work: its item, what that links to,
// and our settings. Its changes are measured from that, so these files are merged only if the run changes them.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Item } from '../../../src/api';
import { WORKING_FILES, type RunRecord } from '../../run-records/contract';
import type { Parts } from '../parts';
import { nulSeparated } from './plumbing';
import { foldersAbove, statsOf } from './working-files';
import { stageAll, topOf } from './worktree';

function settingsIn(root: string): string[] {
  const names = existsSync(join(root, '.vector')) ? readdirSync(join(root, '.vector')) : [];
  return ['.beans.yml', ...names.filter(name => name.endsWith('.yaml')).map(name => `.vector/${name}`)];
}

/** Project paths. */
export async function filesDescribing({ ctx }: Parts, item: Item | undefined): Promise<string[]> {
  if (!item) return [];
  const links = await Promise.all(item.links.map(({ target }) => ctx.catalog.resolve(target, item.path)));
  return [item.path, ...links.flatMap(link => (link?.item ? [link.path] : []))].filter(Boolean);
}

/** The tree of `tip` with the carried files as they are in the person's checkout, or undefined if they add nothing. */
async function treeWithCarried(
  parts: Parts,
  { root, base, carried = [] }: Pick<RunRecord, 'root' | 'base' | 'carried'>,
  tip: string,
): Promise<string | undefined> {
  const { git } = parts;
  if (!existsSync(root)) return undefined;
  const cwd = topOf(parts, root);
  let paths = [...new Set([...carried, ...settingsIn(root)])]
    .map(path => git.prefix + path)
    .filter(path => !statsOf(join(cwd, path))?.isDirectory());
  return git.withIndex(cwd, async options => {
    const [head] = await Promise.all([
      git.ask(['symbolic-ref', '--quiet', 'HEAD'], { cwd }),
      git.text(['read-tree', tip], options),
    ]);
    if (base === WORKING_FILES) await stageAll(git, options);
    else if (head.text !== `refs/heads/${base}`) {
      // The checkout shows another branch, so it has a say only in the files that the base lacks.
      const known = await git.fields(['ls-files', '-z', '--', ...paths], options);
      paths = paths.filter(path => !known.includes(path));
    }
    // git refuses a path below a symlink, which the worktree then reaches through the same link.
    const isDirect = (path: string): boolean =>
      !foldersAbove(path).some(folder => statsOf(join(cwd, folder))?.isSymbolicLink());
    const input = nulSeparated(paths.filter(isDirect));
    await git.text(['update-index', '--add', '--remove', '-z', '--stdin'], { ...options, input });
    const [tree, plain] = await Promise.all([
      git.text(['write-tree'], options),
      git.resolve(`${tip}^{tree}`),
    ]);
    return tree === plain ? undefined : tree;
  });
}

/**
 * The commit that stands for the base at `tip`. With the run's `start` among its ancestors, a carried file that the
 * person has committed since merges cleanly, and so does a base whose history was rewritten.
 */
export async function baseCommit(
  parts: Parts,
  run: Pick<RunRecord, 'root' | 'base' | 'carried' | 'start'>,
  tip: string,
): Promise<string> {
  const { git } = parts;
  const { start } = run;
  const carried = await treeWithCarried(parts, run, tip);
  if (!carried && (!start || (await git.isAncestor(start, tip)))) return tip;
  const tree = carried ?? (await git.text(['rev-parse', `${tip}^{tree}`]));
  if (start && (await git.resolve(`${start}^{tree}`)) === tree && (await git.isAncestor(tip, start)))
    return start;
  return git.commit(
    tree,
    start ? [start, tip] : [tip],
    `${run.base}, with the uncommitted files that the run needs`,
  );
}
