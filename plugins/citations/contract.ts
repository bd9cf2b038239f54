import { token, type Item } from '../../src/api';

export const EVIDENCE_FOLDER = '.vector/evidence';
/** Of every record in that folder. */
export const EVIDENCE_FORMAT = { version: 1 };

/** An item's claim on a source file, by a link or by an entry of its `files`. */
export interface Citation {
  item: Item;
  /** A project path, which may be a folder or may be gone; or a glob. */
  pattern: string;
  /** As the item spells it. */
  written: string;
  symbol?: string;
}

export interface Commit {
  id: string;
  /** A commit's is higher than those of its parents. */
  index: number;
  /** Epoch milliseconds. */
  time: number;
  /** When it was first written. A rebase keeps this, and sets `time` anew. */
  authorTime: number;
  message: string;
  isMerge: boolean;
  /** What came before it is not known, as in a shallow clone. */
  isBoundary: boolean;
  versions: Version[];
}

/** What one commit did to one path. A blob is undefined where there is no file. */
export interface Version {
  commit: Commit;
  path: string;
  before: string | undefined;
  blob: string | undefined;
  movedTo?: string;
}

/** The commits that lead to HEAD, as far as they concern the project's folder. Lists are oldest first. */
export interface History {
  /** The blob of each path at HEAD. */
  readonly files: ReadonlyMap<string, string>;
  readonly isPartial: boolean;
  /** Every path, present or gone, that a {@link Citation.pattern} covers. */
  matching(pattern: string): readonly string[];
  changesAt(path: string): readonly Version[];
  /** A file's contents under all the names that it had. It also takes a {@link nameOf}. */
  lineageOf(path: string): readonly Version[];
  /** @internal Where a committed file is at HEAD, after all its renames. */
  pathAtHead(path: string): string | undefined;
  /** @internal As `pathAtHead`, and after an item's moves that are not committed. */
  presentPathOf(path: string): string | undefined;
  /** @internal Whether two items have had a {@link nameOf}, as two clones can give out one number. */
  isShared(name: string): boolean;
  /** A commit counts as its own ancestor. */
  isAncestor(ancestor: Commit, commit: Commit): boolean;
  /** The commits below this index are all ancestors that `commit` had when it was first written. */
  firstUnknownTo(commit: Commit): number;
  /** The commits below this index were all made by then. */
  firstAfter(time: number): number;
  /** The {@link nameOf} of our own item at a path, if the path carries it. */
  itemNameAt(path: string): string | undefined;
  commitsNaming(item: Item): readonly Commit[];
  /** @internal The items that a commit's message names by a number that they no longer have, with their present paths. */
  renumberedIn(commit: Commit): { name: string; path: string }[];
}

/** Lists need no git. `history` and `uncommitted` throw as git's contract does. */
export interface CitationService {
  of(item: Item): Promise<readonly Citation[]>;
  all(): Promise<readonly Citation[]>;
  /** Those that cover a file. */
  citing(path: string): Promise<Citation[]>;
  /** The items that a text names, such as a commit's message. */
  namedIn(text: string): Promise<Item[]>;
  /** The unresolved threads on an item's file, linking to it, or in a review whose branch names it. */
  openThreadsAbout(item: Item): Promise<{ thread: Item; why: string }[]>;
  /** @internal The present path for each of these former paths and numbered ids. It leaves out paths that exist. */
  whereAre(references: Iterable<string>): Promise<Map<string, string>>;
  /**
   * One call of git while HEAD stays, and at most five when it has moved. An item's uncommitted move adds up to two.
   * Empty before the first commit.
   */
  history(): Promise<History>;
  /** For display. In the editor it calls git only after the editor has seen the repository change. */
  recentHistory(): Promise<History>;
  /** Whether a path differs from HEAD, or is not in it. With `among`, it may be asked only about those paths. */
  uncommitted(
    history: History | Promise<History>,
    among?: readonly string[],
  ): Promise<(path: string) => boolean>;
}

export const Citations = token<CitationService>('citations');

/** The `why` of a thread that is about an item through a link. */
export const LINKS_TO_IT = 'that links to it';

const LONGEST_NAME = 6;

/** What no rename changes, in lower case. */
export function nameOf({ id, name }: Pick<Item, 'id' | 'name'>): string {
  return name ?? id.toLowerCase();
}

/** The names that the item at a path has had, the present one first. Renumbering gives it another. */
export function namesOfItemAt(path: string, history: History): string[] {
  const paths = [path, ...history.lineageOf(path).map(version => version.path)];
  return [...new Set(paths.flatMap(one => history.itemNameAt(one) ?? []))];
}

/** Every {@link nameOf} that a message or a branch's name may hold: `fix/RFC-007-cache` gives `rfc-7` among others. */
export function namesIn(text: string): Set<string> {
  const names = new Set<string>();
  for (const word of text.toLowerCase().match(/[\p{L}\p{N}_]+(?:-[\p{L}\p{N}_]+)*/gu) ?? []) {
    const parts = word.split('-');
    for (let start = 0; start < parts.length; start++) {
      for (let end = start + 1; end <= Math.min(parts.length, start + LONGEST_NAME); end++) {
        const name = parts.slice(start, end).join('-');
        names.add(name);
        if (end > start + 1) names.add(name.replace(/-0+(?=\d+$)/, '-'));
      }
    }
  }
  return names;
}

/** The file under {@link EVIDENCE_FOLDER} that holds one kind of record about an item. */
export function recordPath(folder: string, item: Pick<Item, 'kind' | 'id' | 'name'>): string {
  const name = `${item.kind}-${nameOf(item)}`
    .replace(/[^\p{L}\p{N}._-]/gu, encodeURIComponent)
    .replaceAll('*', '%2A');
  return `${EVIDENCE_FOLDER}/${folder}/${name}.json`;
}
