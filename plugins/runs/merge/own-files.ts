import { Merges } from '../../resolve/contract';
import type { TreeChange } from '../git/plumbing';
import type { Parts } from '../parts';

/** Merges tasks, reviews and our other files by their fields. `entries` are the conflicts that `git merge-tree` lists. */
export async function mergeOwnFiles(
  { ctx, git }: Parts,
  tree: string,
  entries: readonly string[],
  heads: readonly string[],
): Promise<{ tree: string; left: string[] }> {
  const left = new Set(entries.map(entry => entry.slice(entry.indexOf('\t') + 1)));
  const merged = left.size > 0 ? await ctx.useOptional(Merges)?.mergeEntries(entries, heads) : undefined;
  const changes: TreeChange[] = [];
  for (const { path, mode, text, isClean } of merged ?? []) {
    if (text === undefined) continue;
    changes.push({
      path,
      after: { mode, blob: await git.text(['hash-object', '-w', '--stdin'], { input: text }) },
    });
    if (isClean) left.delete(path);
  }
  return { tree: changes.length > 0 ? await git.treeWith(tree, changes) : tree, left: [...left] };
}
