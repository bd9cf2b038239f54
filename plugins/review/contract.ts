import { token, type Disposable, type PathFacts } from '../../src/api';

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
  /** The replies of others to its first comment or, if there are none, its author's own. */
  answer?: string;
}

/** In the editor: the key of the thread that a comment thread's menu, or a row of the Reviews view, hands to a command. */
export const ThreadKeys = token<(menuArgument: unknown) => string | undefined>('review.thread-keys');

/** Put this in `activateOn` to be started before someone asks an agent about a run's review. */
export const FEEDBACK_TOPIC = 'run-feedback';

export interface OpenThreads {
  ids: string[];
  /** The same threads by their numbers, which `review resolve` also takes. */
  numbers: number[];
  /** The threads with their code, and how to answer them, for an agent. Empty if there is none. */
  text: string;
  /** Whether an agent has the last word in each. */
  areAnswered: boolean;
  /** Posts what the agent printed in those of the threads that it has not answered since. */
  postAnswer(agent: string, answer: string): Promise<void>;
}

/** Whether a run's review folds a file away as one of our own records. Settings, such as the checks, must be seen. */
export function isFolded(paths: PathFacts, path: string): boolean {
  return paths.isData(path) && !/\.ya?ml$/.test(path);
}

/** The review of a run has the run's id. */
export interface RunReviewService {
  openThreads(id: string): Promise<OpenThreads>;
  /** Only the run's own agent answers its review. `send` hands it the threads, and resolves when its turn is over. */
  onAsk(send: (id: string, signal: AbortSignal | undefined) => Promise<unknown>): Disposable;
}

export const RunReviews = token<RunReviewService>('review.runs');

/** In the editor: makes a review the active one, and opens the diff of a file, by default its first. */
export const OpenReview = token<(id: string, path?: string) => Promise<void>>('review.open');
