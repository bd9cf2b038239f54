// How two versions of a review merge. No comment is lost, unless one side deleted it and the other did not touch it.
import { parseJsonObject } from '../../src/api';
import { keepOurs, type MergeFormat, type Sides } from '../resolve/contract';
import { STORE } from './contract';
import { parseReview, type Comment, type ReviewFile, type Thread } from './format';

const withId = <Entry extends { id: string }>(
  entries: readonly Entry[] | undefined,
  id: string,
): Entry | undefined => entries?.find(entry => entry.id === id);

function freeId(id: string, taken: readonly { id: string }[]): string {
  for (let count = 2; ; count++) if (!withId(taken, `${id}-${count}`)) return `${id}-${count}`;
}

/** Agents that write the file themselves count their ids, so both sides may give one to different entries. */
function partNamesakes({ base, ours, theirs }: Sides<ReviewFile>): void {
  const isSame = (a: Comment, b: Comment): boolean => a.id === b.id && a.body === b.body;
  for (const thread of theirs.threads) {
    const [old, own] = [withId(base?.threads, thread.id), withId(ours.threads, thread.id)];
    if (!own) continue;
    const isOneThread =
      old ??
      (own.filePath === thread.filePath && own.comments.some(a => thread.comments.some(b => isSame(a, b))));
    if (!isOneThread) {
      thread.id = freeId(thread.id, [...ours.threads, ...theirs.threads]);
      continue;
    }
    for (const comment of thread.comments) {
      const namesake = withId(own.comments, comment.id);
      if (!namesake || withId(old?.comments, comment.id) || isSame(namesake, comment)) continue;
      const id = freeId(comment.id, [...own.comments, ...thread.comments]);
      for (const reply of thread.comments) if (reply.replyTo === comment.id) reply.replyTo = id;
      comment.id = id;
    }
  }
}

const timeOf = (comment: Comment | undefined): number => Date.parse(comment?.timestamp ?? '');

function orderReplies(thread: Thread, versions: readonly (Thread | undefined)[]): void {
  const { comments } = thread;
  const isInterleaved = versions.every(version => comments.some(({ id }) => !withId(version?.comments, id)));
  // The first comment is the thread's question, whatever the clocks said.
  if (isInterleaved && comments.every(timeOf))
    comments.push(...comments.splice(1).sort((a, b) => timeOf(a) - timeOf(b)));
  for (const [index, comment] of comments.entries())
    if (comment.replyTo && !withId(comments, comment.replyTo)) comment.replyTo = comments[index - 1]?.id;
}

/** Both sides count threads on from the same number. The earlier thread keeps it. */
function finish(merged: ReviewFile, { ours, theirs }: Sides<ReviewFile>): void {
  const wasEmpty = (id: string): boolean =>
    [ours, theirs].some(side => withId(side.threads, id)?.comments.length === 0);
  merged.threads = merged.threads.filter(({ id, comments }) => comments.length > 0 || wasEmpty(id));
  merged.seqCounter = Math.max(ours.seqCounter, theirs.seqCounter);
  // Every clone arrives at one order, so that git's next merge by lines does not take one thread for another.
  merged.threads.sort(
    (a, b) =>
      (timeOf(a.comments[0]) || 0) - (timeOf(b.comments[0]) || 0) || a.seq - b.seq || (a.id < b.id ? -1 : 1),
  );
  const taken = new Set<number>();
  for (const thread of merged.threads) {
    if (taken.has(thread.seq)) thread.seq = ++merged.seqCounter;
    taken.add(thread.seq);
    orderReplies(
      thread,
      [ours, theirs].map(side => withId(side.threads, thread.id)),
    );
  }
}

const BOOKKEEPING = 'sourceCommit targetCommit seqCounter seq anchor replyTo timestamp left right'.split(' ');

export const MERGE_FORMATS: MergeFormat[] = [
  {
    syntax: 'json',
    globs: () => [`${STORE}/*/**/comments.json`],
    parse: (text, path) => parseJsonObject(text, path, { version: 2 }) && parseReview(text, path),
    tiebreaks: Object.fromEntries(BOOKKEEPING.map(key => [key, keepOurs])),
    prepare: partNamesakes,
    finish,
  },
  {
    syntax: 'json',
    globs: () => [`${STORE}/registry.json`],
    parse: (text, path) => parseJsonObject(text, path, { version: 1 }),
    tiebreaks: { activeReviewId: keepOurs, sourceCommit: keepOurs, targetCommit: keepOurs },
  },
];
