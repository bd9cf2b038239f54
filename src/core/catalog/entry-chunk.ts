// Entries as one line of the cache, with a list for each property, which parses in half the time that objects take.
// Links, data, checklists and tags are most of the bytes, and many commands need none of them, so each of those lists is a
// JSON text of its own, parsed when an item's property is first read.
import { decodeText, type Item, type Problem } from '../../api';
import type { FileEntry, Stamp } from './parse-file';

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

/** By item. JSON has `null` for what is absent. */
type Lists = { [Name in (typeof LISTED)[number]]: (Item[Name] | null)[] } & {
  rest: (Partial<Item> | null)[];
};
/** By entry. */
type Files = { paths: string[]; stamps: Stamp[]; counts: number[]; problems: (Problem[] | null)[] };

class LazyList {
  private values: unknown[] | undefined;

  constructor(private readonly json: Buffer) {}

  at(index: number): unknown {
    return (this.values ??= JSON.parse(decodeText(this.json)) as unknown[])[index];
  }
}

class CachedItem {
  /** Own and enumerable, so that the item spreads and serialises as one that was just parsed. */
  static readonly #getters = LAZY.map((name, list): PropertyDescriptor => {
    const absent = name === 'data' ? null : undefined;
    return {
      enumerable: true,
      get(this: CachedItem) {
        return this.#lazy[list]?.at(this.#index) ?? absent;
      },
    };
  });

  readonly #lazy: LazyList[];
  readonly #index: number;

  /** Property by property, since a loop over their names takes twice as long. */
  constructor(path: string, lists: Lists, lazy: LazyList[], index: number) {
    this.#lazy = lazy;
    this.#index = index;
    const item = this as Partial<Record<keyof Item, unknown>>;
    item.key = `${lists.kind[index]}:${lists.id[index]}`;
    item.id = lists.id[index];
    item.kind = lists.kind[index];
    item.title = lists.title[index];
    item.status = lists.status[index] ?? undefined;
    item.files = lists.files[index];
    item.path = path;
    item.line = lists.line[index];
    item.role = lists.role[index] ?? undefined;
    item.phase = lists.phase[index] ?? undefined;
    item.type = lists.type[index] ?? undefined;
    item.name = lists.name[index] ?? undefined;
    item.updated = lists.updated[index] ?? undefined;
    item.revision = lists.revision[index];
    for (let list = 0; list < LAZY.length; list++)
      Object.defineProperty(this, LAZY[list] ?? '', CachedItem.#getters[list] ?? {});
    if (lists.rest[index]) Object.assign(this, lists.rest[index]);
  }
}

function restOf(item: Item): Partial<Item> | null {
  const names = Object.keys(item).filter(name => !NOT_REST.has(name)) as (keyof Item)[];
  return names.length > 0 ? Object.fromEntries(names.map(name => [name, item[name]])) : null;
}

export function encodeChunk(entries: readonly FileEntry[]): string {
  const items = entries.flatMap(entry => entry.items);
  const listOf = (name: keyof Item): unknown[] => items.map(item => item[name]);
  const files: Files = {
    paths: entries.map(({ path }) => path),
    stamps: entries.map(({ stamp }) => stamp),
    counts: entries.map(entry => entry.items.length),
    problems: entries.map(({ problems }) => problems ?? null),
  };
  const lists = { ...Object.fromEntries(LISTED.map(name => [name, listOf(name)])), rest: items.map(restOf) };
  return [[files, lists], ...LAZY.map(listOf)].map(part => JSON.stringify(part)).join(SEPARATOR);
}

export function decodeChunk(line: Buffer): FileEntry[] {
  const lazy: LazyList[] = [];
  let end = line.indexOf(SEPARATOR);
  const [files, lists] = JSON.parse(decodeText(line.subarray(0, end))) as [Files, Lists];
  while (end !== -1) {
    const start = end + 1;
    end = line.indexOf(SEPARATOR, start);
    lazy.push(new LazyList(line.subarray(start, end === -1 ? undefined : end)));
  }
  let index = 0;
  return files.paths.map((path, at) => {
    const items = new Array<Item>(files.counts[at] ?? 0);
    for (let n = 0; n < items.length; n++)
      items[n] = new CachedItem(path, lists, lazy, index++) as unknown as Item;
    return { path, stamp: files.stamps[at] ?? [], problems: files.problems[at] ?? undefined, items };
  });
}
