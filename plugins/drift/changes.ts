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

function blobAtHead(basis: Basis, history: History): string | undefined {
  return history.files.get(committedPath(basis, history));
}

/** The index of the latest commit that changed it. A document that is gone is always looked at. */
export function lastChangeOf(basis: Basis, history: History): number {
  if (basis.isDocument && !blobAtHead(basis, history)) return Number.MAX_SAFE_INTEGER;
  return versionsOf(basis, history).at(-1)?.commit.index ?? -1;
}

/**
 * The versions that `since` could not know of. Without it, that is all of them. A rebase puts a commit on top of
 * changes that were written after it, and every version from there on holds them.
 */
function unseenSince(basis: Basis, since: Commit | undefined, history: History): Set<Version> {
  const versions = versionsOf(basis, history);
  if (!since) return new Set(versions);
  let isRebasedOnto = false;
  return new Set(
    versions.filter(({ commit }) => {
      if (!history.isAncestor(commit, since)) return true;
      return (isRebasedOnto ||= since.time > since.authorTime && commit.authorTime > since.authorTime);
    }),
  );
}

/** What a confirmation is compared with. A file that was renamed is followed, so that its later changes count. */
function presentBlob(basis: Basis, history: History): string | undefined {
  return blobAtHead(basis, history) ?? history.files.get(history.pathAtHead(basis.path) ?? '');
}

/** `blobs` is the file as it was confirmed. Older records add uncommitted work: once that is committed, only it holds. */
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
function changeFrom(
  before: string | undefined,
  basis: Basis,
  history: History,
  unseen?: ReadonlySet<Version>,
): Reason | undefined {
  const after = blobAtHead(basis, history);
  if (after === before) return undefined;
  const versions = after ? versionsOf(basis, history) : history.changesAt(committedPath(basis, history));
  const start = versions.findLastIndex(({ blob }) => blob === before);
  const edits = versions.filter(
    (version, index) =>
      (after && unseen ? unseen.has(version) : index > start) &&
      !version.commit.isMerge &&
      version.blob !== versions[index - 1]?.blob,
  );
  const commits = (edits.length > 0 ? edits : versions.slice(-1)).map(({ commit }) => commit);
  const facts = { basis, before, commits, commit: commits.at(-1) };
  if (after) return { ...facts, after, change: before ? 'modified' : 'added' };
  const movedTo = history.pathAtHead(basis.path);
  if (!movedTo) return { ...facts, change: 'deleted' };
  const later = history.changesAt(movedTo).map(({ commit }) => commit);
  const all = [...new Set([...commits, ...later])];
  return { ...facts, commits: all, movedTo, after: history.files.get(movedTo), change: 'renamed' };
}

/** `since` made the citation. Undefined means that it is older than the history. */
export function changeSince(since: Commit | undefined, basis: Basis, history: History): Reason | undefined {
  const unseen = unseenSince(basis, since, history);
  const versions = versionsOf(basis, history);
  const seen = versions.findLast(version => !unseen.has(version));
  const isGone = basis.isDocument && seen && !blobAtHead(basis, history);
  const reason =
    (unseen.size > 0 || isGone) && changeFrom(seen ? seen.blob : versions[0]?.before, basis, history, unseen);
  if (reason) return reason;
  if (since && !since.isBoundary) return undefined;
  return { basis, change: 'unknown', commits: [], after: presentBlob(basis, history) };
}
