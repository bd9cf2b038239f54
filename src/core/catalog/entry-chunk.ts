// Entries as one line of the cache. Links, data and checklists are most of the bytes, and many commands need none of
// them, so each is a JSON text of its own, parsed when an item's property is first read.
import { decodeText, type Item, type Problem } from '../../api';
import type { FileEntry, Stamp } from './parse-file';

const LAZY = ['links', 'data', 'checklist'] as const;
/** JSON escapes a tab, so none is inside a part. */
const SEPARATOR = '\t';

type Head = Omit<Item, (typeof LAZY)[number] | 'key' | 'path'>;
type Row = [path: string, stamp: Stamp, heads: Head[], problems?: Problem[] | null];

class Column {
  private values: unknown[] | undefined;

  constructor(private readonly json: Buffer) {}

  at(index: number): unknown {
    return (this.values ??= JSON.parse(decodeText(this.json)) as unknown[])[index];
  }
}

/** A base class that returns its argument lets a subclass give private fields to a plain object. */
class Plain {
  constructor(head: Head) {
    return head;
  }
}

class LazyItem extends Plain {
  /** Own and enumerable, so that the item spreads and serialises as one that was just parsed. */
  static readonly #getters = LAZY.map((name, column): PropertyDescriptor => {
    const absent = name === 'data' ? null : undefined;
    return {
      enumerable: true,
      get(this: LazyItem) {
        return this.#columns[column]?.at(this.#index) ?? absent;
      },
    };
  });

  readonly #columns: Column[];
  readonly #index: number;
  readonly key: string;

  constructor(
    head: Head,
    readonly path: string,
    columns: Column[],
    index: number,
  ) {
    super(head);
    this.key = `${head.kind}:${head.id}`;
    this.#columns = columns;
    this.#index = index;
    LAZY.forEach((name, column) => Object.defineProperty(this, name, LazyItem.#getters[column] ?? {}));
  }
}

export function encodeChunk(entries: readonly FileEntry[]): string {
  const headOf = ({ links: _l, data: _d, checklist: _c, key: _k, path: _p, ...head }: Item): Head => head;
  const rows = entries.map(({ path, stamp, items, problems }): Row => [
    path,
    stamp,
    items.map(headOf),
    problems,
  ]);
  const items = entries.flatMap(entry => entry.items);
  return [rows, ...LAZY.map(name => items.map(item => item[name]))]
    .map(part => JSON.stringify(part))
    .join(SEPARATOR);
}

export function decodeChunk(line: Buffer): FileEntry[] {
  const parts: Column[] = [];
  let end = line.indexOf(SEPARATOR);
  const rows = JSON.parse(decodeText(line.subarray(0, end))) as Row[];
  while (end !== -1) {
    const start = end + 1;
    end = line.indexOf(SEPARATOR, start);
    parts.push(new Column(line.subarray(start, end === -1 ? undefined : end)));
  }
  let index = 0;
  return rows.map(([path, stamp, heads, problems]) => ({
    path,
    stamp,
    problems: problems ?? undefined,
    items: heads.map(head => new LazyItem(head, path, parts, index++) as unknown as Item),
  }));
}
