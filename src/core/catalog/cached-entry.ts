// Entries and items that are read out of a chunk of the cache as their properties are asked for.
import type { Fence, FileBlocks, Item, ItemLink, LinkFilter, Problem } from '../../api';
import type { LazyList } from './lazy-list';
import type { LinkTable, PackedLinks } from './link-table';
import type { FileEntry, Stamp } from './parse-file';

/** What most items have. Their other properties are kept as an object. */
export const LISTED = [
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
const NO_FILES = Object.freeze([]);

/** By item. `null` stands for what is absent, for no files, and for an id that is the path. */
export type Lists = { [Name in (typeof LISTED)[number]]: (Item[Name] | null)[] } & {
  rest: (Partial<Item> | null)[];
  /** How many of its links have a type. Mostly none, and then its links need not be parsed to find them. */
  typed: number[];
};

/** `digests` and `fences` go by entry, and the other lists by item. */
export interface Parts {
  table: LinkTable;
  stamps: readonly number[];
  lists: LazyList<Lists>;
  links: LazyList<PackedLinks>;
  data: LazyList;
  checklist: LazyList<Item['checklist']>;
  tags: LazyList<string[]>;
  digests: LazyList<[digest: string, topDigest: string] | null>;
  fences: LazyList<Fence[] | null>;
}

/** Own and enumerable, so that an item spreads and serialises as a plain one. */
const getter = (get: (this: CachedItem) => unknown): PropertyDescriptor => ({ enumerable: true, get });

class CachedItem {
  [property: string]: unknown;

  static readonly #getters = {
    links: getter(function () {
      return (this.#links ??= CachedItem.linksOf(this));
    }),
    data: getter(function () {
      return this.#parts.data.all()[this.#index];
    }),
    checklist: getter(function () {
      return this.#parts.checklist.all()[this.#index];
    }),
    tags: getter(function () {
      return this.#parts.tags.all()[this.#index];
    }),
  };

  static linksOf(item: CachedItem, filter?: LinkFilter): ItemLink[] {
    const { table, links, lists } = item.#parts;
    if (filter === 'typed' && lists.all()[0]?.typed[item.#index] === 0) return [];
    return table.unpack(links.all()[item.#index] ?? [], filter);
  }

  readonly #parts: Parts;
  readonly #index: number;
  #links: ItemLink[] | undefined;

  /** Property by property, since a loop over their names takes twice as long. */
  constructor(path: string, parts: Parts, index: number) {
    this.#parts = parts;
    this.#index = index;
    const lists = parts.lists.all()[0] as Lists;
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
    Object.defineProperty(this, 'links', CachedItem.#getters.links);
    Object.defineProperty(this, 'data', CachedItem.#getters.data);
    Object.defineProperty(this, 'checklist', CachedItem.#getters.checklist);
    Object.defineProperty(this, 'tags', CachedItem.#getters.tags);
    if (lists.rest[index]) Object.assign(this, lists.rest[index]);
  }
}

export function linksWhere(item: Item, filter: LinkFilter): readonly ItemLink[] {
  if (item instanceof CachedItem) return CachedItem.linksOf(item, filter);
  return item.links.filter(({ target, type }) => (filter === 'typed' ? type : filter(target)));
}

export class CachedEntry implements FileEntry {
  private built: Item[] | undefined;

  /** `index` is its place among the chunk's entries, and `first` that of its first item among their items. */
  constructor(
    readonly path: string,
    private readonly stampAt: number,
    readonly problems: Problem[] | undefined,
    private readonly parts: Parts,
    private readonly index: number,
    private readonly first: number,
    private readonly count: number,
  ) {}

  get stamp(): Stamp {
    const { stamps } = this.parts;
    const start = this.stampAt + 1;
    return stamps.slice(start, start + (stamps[this.stampAt] ?? 0));
  }

  get items(): Item[] {
    if (this.built) return this.built;
    const items = new Array<Item>(this.count);
    for (let n = 0; n < items.length; n++)
      items[n] = new CachedItem(this.path, this.parts, this.first + n) as unknown as Item;
    return (this.built = items);
  }

  get blocks(): FileBlocks | undefined {
    const { path, parts, index } = this;
    const digests = parts.digests.all()[index];
    if (!digests) return undefined;
    return {
      path,
      digest: digests[0],
      topDigest: digests[1],
      get fences() {
        return parts.fences.all()[index] ?? [];
      },
    };
  }

  /** The `data` of its items, without building them. */
  data(): unknown[] {
    return this.parts.data.all().slice(this.first, this.first + this.count);
  }
}
