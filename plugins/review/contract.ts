export const THREAD_KIND = 'thread';
export const STORE = '.vscode/lighthouse-reviews';

/** The `data` of a thread's item. Its `status` is `unresolved` or `resolved`, and its `files` hold the file it is on. */
export interface ThreadData {
  review: string;
  thread: string;
  sourceBranch: string;
  /** Where it was written. Its code may have moved since. */
  startLine?: number;
}
