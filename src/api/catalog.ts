import type { Observable } from 'rxjs';
import { WorkbenchError, type Problem } from './errors';
import type { PageLocation } from './host';
import type { Outline } from './markdown';
import type { Disposable } from './disposable';

export interface ItemLink {
  /** As written between `[[` and `]]` without the label, or a project path that starts with `/`. */
  target: string;
  line: number;
  /** A value that is a link only if it resolves, such as one in frontmatter. It is never reported as broken. */
  tentative?: boolean;
}

/** A document, task, review thread, memory, workflow or run. */
export interface Item<Data = unknown> {
  /** `kind:id` */
  key: string;
  id: string;
  kind: string;
  title: string;
  status?: string;
  tags: string[];
  links: ItemLink[];
  /** Cited source files: paths or globs. */
  files: string[];
  /** Empty for an item on a server. */
  path: string;
  line: number;
  /** What full-text search reads, when that is not the whole file. */
  text?: string;
  /** The source's own facts, as plain JSON. */
  data: Data;
}

export type ItemDraft<Data = unknown> = Pick<Item<Data>, 'id' | 'title' | 'data'> &
  Partial<Pick<Item<Data>, 'status' | 'tags' | 'links' | 'files' | 'line' | 'text'>>;

export interface ParserInput<Options> {
  path: string;
  text: string;
  options: Options;
  /** Parses Markdown with frontmatter: by default, the file's text. */
  outline(markdown?: string): Promise<Outline>;
}

export interface ParsedFile<Data = unknown> {
  items: ItemDraft<Data>[];
  problems?: Omit<Problem, 'path'>[];
}

/** The default export of a plugin's `items` module. It may run in a worker and its result is cached, so keep it pure. */
export type ItemParser<Options = unknown, Data = unknown> = (
  input: ParserInput<Options>,
) => ParsedFile<Data> | Promise<ParsedFile<Data>>;

/** Items that the plugin's `items` module parses from files. To change `options`, dispose the source and add it again. */
export interface FileSource {
  kind: string;
  folder: string;
  /** A glob below `folder`. Names that start with a dot match only a pattern that spells the dot. */
  pattern: string;
  /** Plain JSON for the parser. */
  options?: unknown;
  /** The id of a file's one item, where it follows from the path. Look-ups then need no index. */
  idOf?(path: string): string | undefined;
}

/** Items that live elsewhere, such as on a server. */
export interface ProvidedSource {
  kind: string;
  list(): Promise<(ItemDraft & { path?: string })[]>;
  changed$?: Observable<unknown>;
}

export interface SourceHandle<Data = unknown> extends Disposable {
  /** The matching files, sorted, without parsing any. It is the same array until one comes or goes. */
  paths(): Promise<readonly string[]>;
  items(): Promise<readonly Item<Data>[]>;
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

export interface IncomingLink {
  from: Item;
  line: number;
}

/** Resolvers are asked by ascending `order` until one answers. Item ids have order 200 and file paths 300. */
export interface LinkResolver {
  order: number;
  /** `target` has no anchor or label, and `from` is the linking file. Returns the target's path. */
  resolve(target: string, from: string): string | undefined | Promise<string | undefined>;
  /**
   * The folder of the other project that `from` belongs to, if it does. Its links to files then count from there.
   * `resolve` must give one answer to all files with the same root.
   */
  rootOf?(from: string): string | undefined;
}

/** All items of all plugins. Answers reflect every change that the host has seen, and our own writes at once. */
export interface Catalog {
  /** The manifest must list the source's kind in `itemKinds`. */
  addSource<Data = unknown>(source: FileSource | ProvidedSource): SourceHandle<Data>;
  /** Declare `links` in `activateOn`. */
  addResolver(resolver: LinkResolver): Disposable;
  /** Shows an item to the user: through its kind's opener, else in the preview, else as source. */
  open(item: Item, location?: PageLocation): Promise<void>;
  /** For items that are not best seen as their file. The last opener of a kind wins. */
  addOpener<Data>(kind: string, open: (item: Item<Data>) => unknown): Disposable;
  /** The kinds of the plugins that are on. */
  kinds(): string[];
  /** Sorted by path within each source. */
  list<Data = unknown>(kind?: string): Promise<readonly Item<Data>[]>;
  /** Every item with this key or bare id: several mean that it is ambiguous, or that two files clash. */
  find<Data = unknown>(keyOrId: string): Promise<Item<Data>[]>;
  /** The items in one file, without waiting for the index. */
  at<Data = unknown>(path: string): Promise<readonly Item<Data>[]>;
  /** Follows a link, which may end in `#anchor`. Undefined if it is broken. */
  resolve(target: string, from?: string): Promise<ResolvedLink | undefined>;
  /** The links that lead to an item, or to a file by its path. It waits for the whole index. */
  linksTo(target: Item | string): Promise<IncomingLink[]>;
  /** What the parsers reported, and the files that could not be read. */
  problems(kind?: string): Promise<Problem[]>;
}

/** Follows what a person or an agent typed: an id in any form, a key or a path. Throws `not-found` or `ambiguous`. */
export async function requireTarget(catalog: Catalog, name: string): Promise<ResolvedLink> {
  const found = await catalog.resolve(name);
  if (found) return found;
  const keys = (await catalog.find(name)).map(({ key }) => key);
  if (keys.length > 0)
    throw new WorkbenchError('ambiguous', `"${name}" could mean ${keys.join(' or ')}. Give one of those.`);
  throw new WorkbenchError('not-found', `No item or file is called "${name}". Try the search command.`);
}

/** As {@link requireTarget}, where a plain file will not do. */
export async function requireItem(catalog: Catalog, name: string): Promise<Item> {
  const { item, path } = await requireTarget(catalog, name);
  if (item) return item;
  throw new WorkbenchError('not-found', `${path} is a plain file, and not a document, task or other item.`);
}
