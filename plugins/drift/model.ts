import type { Item } from '../../src/api';
import type { Commit } from '../citations/contract';

/** One file that an item relies on. */
export interface Basis {
  path: string;
  /** The file's name in a confirmation. For a document, that survives a move. */
  name: string;
  isDocument: boolean;
  /** Whether some version of the item's text already relied on it. */
  isIn(text: string): boolean;
}

export interface Reason {
  basis: Basis;
  /** `unknown`: the history does not reach back to the citation. */
  change: 'modified' | 'added' | 'deleted' | 'renamed' | 'unknown';
  /** The latest that changed it. */
  commit?: Commit;
  movedTo?: string;
  /** Blobs: what the item relied on, and what is at HEAD. */
  before?: string;
  after?: string;
}

export interface Drifted {
  item: Item;
  reasons: Reason[];
}

export function isUnknown({ reasons }: Drifted): boolean {
  return reasons.every(({ change }) => change === 'unknown');
}

export function subjectOf({ message }: Commit): string {
  return message.trimStart().split('\n', 1)[0] ?? '';
}

/** Follows the file's path in a sentence. */
export function describe({ change, commit, movedTo }: Reason): string {
  if (change === 'unknown')
    return 'may have changed: the history here does not reach back to the citation ("git fetch --unshallow" deepens a shallow clone)';
  const verb = {
    modified: 'changed',
    added: 'was added',
    deleted: 'was deleted',
    renamed: `was renamed to ${movedTo}`,
  };
  return verb[change] + (commit ? ` in ${commit.id.slice(0, 7)} (${subjectOf(commit)})` : '');
}
