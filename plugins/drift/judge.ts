import type { Commit, History, Version } from '../citations/contract';
import type { Basis, Reason } from './model';

function versionsOf({ path, isDocument }: Basis, history: History): readonly Version[] {
  return isDocument ? history.lineageOf(path) : history.changesAt(path);
}

/** A document that was moved and not yet committed is still at its old path in git. */
function committedPath(basis: Basis, history: History): string {
  const isElsewhere = basis.isDocument && !history.files.has(basis.path);
  return (isElsewhere && history.lineageOf(basis.path).at(-1)?.path) || basis.path;
}

export function blobAtHead(basis: Basis, history: History): string | undefined {
  return history.files.get(committedPath(basis, history));
}

/** The versions that `since` could not know of. Without it, that is all of them. */
export function unseenSince(basis: Basis, since: Commit | undefined, history: History): Version[] {
  return versionsOf(basis, history).filter(({ commit }) => !since || !history.isAncestor(commit, since));
}

function finalPath(path: string, history: History): string | undefined {
  const visited = new Set([path]);
  for (const name of visited) {
    if (history.files.has(name)) return name;
    const next = history.changesAt(name).findLast(({ movedTo }) => movedTo)?.movedTo;
    if (next) visited.add(next);
  }
  return undefined;
}

/** What a confirmation is compared with. A file that was renamed is followed, so that its later changes count. */
export function presentBlob(basis: Basis, history: History): string | undefined {
  return blobAtHead(basis, history) ?? history.files.get(finalPath(basis.path, history) ?? '');
}

/** `blobs` are the file at HEAD when it was confirmed, then any uncommitted work. Once that is committed, only it holds. */
export function changeSinceConfirmed(
  blobs: readonly (string | null)[],
  basis: Basis,
  history: History,
): Reason | undefined {
  const [now, wanted] = [presentBlob(basis, history) ?? null, blobs.at(-1) ?? null];
  if (now === wanted) return undefined;
  const past = versionsOf(basis, history).map(({ blob }) => blob ?? null);
  const isAwaited = blobs.includes(now) && past.lastIndexOf(wanted) <= past.indexOf(now);
  return isAwaited ? undefined : changeFrom(wanted ?? undefined, basis, history);
}

/** For an item that git has never seen, whose citations are at least as old as its file. */
export function changeAfter(time: number, basis: Basis, history: History): Reason | undefined {
  const seen = versionsOf(basis, history).findLast(({ commit }) => commit.time <= time);
  return seen && changeFrom(seen.blob, basis, history);
}

/** How a file differs from the blob `before`, if it does. */
function changeFrom(before: string | undefined, basis: Basis, history: History): Reason | undefined {
  const after = blobAtHead(basis, history);
  if (after === before) return undefined;
  const versions = after ? versionsOf(basis, history) : history.changesAt(committedPath(basis, history));
  const edits = versions.filter(
    ({ commit, blob }, index) => !commit.isMerge && blob !== versions[index - 1]?.blob,
  );
  const commit = (edits.at(-1) ?? versions.at(-1))?.commit;
  if (after) return { basis, commit, before, after, change: before ? 'modified' : 'added' };
  const movedTo = finalPath(basis.path, history);
  return movedTo
    ? { basis, commit, before, movedTo, after: history.files.get(movedTo), change: 'renamed' }
    : { basis, commit, before, change: 'deleted' };
}

/** `since` made the citation. Undefined means that it is older than the history. */
export function changeSince(since: Commit | undefined, basis: Basis, history: History): Reason | undefined {
  const unseen = unseenSince(basis, since, history);
  const seen = versionsOf(basis, history).findLast(version => !unseen.includes(version));
  const isGone = basis.isDocument && seen && !blobAtHead(basis, history);
  const reason =
    (unseen.length > 0 || isGone) && changeFrom(seen ? seen.blob : unseen[0]?.before, basis, history);
  if (reason) return reason;
  return !since || since.isBoundary ? { basis, change: 'unknown' } : undefined;
}
