// The vectors of items' passages, by revision, at one byte a dimension.
import { createHash } from 'node:crypto';
import { closeSync, openSync } from 'node:fs';
import { decodeText, type Item } from '../../../src/api';
import { revisionOf } from '../item-text';
import { pack, unpack } from '../packed-file';
import { Shelf } from '../shelf';

/** Files that are small or mostly outdated are merged, when there are more than this. */
const MAX_MINOR_FILES = 16;
const MIN_MAJOR_ITEMS = 500;
/** A revision that this worktree lacks is kept this long, for other worktrees and branches. */
const KEPT_MS = 7 * 24 * 3600_000;

export interface Vector {
  /** Of the passage's text, so that an edit elsewhere in its item costs nothing. */
  hash: number;
  values: Int8Array;
  /** What each value is multiplied by. */
  scale: number;
  /** Where its section starts. */
  offset: number;
}

export interface Embedded {
  revision: string;
  /** False while only the title and summary are embedded. */
  isWhole: boolean;
  time: number;
  vectors: Vector[];
}

/** An item in a file: its passages are the rows from `first` up to `end`. */
interface Entry extends Omit<Embedded, 'vectors'> {
  first: number;
  end: number;
}

/** Each row has a hash, a scale and an offset. */
const FACTS = 3;

class VectorFile {
  readonly entries: Entry[];
  private readonly facts: Float64Array;
  private readonly values: Int8Array;
  private readonly width: number;

  constructor(readonly path: string) {
    const descriptor = openSync(path, 'r');
    try {
      const [entries, facts, values] = unpack(descriptor, path).arrays as [Buffer, Buffer, Buffer];
      this.entries = JSON.parse(decodeText(entries)) as Entry[];
      this.facts = new Float64Array(new Uint8Array(facts).buffer);
      this.values = new Int8Array(values.buffer, values.byteOffset, values.length);
      this.width = values.length / (this.facts.length / FACTS);
    } finally {
      closeSync(descriptor);
    }
  }

  static encode(items: readonly Embedded[]): Buffer {
    let rows = 0;
    const entries = items.map(({ vectors, ...rest }): Entry => ({
      ...rest,
      first: rows,
      end: (rows += vectors.length),
    }));
    const vectors = items.flatMap(item => item.vectors);
    const facts = Float64Array.from(vectors.flatMap(({ hash, scale, offset }) => [hash, scale, offset]));
    const values = Buffer.concat(
      vectors.map(({ values }) => Buffer.from(values.buffer, values.byteOffset, values.length)),
    );
    return pack([JSON.stringify(entries), facts, values]);
  }

  close(): void {}

  hashAt(row: number): number {
    return this.facts[row * FACTS] ?? 0;
  }

  vectorAt(row: number): Vector {
    const [hash = 0, scale = 0, offset = 0] = this.facts.subarray(row * FACTS);
    return { hash, scale, offset, values: this.values.subarray(row * this.width, (row + 1) * this.width) };
  }

  offsetAt(row: number): number {
    return this.facts[row * FACTS + 2] ?? 0;
  }

  cosine(row: number, query: Float32Array): number {
    const { values, width } = this;
    let sum = 0;
    for (let at = 0, cell = row * width; at < width; at++, cell++)
      sum += (values[cell] as number) * (query[at] as number);
    return sum * (this.facts[row * FACTS + 1] ?? 0);
  }
}

export function hashOf(text: string): number {
  return createHash('sha256').update(text).digest().readUIntLE(0, 6);
}

export function quantized(vector: Float32Array): Pick<Vector, 'values' | 'scale'> {
  const scale = Math.max(...vector.map(Math.abs)) / 127 || 1;
  return { values: Int8Array.from(vector, value => Math.round(value / scale)), scale };
}

export class VectorStore {
  private readonly shelf: Shelf<VectorFile>;
  private byRevision = new Map<string, { file: VectorFile; entry: Entry }>();

  constructor(folder: string) {
    this.shelf = new Shelf(folder, path => new VectorFile(path));
  }

  refresh(): void {
    if (this.shelf.refresh()) this.link();
  }

  find(item: Item): { file: VectorFile; entry: Entry } | undefined {
    return this.byRevision.get(revisionOf(item));
  }

  /** The stored vectors of these passages, from whichever item had them. */
  known(hashes: ReadonlySet<number>): Map<number, Vector> {
    const found = new Map<number, Vector>();
    for (const file of this.shelf.files.values()) {
      for (let row = 0, end = file.entries.at(-1)?.end ?? 0; row < end; row++)
        if (hashes.has(file.hashAt(row))) found.set(file.hashAt(row), file.vectorAt(row));
    }
    return found;
  }

  add(items: readonly Embedded[]): void {
    if (items.length > 0) this.shelf.add(VectorFile.encode(items));
    this.refresh();
  }

  /** `items` must be the whole catalog. */
  compact(items: readonly Item[]): void {
    if (this.shelf.files.size <= MAX_MINOR_FILES) return;
    this.shelf.sweep();
    const present = new Set(items.map(revisionOf));
    const isKept = (entry: Entry): boolean =>
      this.byRevision.get(entry.revision)?.entry === entry &&
      (present.has(entry.revision) || entry.time > Date.now() - KEPT_MS);
    const minor = [...this.shelf.files.values()].filter(
      ({ entries }) => entries.filter(isKept).length < Math.max(MIN_MAJOR_ITEMS, entries.length / 2),
    );
    if (minor.length <= MAX_MINOR_FILES) return;
    const kept = minor.flatMap(file =>
      file.entries.filter(isKept).map(({ first, end, ...rest }) => ({
        ...rest,
        vectors: Array.from({ length: end - first }, (_, at) => file.vectorAt(first + at)),
      })),
    );
    const merged = kept.length > 0 && this.shelf.add(VectorFile.encode(kept));
    for (const { path } of minor) if (path !== merged) this.shelf.remove(path);
    this.shelf.refresh();
    this.link();
  }

  private link(): void {
    this.byRevision = new Map();
    for (const file of this.shelf.files.values()) {
      for (const entry of file.entries)
        if (!this.byRevision.get(entry.revision)?.entry.isWhole)
          this.byRevision.set(entry.revision, { file, entry });
    }
  }
}
