import { token } from '../../src/api';

export const THREAD_KIND = 'thread';
export const STORE = '.vscode/lighthouse-reviews';

/** The `data` of a thread's item. Its `status` is `unresolved` or `resolved`, and its `files` hold the file it is on. */
export interface ThreadData {
  review: string;
  thread: string;
  /** What people call it, counted within its review. */
  number: number;
  sourceBranch: string;
  /** Where it was written. Its code may have moved since. */
  startLine?: number;
}

/** In the editor: the key of the thread that a comment thread's menu, or a row of the Reviews view, hands to a command. */
export const ThreadKeys = token<(menuArgument: unknown) => string | undefined>('review.thread-keys');
