// Entries as one line of text, in which they leave a parser's thread and are cached. Many commands need few of an item's
// properties, so the line has parts, each a JSON text that is parsed on first use. They hold a list for each property,
// which parses in half the time that objects take.
import { randomUUID } from 'node:crypto';
import { decodeText, type Item, type Problem } from '../../api';
import { CachedEntry, LISTED, type Parts } from './cached-entry';
import { LazyList } from './lazy-list';
import { LinkPacker, LinkTable } from './link-table';
import type { FileEntry } from './parse-file';

export const ENTRIES_PER_CHUNK = 64;
const NOT_REST: ReadonlySet<string> = new Set([
  ...LISTED,
  'links',
  'data',
  'checklist',
  'tags',
  'key',
  'path',
]);
/** JSON escapes a tab, so none is inside a part. */
const SEPARATOR = '\t';

/** The first part. Its lists go by entry. */
interface Head {
  writer: string;
  /** How many chunks that writer had made before. */
  number: number;
  paths: string[];
  /** All in a row, each after its length. */
  stamps: number[];
  counts: number[];
  problems: (Problem[] | null)[];
}

function restOf(item: Item): Partial<Item> | null {
  let rest: Record<string, unknown> | null = null;
  for (const name in item) {
    const value = NOT_REST.has(name) ? undefined : item[name as keyof Item];
    if (value !== undefined) (rest ??= {})[name] = value;
  }
  return rest;
}

/** The line of each box, and whether it is done. */
const packChecklist = (boxes: Item['checklist']): number[] | undefined =>
  boxes?.map(({ done, line }) => line * 2 + Number(done));

const unpackChecklist = (packed: readonly number[] | null): Item['checklist'] =>
  packed?.map(box => ({ done: box % 2 === 1, line: box >> 1 }));

/** The `body` of an item's data is most of its size and seldom asked for, so it has a part of its own. */
function splitBody(data: unknown): [rest: unknown, body?: string] {
  if (data?.constructor !== Object) return [data];
  const { body } = data as { body?: unknown };
  return typeof body === 'string' ? [{ ...data, body: undefined }, body] : [data];
}

const READ_BODY = Symbol();
const LAZY_BODY: PropertyDescriptor = {
  enumerable: true,
  configurable: true,
  get(this: { [READ_BODY](data: object): string }) {
    return this[READ_BODY](this);
  },
  set(value: unknown) {
    Object.defineProperty(this, 'body', { value, writable: true });
  },
};

function dataList(data: Buffer, hasBody: Buffer, bodies: Buffer): LazyList {
  const [flags, texts] = [new LazyList<number>(hasBody), new LazyList<string>(bodies)];
  const reader = { value: (rest: object) => texts.all()[list.all().indexOf(rest)] };
  const list: LazyList = new LazyList(data, (rest: object, index) =>
    flags.all()[index]
      ? Object.defineProperty(Object.defineProperty(rest, READ_BODY, reader), 'body', LAZY_BODY)
      : rest,
  );
  return list;
}

/** Its chunks share a table of link targets, so each can be read only after all those before it. */
export class ChunkWriter {
  private readonly id = randomUUID();
  private readonly links = new LinkPacker();
  private written = { chunks: 0, targets: 0 };

  /** Throws if JSON cannot hold what a parser gave. The writer can still be used. */
  encode(entries: readonly FileEntry[]): string {
    const items = entries.flatMap(entry => entry.items);
    const listOf = (name: keyof Item): unknown[] => items.map(item => item[name]);
    const head: Head = {
      writer: this.id,
      number: this.written.chunks,
      paths: entries.map(({ path }) => path),
      stamps: entries.flatMap(({ stamp }) => [stamp.length, ...stamp]),
      counts: entries.map(entry => entry.items.length),
      problems: entries.map(({ problems }) => problems ?? null),
    };
    const lists = {
      ...Object.fromEntries(LISTED.map(name => [name, listOf(name)])),
      id: items.map(({ id, path }) => (id === path ? null : id)),
      files: items.map(item => (item.files.length > 0 ? item.files : null)),
      rest: items.map(restOf),
      typed: items.map(item => item.links.reduce((count, { type }) => count + Number(Boolean(type)), 0)),
    };
    const data = items.map(item => splitBody(item.data));
    const links = items.map(item => this.links.pack(item.links));
    const parts = [
      head,
      this.links.targets.slice(this.written.targets),
      [lists],
      links,
      items.map(item => packChecklist(item.checklist)),
      listOf('tags'),
      entries.map(({ blocks }) => blocks && [blocks.digest, blocks.topDigest]),
      entries.map(({ blocks }) => blocks?.fences),
      data.map(([rest]) => rest),
      data.map(([, body]) => Number(body !== undefined)),
      data.map(([, body]) => body),
    ].map(part => JSON.stringify(part));
    this.written = { chunks: head.number + 1, targets: this.links.targets.length };
    return parts.join(SEPARATOR);
  }
}

export class ChunkReader {
  private readonly tables = new Map<string, LinkTable>();

  /** None if an earlier chunk of its writer is lost. */
  decode(line: Buffer): CachedEntry[] {
    let start = 0;
    const next = (): Buffer => {
      const end = line.indexOf(SEPARATOR.charCodeAt(0), start);
      const part = line.subarray(start, end === -1 ? undefined : end);
      start = end + 1;
      return part;
    };
    const { writer, number, paths, stamps, counts, problems } = JSON.parse(decodeText(next())) as Head;
    const table = this.tables.get(writer) ?? new LinkTable();
    if (table.parts.length !== number) return [];
    this.tables.set(writer, table);
    table.parts.push(new LazyList(next()));
    const parts: Parts = {
      table,
      stamps,
      lists: new LazyList(next()),
      links: new LazyList(next()),
      checklist: new LazyList(next(), unpackChecklist),
      tags: new LazyList(next()),
      digests: new LazyList(next()),
      fences: new LazyList(next()),
      data: dataList(next(), next(), next()),
    };
    let [first, stampAt] = [0, 0];
    return paths.map((path, at) => {
      const count = counts[at] ?? 0;
      const entry = new CachedEntry(path, stampAt, problems[at] ?? undefined, parts, at, first, count);
      first += count;
      stampAt += (stamps[stampAt] ?? 0) + 1;
      return entry;
    });
  }
}
