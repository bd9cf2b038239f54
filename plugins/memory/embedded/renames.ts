// Where cited files have gone, according to git.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../src/api';
import { Citations, type History } from '../../citations/contract';
import { Git } from '../../git/contract';
import type { Context } from '../store';

interface Past {
  history: History;
  /** Renames that are not committed yet. */
  pending: ReadonlyMap<string, string>;
}

/** The last name of a file, by the renames after the commit with the index `after`. */
function fateOf(path: string, past: Past, after = -1): string | undefined {
  const move = past.history
    .changesAt(path)
    .findLast(({ movedTo, commit }) => movedTo && commit.index > after);
  return (
    past.pending.get(path) ??
    (move?.movedTo && (fateOf(move.movedTo, past, move.commit.index) ?? move.movedTo))
  );
}

/** Git knows no folders: one has gone where most of its renamed files went, with their names kept. */
function fateOfFolder(folder: string, past: Past): string | undefined {
  const members = past.history.matching(folder).flatMap(from => {
    const to = fateOf(from, past);
    return to ? [[from, to] as const] : [];
  });
  const votes = new Map<string, number>();
  for (const [from, to] of members) {
    const rest = from.slice(folder.length);
    const destination = to.slice(0, -rest.length);
    // Files that only moved up into a parent do not make that parent the same folder.
    if (to.endsWith(rest) && !folder.startsWith(`${destination}/`))
      votes.set(destination, (votes.get(destination) ?? 0) + 1);
  }
  return [...votes].find(([, count]) => count > members.length / 2)?.[0];
}

async function readPast(ctx: Context): Promise<Past | undefined> {
  const [git, citations] = [ctx.useOptional(Git), ctx.useOptional(Citations)];
  if (!git || !citations) return undefined;
  try {
    const [history, changes] = await Promise.all([
      citations.history(),
      git.commitOf('HEAD').then(head => git.changes(head)),
    ]);
    return {
      history,
      pending: new Map(changes.flatMap(({ oldPath, path }) => (oldPath ? [[oldPath, path] as const] : []))),
    };
  } catch (error) {
    ctx.log.debug(`Renames are not followed: ${messageOf(error)}`);
    return undefined;
  }
}

/** The present path of each of `cited` that is missing and was renamed, in a commit or in the index. */
export async function traceRenames(ctx: Context, cited: Iterable<string>): Promise<Map<string, string>> {
  const exists = (path: string): boolean => existsSync(join(ctx.project.root, path));
  const missing = [...cited].filter(path => !path.includes('*') && !path.includes('..') && !exists(path));
  const past = missing.length > 0 ? await readPast(ctx) : undefined;
  return new Map(
    missing.flatMap(path => {
      const now = past && (fateOf(path, past) ?? fateOfFolder(path, past));
      return now !== undefined && exists(now) ? [[path, now] as const] : [];
    }),
  );
}
