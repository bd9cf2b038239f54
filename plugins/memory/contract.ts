import type { Observable } from 'rxjs';
import { token } from '../../src/api';

/** A memory is a catalog item of this kind: `data` is the {@link Memory}, `files` its files and `tags` its concepts. */
export const MEMORY_KIND = 'memory';
export const MEMORY_FOLDER = '.vector/memory';
export const MAX_CONTENT_BYTES = 32 * 1024;

export interface Memory {
  id: string;
  /** Markdown. */
  content: string;
  /** The first line, cut short. */
  summary: string;
  /** `decision`, `error`, `insight`, `learning`, `general`, or any other word. */
  type: string;
  /** How much it matters, from 0 to 1. */
  salience: number;
  concepts: string[];
  /** One stretch of work. */
  episode?: string;
  /** Project paths of files or folders, or globs. */
  files: string[];
  symbols: string[];
  /** Ids or keys of other items. */
  links: string[];
  /** For an error: what failed in a terminal. */
  command?: string;
  exitCode?: number;
  /** ISO 8601, or empty if unknown. */
  created: string;
  /** `pending`: a daemon has taken it, and has not yet made it searchable. */
  state: 'active' | 'archived' | 'pending';
  /** Its file. A daemon's memory has none. */
  path?: string;
  /** Served from the cache, because the daemon did not answer. */
  stale?: boolean;
}

export type MemoryChanges = Partial<
  Pick<Memory, 'content' | 'type' | 'salience' | 'concepts' | 'files' | 'symbols' | 'links'>
>;

export type NewMemory = MemoryChanges &
  Pick<Memory, 'content'> &
  Partial<Pick<Memory, 'episode' | 'command' | 'exitCode'>>;

export interface WriteOptions {
  /** Stores text that looks like a secret. Only a person may choose that. */
  allowSecret?: boolean;
}

export interface Remembered extends Memory {
  /** Older memories that say nearly the same. */
  similar: Pick<Memory, 'id' | 'summary'>[];
}

export interface Hit extends Memory {
  /** Comparable only within one answer. */
  score: number;
  /** What brought it up, such as "same episode". */
  why: string;
}

export interface RecallOptions {
  /** The default is 10. */
  limit?: number;
  type?: string;
  minSalience?: number;
  /** Includes archived memories. */
  archived?: boolean;
}

export type Rating = 'helpful' | 'partial' | 'irrelevant';

export interface MemoryDetails {
  memory: Memory;
  associations: Hit[];
  /** What a daemon's model wrote about it, and about its episode. */
  narrative?: string;
  episodeTitle?: string;
}

/** An error or a concept that recurs. */
export interface Pattern {
  id: string;
  kind: string;
  title: string;
  /** Memory ids. */
  evidence: string[];
}

/**
 * Put `memory` in `optional`. Lists come best first and leave out archived memories unless asked.
 * Error codes: `empty-memory`, `too-large`, `looks-secret`, `not-found`, `outside-project`, `unsupported`, and with a daemon
 * `daemon-offline`, `daemon-unauthorized` and `daemon-error`.
 */
export interface MemoryService {
  remember(memory: NewMemory, options?: WriteOptions): Promise<Remembered>;
  /** The query is plain text: no character in it is syntax. */
  recall(query: string, options?: RecallOptions): Promise<Hit[]>;
  /** The memories that cite or mention a file, under this name or an earlier one. */
  forFile(path: string, options?: RecallOptions): Promise<Hit[]>;
  get(id: string): Promise<Memory>;
  /** Newest first. */
  list(options?: Pick<RecallOptions, 'archived'>): Promise<readonly Memory[]>;
  details(id: string): Promise<MemoryDetails>;
  amend(id: string, changes: MemoryChanges, options?: WriteOptions): Promise<Memory>;
  archive(id: string): Promise<Memory>;
  restore(id: string): Promise<Memory>;
  /** Changes later rankings, and no file of the project. */
  rate(id: string, rating: Rating): Promise<void>;
  patterns(): Promise<Pattern[]>;
  /** Any answer may now differ. */
  changed$: Observable<unknown>;
}

export const Memories = token<MemoryService>('memory');
