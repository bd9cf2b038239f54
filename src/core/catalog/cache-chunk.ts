// A run of entries as three JSON texts. Links and data are most of the bytes, and many commands need neither, so
// each is parsed only when an item's property is first read.
import type { Item, ItemLink, Problem } from '../../api';
import type { FileEntry } from './parse-file';

type Head = Pick<Item, 'id' | 'kind' | 'title' | 'tags' | 'files' | 'line' | 'status' | 'text'>;
type Row = [path: string, stamp: string, heads: Head[], problems?: Problem[]];

export const PARTS_PER_CHUNK = 3;

class Column<T> {
  private values: T[] | undefined;

  constructor(private json: Buffer | undefined) {}

  at(index: number): T {
    this.values ??= JSON.parse(String(this.json)) as T[];
    this.json = undefined;
    return this.values[index] as T;
  }
}

interface Columns {
  links: Column<ItemLink[]>;
  data: Column<unknown>;
}

class CachedItem {
  /** Own and enumerable, so that the item still spreads and serialises as a plain one does. */
  static readonly #lazy: PropertyDescriptorMap = {
    links: {
      enumerable: true,
      get(this: CachedItem) {
        return this.#columns.links.at(this.#index);
      },
    },
    data: {
      enumerable: true,
      get(this: CachedItem) {
        return this.#columns.data.at(this.#index);
      },
    },
  };

  readonly #columns: Columns;
  readonly #index: number;

  constructor(head: Head, path: string, columns: Columns, index: number) {
    this.#columns = columns;
    this.#index = index;
    Object.defineProperties(
      Object.assign(this, head, { key: `${head.kind}:${head.id}`, path }),
      CachedItem.#lazy,
    );
  }
}

export function encodeChunk(entries: readonly FileEntry[]): string[] {
  const headOf = ({ id, kind, title, tags, files, line, status, text }: Item): Head => ({
    id,
    kind,
    title,
    tags,
    files,
    line,
    status,
    text,
  });
  const rows = entries.map(({ path, stamp, items, problems }): Row => [
    path,
    stamp,
    items.map(headOf),
    ...((problems ? [problems] : []) as []),
  ]);
  const items = entries.flatMap(entry => entry.items);
  return [rows, items.map(({ links }) => links), items.map(({ data }) => data)].map(part =>
    JSON.stringify(part),
  );
}

export function decodeChunk([rows, links, data]: readonly Buffer[]): FileEntry[] {
  const columns: Columns = { links: new Column(links), data: new Column(data) };
  let index = 0;
  return (JSON.parse(String(rows)) as Row[]).map(([path, stamp, heads, problems]) => ({
    path,
    stamp,
    problems,
    items: heads.map(head => new CachedItem(head, path, columns, index++) as unknown as Item),
  }));
}
