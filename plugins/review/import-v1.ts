// Copies reviews from version 1's store, in which lines count from 0 and the source is the base. It never writes there.
import { textOfBlob } from '../git/contract';
import { isRecord, parseJsonObject, problemFrom, type PluginContext, type Problem } from '../../src/api';
import { Lines } from './anchors';
import { fileOf, parseReview, type ReviewFile, type Thread } from './format';
import type { Reviews } from './reviews';
import type { Review } from './store';

export const OLD_STORE = '.vscode/local-reviews';

async function convert(old: ReviewFile, reviewedFiles: unknown, { git }: Reviews): Promise<ReviewFile> {
  const {
    sourceBranch: targetBranch,
    targetBranch: sourceBranch,
    sourceCommit: targetCommit,
    targetCommit: sourceCommit,
  } = old;
  for (const thread of old.threads) {
    if (typeof thread.startLine === 'number')
      [thread.startLine, thread.endLine] = [thread.startLine + 1, (thread.endLine ?? thread.startLine) + 1];
    for (const comment of thread.comments)
      if (typeof comment.author === 'string') comment.author = { kind: 'unknown', name: comment.author };
    await addAnchor(
      thread,
      async path => sourceCommit && textOfBlob(await git.show(sourceCommit, path).catch(() => undefined)),
    );
  }
  const ticks =
    Array.isArray(reviewedFiles) && reviewedFiles.length > 0 ? reviewedFiles.map(String) : undefined;
  return { ...old, version: 2, sourceBranch, targetBranch, sourceCommit, targetCommit, reviewedFiles: ticks };
}

/** Where the reviewed commit is still there, its text lets the thread follow its code. */
async function addAnchor(thread: Thread, read: (path: string) => Promise<string | undefined>): Promise<void> {
  const path = fileOf(thread);
  const text = path && (await read(path));
  const lines = text ? new Lines(text) : undefined;
  const range = lines?.locate(thread);
  if (!lines || !range) return;
  thread.anchor = lines.anchor(range);
  thread.anchorText = thread.anchor.start.text || undefined;
}

/** A second run adds only the threads that are new. One unreadable file costs one review. */
export async function importOldReviews(
  { files }: PluginContext,
  reviews: Reviews,
): Promise<{ imported: Review[]; problems: Problem[] }> {
  const problems: Problem[] = [];
  async function read<T>(path: string, parse: (text: string, path: string) => T): Promise<T | undefined> {
    try {
      const text = await files.readIfExists(path);
      return text === undefined ? undefined : parse(text, path);
    } catch (error) {
      problems.push(problemFrom(error, path));
      return undefined;
    }
  }
  const registry = await read(`${OLD_STORE}/registry.json`, parseJsonObject);
  const namesBranches = ({ sourceBranch, targetBranch }: Record<string, unknown>): boolean =>
    [sourceBranch, targetBranch].every(name => typeof name === 'string' && name !== '');
  const listed = Array.isArray(registry?.reviews) ? registry.reviews.filter(isRecord) : [];
  const entries = listed.filter(namesBranches);
  for (const { id } of listed.filter(entry => !namesBranches(entry))) {
    const message = `The review "${id}" needs a "sourceBranch" and a "targetBranch".`;
    problems.push({
      path: `${OLD_STORE}/registry.json`,
      line: 1,
      rule: 'bad-review',
      severity: 'error',
      message,
    });
  }
  const found: ReviewFile[] = [];
  for (const { name, kind } of await files.children(OLD_STORE)) {
    const file =
      kind === 'folder' ? await read(`${OLD_STORE}/${name}/comments.json`, parseReview) : undefined;
    if (file) found.push(file);
  }
  const isOf = (file: ReviewFile, entry: Record<string, unknown>): boolean =>
    file.sourceBranch === entry.sourceBranch && file.targetBranch === entry.targetBranch;
  // A review with no thread yet is only in the registry.
  for (const { sourceBranch, targetBranch, sourceCommit, targetCommit } of entries.filter(
    entry => !found.some(file => isOf(file, entry)),
  )) {
    found.push(
      parseReview(JSON.stringify({ sourceBranch, targetBranch, sourceCommit, targetCommit }), OLD_STORE),
    );
  }

  const imported: Review[] = [];
  for (const old of found) {
    const entry = entries.find(candidate => isOf(old, candidate));
    const converted = await convert(old, entry?.reviewedFiles, reviews);
    const review = await reviews.store.add(converted);
    const missingFrom = ({ threads }: ReviewFile): Thread[] =>
      converted.threads.filter(thread => !threads.some(({ id }) => id === thread.id));
    if (missingFrom(review.file).length > 0) {
      await reviews.store.update(review.id, file =>
        file.threads.push(...missingFrom(file).map(thread => ({ ...thread, seq: ++file.seqCounter }))),
      );
    }
    if (entry && entry.id === registry?.activeReviewId) await reviews.store.activate(review);
    imported.push(review);
  }
  return { imported, problems };
}
