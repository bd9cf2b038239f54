// Resolves what git left in conflict in the checkout. Like git's own merge it passes no guard, since each side did.
import { readFileSync, statSync } from 'node:fs';
import { lineEndingOf, mergeConflictsIn, replaceFile, type PluginContext } from '../../src/api';
import { Git, prefixOf } from '../git/contract';
import type { MergedFile } from './contract';
import { linesOf, type Merger } from './merger';

export interface Resolution {
  resolved: string[];
  left: string[];
}

const MARKER = /^(<{7}|\|{7}|={7}|>{7})( |$)/;

/** Someone who has begun to resolve it by hand has removed the markers, or has written a line that no side has. */
async function isUntouched(ctx: PluginContext, present: string, file: MergedFile): Promise<boolean> {
  if (mergeConflictsIn(present).next().done) return false;
  const blobs = await ctx.use(Git).blobs([file.base ?? [], file.ours ?? [], file.theirs ?? []].flat());
  const known = new Set([...blobs.values(), file.text].flatMap(side => linesOf(String(side))));
  return linesOf(present).every(line => known.has(line) || MARKER.test(line));
}

export async function resolveCheckout(ctx: PluginContext, merger: Merger): Promise<Resolution> {
  const git = ctx.use(Git);
  const entries = String(await git.run(['ls-files', '-z', '--unmerged', '--full-name'])).split('\0');
  const result: Resolution = { resolved: [], left: [] };
  for (const file of await merger.mergeEntries(entries, ['HEAD', 'MERGE_HEAD'])) {
    const path = file.path.slice(prefixOf(ctx.project).length);
    async function write(text: string): Promise<boolean> {
      const present = await ctx.files.readIfExists(path).catch(() => undefined);
      const absolute = await ctx.files.absolute(path);
      if (
        !present ||
        !(await isUntouched(ctx, present, file)) ||
        String(readFileSync(absolute)) !== present
      ) {
        ctx.ui.notify(
          'info',
          `${path} was edited since the merge, so it stays as it is. "git add" it when it is done.`,
        );
        return false;
      }
      // git may check it out with other line endings than it stores.
      replaceFile(absolute, text.replace(/\r?\n/g, lineEndingOf(present)), { mode: statSync(absolute).mode });
      return true;
    }
    if (!file.ours || !file.theirs)
      ctx.ui.notify(
        'info',
        `${path} was deleted or moved on one side. Keep it with "git add", or drop it with "git rm".`,
      );
    const isResolved = file.text !== undefined && (await write(file.text)) && file.isClean;
    result[isResolved ? 'resolved' : 'left'].push(path);
  }
  if (result.resolved.length > 0)
    await git.run(['update-index', '-z', '--stdin'], {
      input: result.resolved.map(path => `${path}\0`).join(''),
    });
  return result;
}
