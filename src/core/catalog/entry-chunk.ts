// Entries as one line of the cache. Many commands need few of an item's properties, so the line has parts, each a JSON
// text that is parsed on first use. They hold a list for each property, which parses in half the time that objects take.
import { decodeText, type FileBlocks, type Item, type Problem } from '../../api';
import type { FileEntry, Stamp } from './parse-file';
import { packChecklist, packLinks, unpackChecklist, unpackLinks, type PackedLinks } from './packed-lists';

const LAZY = ['links', 'data', 'checklist', 'tags'] as const;
/** What most items have. Their other properties are kept as an object. */
const LISTED = [
  'id',
  'kind',
  'title',
  'status',
  'files',
  'line',
  'role',
  'phase',
  'type',
  'name',
  'updated',
  'revision',
] as const;
const NOT_REST: ReadonlySet<string> = new Set([...LAZY, ...LISTED, 'key', 'path']);
/** JSON escapes a tab, so none is inside a part. */
const SEPARATOR = '\t';
const NO_FILES = Object.freeze([]);

/** By item. `null` stands for what is absent, for no files, and for an id that is the path. */
type Lists = { [Name in (typeof LISTED)[number]]: (Item[Name] | null)[] } & {
  rest: (Partial<Item> | null)[];
};
/** By entry. */
type Files = {
  paths: string[];
  stamps: Stamp[];
  counts: number[];
  problems: (Problem[] | null)[];
  /** Its links name their targets by their places in the cache's table. */
  usesTable: boolean;
};

export class LazyList<Value = unknown> {
  private values: Value[] | undefined;

  constructor(
    private readonly json: Buffer,
    private readonly unpack?: (packed: never) => Value,
  ) {}

  all(): Value[] {
    if (this.values) return this.values;
    const stored = JSON.parse(decodeText(this.json)) as never[];
    return (this.values = this.unpack ? stored.map(this.unpack) : stored);
  }
}

class CachedItem {
  [property: string]: unknown;

  /** Own and enumerable, so that the item spreads and serialises as one that was just parsed. */
  static readonly #getters = LAZY.map((name, list): PropertyDescriptor => {
    const absent = name === 'data' ? null : undefined;
    return {
      enumerable: true,
      get(this: CachedItem) {
        return this.#lazy[list]?.all()[this.#index] ?? absent;
      },
    };
  });

  readonly #lazy: LazyList[];
  readonly #index: number;

  /** Property by property, since a loop over their names takes twice as long. */
  constructor(path: string, lists: Lists, lazy: LazyList[], index: number) {
    this.#lazy = lazy;
    this.#index = index;
    const id = lists.id[index] ?? path;
    this.key = `${lists.kind[index]}:${id}`;
    this.id = id;
    this.kind = lists.kind[index];
    this.title = lists.title[index];
    this.status = lists.status[index] ?? undefined;
    this.files = lists.files[index] ?? NO_FILES;
    this.path = path;
    this.line = lists.line[index];
    this.role = lists.role[index] ?? undefined;
    this.phase = lists.phase[index] ?? undefined;
    this.type = lists.type[index] ?? undefined;
    this.name = lists.name[index] ?? undefined;
    this.updated = lists.updated[index] ?? undefined;
    this.revision = lists.revision[index];
    for (let list = 0; list < LAZY.length; list++)
      Object.defineProperty(this, LAZY[list] ?? '', CachedItem.#getters[list] ?? {});
    if (lists.rest[index]) Object.assign(this, lists.rest[index]);
  }
}

/** The parts of a line after the first, which is its {@link Files}. */
interface Parts {
  lists: LazyList<Lists>;
  /** In the order of {@link LAZY}. */
  lazy: LazyList[];
  blocks: LazyList<FileBlocks | null>;
}

export class CachedEntry implements FileEntry {
  private built: Item[] | undefined;

  /** `index` is its place among the chunk's entries, and `first` that of its first item among their items. */
  constructor(
    readonly path: string,
    readonly stamp: Stamp,
    readonly problems: Problem[] | undefined,
    private readonly parts: Parts,
    private readonly index: number,
    private readonly first: number,
    private readonly count: number,
  ) {}

  get items(): Item[] {
    if (this.built) return this.built;
    const { lists, lazy } = this.parts;
    const items = new Array<Item>(this.count);
    for (let n = 0; n < items.length; n++)
      items[n] = new CachedItem(this.path, lists.all()[0] as Lists, lazy, this.first + n) as unknown as Item;
    return (this.built = items);
  }

  get blocks(): FileBlocks | undefined {
    return this.parts.blocks.all()[this.index] ?? undefined;
  }

  /** The `data` of its items, without building them. */
  data(): unknown[] {
    return this.parts.lazy[LAZY.indexOf('data')]?.all().slice(this.first, this.first + this.count) ?? [];
  }
}

function restOf(item: Item): Partial<Item> | null {
  const names = Object.keys(item).filter(name => !NOT_REST.has(name)) as (keyof Item)[];
  return names.length > 0 ? Object.fromEntries(names.map(name => [name, item[name]])) : null;
}

/** `table` collects the links' targets, which many chunks share. */
export function encodeChunk(entries: readonly FileEntry[], table?: Map<string, number>): string {
  const items = entries.flatMap(entry => entry.items);
  const listOf = (name: keyof Item): unknown[] => items.map(item => item[name]);
  const files: Files = {
    paths: entries.map(({ path }) => path),
    stamps: entries.map(({ stamp }) => stamp),
    counts: entries.map(entry => entry.items.length),
    problems: entries.map(({ problems }) => problems ?? null),
    usesTable: table !== undefined,
  };
  const lists = {
    ...Object.fromEntries(LISTED.map(name => [name, listOf(name)])),
    id: items.map(({ id, path }) => (id === path ? null : id)),
    files: items.map(item => (item.files.length > 0 ? item.files : null)),
    rest: items.map(restOf),
  };
  const links = items.map(item => packLinks(item.links, table));
  const checklists = items.map(item => packChecklist(item.checklist));
  return [
    files,
    [lists],
    links,
    listOf('data'),
    checklists,
    listOf('tags'),
    entries.map(({ blocks }) => blocks),
  ]
    .map(part => JSON.stringify(part))
    .join(SEPARATOR);
}

/** None if it needs the table, and that is lost. */
export function decodeChunk(line: Buffer, table: LazyList<string> | undefined): FileEntry[] {
  let start = 0;
  const next = (): Buffer => {
    const end = line.indexOf(SEPARATOR, start);
    const part = line.subarray(start, end === -1 ? undefined : end);
    start = end + 1;
    return part;
  };
  const { paths, stamps, counts, problems, usesTable } = JSON.parse(decodeText(next())) as Files;
  if (usesTable && !table) return [];
  const parts: Parts = {
    lists: new LazyList(next()),
    lazy: [
      new LazyList(next(), (packed: PackedLinks) => unpackLinks(packed, table?.all() ?? [])),
      new LazyList(next()),
      new LazyList(next(), unpackChecklist),
      new LazyList(next()),
    ],
    blocks: new LazyList(next()),
  };
  let first = 0;
  return paths.map((path, at) => {
    const count = counts[at] ?? 0;
    first += count;
    return new CachedEntry(
      path,
      stamps[at] ?? [],
      problems[at] ?? undefined,
      parts,
      at,
      first - count,
      count,
    );
  });
}
