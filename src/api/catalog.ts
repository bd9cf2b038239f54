import type { Observable } from 'rxjs';
import { WorkbenchError, type Problem } from './errors';
import type { FileEdit } from './files';
import type { PageLocation } from './host';
import type { Item, ItemDraft, ItemLink, ItemGraph, Role, Status } from './items';
import type { Fence, Outline } from './markdown';
import type { Disposable } from './disposable';
import { isMarkdown, wikilinkAt } from './text/links';

/** What any Markdown says about itself, ready to spread into an {@link ItemDraft}. */
export type Description = Pick<Item, 'title' | 'status' | 'tags' | 'files' | 'links' | 'checklist'>;

export interface ParserInput<Options> {
  path: string;
  text: string;
  options: Options;
  /** Parses Markdown with frontmatter: by default, the file's text. */
  outline(markdown?: string): Promise<Outline>;
  /**
   * The file's title, status, tags, cited files, links and checklist, or those of its lines from `first` to `last`.
   * A path in a code span becomes a link of the type `cites`.
   */
  describe(first?: number, last?: number): Promise<Description>;
  /** The texts of those of the source's `siblings` that exist, by name. */
  siblings: Readonly<Record<string, string>>;
}

export interface ParsedFile<Data = unknown> {
  items: ItemDraft<Data>[];
  problems?: Omit<Problem, 'path'>[];
  /** @internal Its fences are for the files that are made from it, so they are not checked. */
  isTemplate?: boolean;
}

/** @internal The fences of a Markdown file that may be a plugin's blocks. */
export interface FileBlocks {
  path: string;
  /** Changes when the language or body of one does. */
  digest: string;
  /**
   * The same for files whose fences differ only in their indented lines, or in how often they recur.
   * @internal
   */
  topDigest: string;
  fences: Fence[];
}

/** The default export of a plugin's `items` module. It may run in a worker and its result is cached, so keep it pure. */
export type ItemParser<Options = unknown, Data = unknown> = (
  input: ParserInput<Options>,
) => ParsedFile<Data> | Promise<ParsedFile<Data>>;

/** The statuses that items can take, in their natural order. Without `type`, the set serves every other type. */
export interface StatusSet {
  type?: string;
  role?: Role;
  statuses: readonly Status[];
}

/** How a source offers to change its items' statuses. */
export interface StatusSource {
  /** A source of files must be added again when they change. */
  statuses?(): readonly StatusSet[];
  /** Where a change of text will not do, as when a program or a server must make it. Ask the guards with `files.vet`. */
  setStatus?(item: Item, status: string): Promise<unknown>;
}

/** Items that the plugin's `items` module parses from files. To change `options`, dispose the source and add it again. */
export interface FileSource extends StatusSource {
  kind: string;
  folder: string;
  /** A glob below `folder`. Names that start with a dot match only a pattern that spells the dot. */
  pattern: string;
  /** Plain JSON for the parser. */
  options?: unknown;
  /** The id of a file's one item, where it follows from the path. Look-ups then need no index. */
  idOf?(path: string): string | undefined;
  /** The {@link Item.name} that follows from a path, where that is not the id. */
  nameOf?(path: string): string | undefined;
  /** The file's text with the item in one of its `statuses`. It must be pure, and change no other byte. */
  withStatus?(text: string, item: Item, status: string): string;
  /** @internal For a file that is not Markdown but holds some: its text with each such part changed. */
  withProse?(text: string, change: (markdown: string) => Promise<string>): Promise<string>;
  /** Where the file goes with that status, if statuses are folders. */
  pathWithStatus?(item: Item, status: string): string;
  /**
   * For files that are not ours. It leaves out what git ignores and what another source takes; of two such sources, the
   * one with the longer `folder` has the file. Its problems and broken links are never errors.
   */
  foreign?: boolean;
  /** Whether a file's problems are only warnings, as where it may not be meant as an item. */
  isLenient?(path: string): boolean;
  /** Names of files beside each one, which its parser gets too. A change of one has the file parsed again. */
  siblings?: readonly string[];
  /** Globs below `folder` to leave out. */
  exclude?: readonly string[];
}

/** Items that live elsewhere, such as on a server. */
export interface ProvidedSource extends StatusSource {
  kind: string;
  list(): Promise<(ItemDraft & { path?: string })[]>;
  changed$?: Observable<unknown>;
}

export interface SourceHandle<Data = unknown> extends Disposable {
  /** The matching files, sorted, without parsing any. It is the same array until one comes or goes. */
  paths(): Promise<readonly string[]>;
  /** @internal The `paths` whose file name holds `text`, which is quicker than getting all. */
  pathsNaming(text: string): Promise<readonly string[]>;
  items(): Promise<readonly Item<Data>[]>;
  /** @internal The `data` of `items`, which is quicker to get. For files, it is the same array until an item changes. */
  data(): Promise<readonly Data[]>;
}

export interface ItemsChange {
  kind: string;
}

export interface ResolvedLink {
  path: string;
  /** Absent when the target is a plain file. */
  item?: Item;
  anchor?: string;
}

/** As `Catalog.resolve`, but `item` is given only where the link names it by id. A link that it has met is answered at once. */
export type ResolverOfMany = (
  link: string,
  from: string,
) => ResolvedLink | undefined | Promise<ResolvedLink | undefined>;

/** @internal The links that have a type, or whose target passes a test. One test is asked once about each target. */
export type LinkFilter = 'typed' | ((target: string) => boolean);

export interface IncomingLink {
  from: Item;
  line: number;
}

/** Resolvers are asked by ascending `order` until one answers. Item ids have order 200, file names 250 and paths 300. */
export interface LinkResolver {
  order: number;
  /** `target` has no anchor or label, and `from` is the linking file. Returns the target's path. */
  resolve(target: string, from: string): string | undefined | Promise<string | undefined>;
  /**
   * The folder of the other project that `from` belongs to, if it does. Its links to files then count from there.
   * `resolve` must give one answer to all files with the same root.
   */
  rootOf?(from: string): string | undefined;
  /** @internal It leads the exact id of an item of this kind to that item's file, so it need not be asked. */
  kind?: string;
}

export interface PathFacts {
  /**
   * Whether the folder is known to hold items and nothing else, so that a search for other files may pass it by.
   * @internal
   */
  holdsOnlyItems(folder: string): boolean;
  /** The lower-case name of the item at a path, which stays when the file moves. Undefined if the path does not tell. */
  nameAt(path: string): string | undefined;
  /** Whether a plugin keeps its own data there, by its manifest's `dataPaths`. */
  isData(path: string): boolean;
  /** Whether a `foreign` source has it. */
  isForeign(path: string): boolean;
}

/** All items of all plugins. Answers reflect every change that the host has seen, and our own writes at once. */
export interface Catalog {
  /** The manifest must list the source's kind in `itemKinds`. */
  addSource<Data = unknown>(source: FileSource | ProvidedSource): SourceHandle<Data>;
  /** For sources that follow from other files, such as a config. `find` is asked again after one of `paths` changed. */
  addSources(paths: readonly string[], find: () => Promise<readonly FileSource[]>): Disposable;
  /** Declare `links` in `activateOn`. */
  addResolver(resolver: LinkResolver): Disposable;
  /** Shows an item to the user: through its kind's opener, else in the preview, else as source. */
  open(item: Item, location?: PageLocation): Promise<void>;
  /** For items that are not best seen as their file. The last opener of a kind wins. */
  addOpener<Data>(kind: string, open: (item: Item<Data>) => unknown): Disposable;
  /** The kinds of the plugins that are on. */
  kinds(): string[];
  /** @internal Those of `kinds` that only team plugins have. */
  teamKinds(): string[];
  /** @internal Of the project's own items, from the cache. */
  blocks(): Promise<FileBlocks[]>;
  /** What people call one item of a kind. The default is the kind itself. */
  labelOf(kind: string): string;
  /** Sorted by path within each source. */
  list<Data = unknown>(kind?: string): Promise<readonly Item<Data>[]>;
  /** Every item with this key or bare id: several mean that it is ambiguous, or that two files clash. */
  find<Data = unknown>(keyOrId: string): Promise<Item<Data>[]>;
  /** The items in one file, without waiting for the index. */
  at<Data = unknown>(path: string): Promise<readonly Item<Data>[]>;
  /** Follows a link, which may end in `#anchor`. Undefined if it is broken. */
  resolve(target: string, from?: string): Promise<ResolvedLink | undefined>;
  /** For one pass over many links. It waits for the whole index, and does not notice later changes. */
  resolverOfMany(): Promise<ResolverOfMany>;
  /** @internal For one pass over all items: some of an item's links, without the cost of building the others. */
  linksWhere(item: Item, filter: LinkFilter): readonly ItemLink[];
  /** The links that lead to an item, or to a file by its path. It waits for the whole index. */
  linksTo(target: Item | string): Promise<IncomingLink[]>;
  /** What the parsers reported, and the files that could not be read. */
  problems(kind?: string): Promise<Problem[]>;
  /** An item's `text`, else its lines of the file, else the whole file. With `unsaved`, an editor's buffer wins. */
  content(item: Item, options?: { unsaved?: boolean }): Promise<string>;
  /** The items that a file at `path` would hold with this text. None if it does not parse. */
  parse(path: string, text: string): Promise<Item[]>;
  /** It waits for the whole index, and is the same object until an item changes. */
  graph(): Promise<ItemGraph>;
  /** The statuses that an item can take. None if its source offers none. */
  statusesOf(item: Item): Promise<readonly Status[]>;
  /** What all sources offer, also for types that have no item yet. */
  statusSets(): Promise<(StatusSet & { kind: string })[]>;
  /** Gives an item one of its statuses, or the first in a phase, behind the guards. Throws `no-status` or `unknown-status`. */
  setStatus(item: Item, statusOrPhase: string): Promise<Item>;
  /** The edits, and what it takes for links by path to work after their moves, in and out. Pass it to `files.edit`. */
  followMoves(edits: readonly FileEdit[]): Promise<FileEdit[]>;
  /**
   * @internal Markdown from the file `from`, with its links by path following `moves`, which are already made. For a
   * `copy` in another file, they are spelled from the root.
   */
  relink(markdown: string, from: string, moves: ReadonlyMap<string, string> | 'copy'): Promise<string>;
  /** What paths tell without being read, also of files that are gone. */
  paths(): Promise<PathFacts>;
}

/** The {@link Item.name} that a numbered id stands for: `RFC-0007-cache` gives `rfc-7`. */
export function shortNameIn(reference: string): string | undefined {
  const [, type, code] = /^(?:\w+:)?(\p{L}[^/#]*?)[- ]0*(\d+)(?:$|[-:#])/u.exec(reference) ?? [];
  return type && `${type.toLowerCase().replaceAll(' ', '-')}-${code}`;
}

/** Follows what a person or an agent typed: an id in any form, a key or a path. Throws `not-found` or `ambiguous`. */
export async function requireTarget(catalog: Catalog, name: string): Promise<ResolvedLink> {
  const link = wikilinkAt(name);
  if (link?.to === name.length) return requireTarget(catalog, link.target);
  const found = await catalog.resolve(name);
  if (found && !found.item) await refuseUnreadable(catalog, found.path);
  if (found) return found;
  const keys = (await catalog.find(name)).map(({ key }) => key);
  if (keys.length > 0)
    throw new WorkbenchError('ambiguous', `"${name}" could mean ${keys.join(' or ')}. Give one of those.`);
  const short = shortNameIn(name);
  // The former id of a renumbered item has another item's number.
  const withoutNumber = (id: string): string | undefined =>
    /^(?:\w+:)?(.+?)-\d+(-[^#]+)/.exec(id)?.slice(1).join('');
  const slugged = withoutNumber(name);
  const mayBeMeant = (item: Item): boolean =>
    item.name === short || (slugged !== undefined && withoutNumber(item.id) === slugged);
  const ids = short ? (await catalog.list()).filter(mayBeMeant).map(({ id }) => id) : [];
  if (ids.length > 1)
    throw new WorkbenchError('ambiguous', `"${name}" could mean ${ids.join(' or ')}. Give one of those.`);
  const hint = (await unreadable(catalog, name)) ?? 'Try the search command.';
  throw new WorkbenchError('not-found', `No item or file is called "${name}". ${hint}`);
}

/** A file that would be an item, but for its bytes, must not pass for a plain one. */
async function refuseUnreadable(catalog: Catalog, path: string): Promise<void> {
  if (!isMarkdown(path) || (await catalog.at(path)).length > 0) return;
  const problem = (await catalog.problems()).find(
    other => other.path === path && ['bad-encoding', 'too-large'].includes(other.rule),
  );
  if (problem) throw new WorkbenchError(problem.rule, problem.message, { path });
}

/** Why a file that has `name` in its own name gave no item, if there is one. */
async function unreadable(catalog: Catalog, name: string): Promise<string | undefined> {
  const words = (text: string): string => ` ${text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, ' ')} `;
  for (const { path, line = 1, message } of await catalog.problems()) {
    const stem = path.replace(/^.*\/|\.\w+$/g, '');
    if (words(stem).includes(words(name)) && (await catalog.at(path)).length === 0)
      return `${path}:${line} cannot be read: ${message}`;
  }
  return undefined;
}

/** As {@link requireTarget}, where a plain file will not do. */
export async function requireItem(catalog: Catalog, name: string): Promise<Item> {
  const { item, path } = await requireTarget(catalog, name);
  if (item) return item;
  throw new WorkbenchError('not-found', `${path} is a plain file, and not a document, task or other item.`);
}
