import type { Item } from '../../src/api';
import type { Commit } from '../citations/contract';

/** A larger file is not compared line by line. */
export const MAX_FILE_BYTES = 1024 * 1024;

/** One file that an item relies on. */
export interface Basis {
  path: string;
  /** The file's name in a confirmation. For a document, that survives a move. */
  name: string;
  isDocument: boolean;
  /** The only part of it that is cited. */
  symbol?: string;
}

export interface Reason {
  basis: Basis;
  /** `unknown`: the history does not reach back to the citation. */
  change: 'modified' | 'added' | 'deleted' | 'renamed' | 'unknown';
  /** The latest that changed it. */
  commit?: Commit;
  /** All that changed it, oldest first. */
  commits: readonly Commit[];
  movedTo?: string;
  /** Blobs: what the item relied on, and what is at HEAD. */
  before?: string;
  after?: string;
}

export interface Drifted {
  item: Item;
  reasons: readonly Reason[];
}

export function isUnknown({ reasons }: Drifted): boolean {
  return reasons.every(({ change }) => change === 'unknown');
}

export function subjectOf({ message }: Commit): string {
  return message.trimStart().split('\n', 1)[0] ?? '';
}

/** A verb phrase for the change, which names up to `most` of its commits, newest first. */
export function describe({ change, commits, movedTo }: Reason, most = 3): string {
  if (change === 'unknown')
    return 'may have changed: the history here does not reach back to the citation ("git fetch --unshallow" deepens a shallow clone)';
  const verb = {
    modified: 'changed',
    added: 'was added',
    deleted: 'was deleted',
    renamed: `was renamed to ${movedTo}`,
  };
  const named = commits.slice(-most).map(commit => `${commit.id.slice(0, 7)} (${subjectOf(commit)})`);
  const more = commits.length > most ? ` and ${commits.length - most} earlier` : '';
  return verb[change] + (named.length > 0 ? ` in ${named.reverse().join(', ')}${more}` : '');
}
