import { token, type Disposable } from '../../src/api';

/** Put this in `activateOn` to be started before a file is merged. */
export const MERGES_TOPIC = 'merges';

export type Side = 'ours' | 'theirs';

/** `base` is undefined where both sides added it. */
export type Sides<Value> = Record<Side, Value> & { base: Value | undefined };

/** By key: which side wins where both changed its value. */
export type Tiebreaks = Readonly<Record<string, (ours: unknown, theirs: unknown) => Side>>;

export const keepOurs = (): Side => 'ours';

export const keepLater = (ours: unknown, theirs: unknown): Side =>
  Date.parse(String(theirs)) > Date.parse(String(ours)) ? 'theirs' : 'ours';

export const keepEarlier = (ours: unknown, theirs: unknown): Side => keepLater(theirs, ours);

export interface MarkdownRules {
  syntax: 'markdown';
  /** The frontmatter's keys whose values are sets. */
  sets?: readonly string[];
  tiebreaks?: Tiebreaks;
  /** Where both sides added text at one place, as when each appends a note, keep both. */
  keepsBothAdditions?: boolean;
}

/** Objects merge by key, lists of objects by `id`, and other lists as sets. An entry that one side changed outlives its deletion. */
export interface JsonRules {
  syntax: 'json';
  /** Throws for a text that is not of this format, which then stays as git left it. */
  parse(text: string, path: string): object;
  /** For a key at any depth. Its value is taken whole. */
  tiebreaks?: Tiebreaks;
  /** May change the sides before they are merged. */
  prepare?(sides: Sides<object>): void;
  /** May change the result. */
  finish?(merged: object, sides: Sides<object>): void;
}

export type MergeFormat = (MarkdownRules | JsonRules) & {
  /** Of project paths, with no more than `*` and `**`, since git's attributes get them too. */
  globs(): readonly string[] | Promise<readonly string[]>;
};

/** A path in conflict, from the repository's top. A side is a blob's id, and absent where there is no file. */
export interface Unmerged extends Partial<Sides<string>> {
  path: string;
  mode: string;
}

export interface MergedFile extends Unmerged {
  /** Undefined if its sides cannot be merged, as when one deleted it. */
  text?: string;
  /** Without it, `text` has git's markers around each true conflict. */
  isClean: boolean;
}

export interface MergeService {
  /** Pass the result to `ctx.own`. */
  addFormat(format: MergeFormat): Disposable;
  /**
   * Merges those that are ours, of the entries that `git ls-files --unmerged` or `git merge-tree` lists. It writes nothing.
   * `heads` are the two commits of a merge.
   */
  mergeEntries(entries: readonly string[], heads: readonly string[]): Promise<MergedFile[]>;
}

export const Merges = token<MergeService>('resolve');
