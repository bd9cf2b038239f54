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

interface Quantized<Values> {
  values: Values;
  /** What each value is multiplied by. */
  scale: number;
}

export interface Vector extends Quantized<Int8Array> {
  /** Of the passage's text, so that an edit elsewhere in its item costs nothing. */
  hash: number;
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

  /** In integers and four at a step, which takes half the time of a plain loop over floats. */
  cosine(row: number, query: Quantized<Int16Array>): number {
    const { values, width } = this;
    const other = query.values;
    let sum = 0;
    let at = 0;
    let cell = row * width;
    for (; at + 4 <= width; at += 4, cell += 4)
      sum =
        (sum +
          Math.imul(values[cell] as number, other[at] as number) +
          Math.imul(values[cell + 1] as number, other[at + 1] as number) +
          Math.imul(values[cell + 2] as number, other[at + 2] as number) +
          Math.imul(values[cell + 3] as number, other[at + 3] as number)) |
        0;
    for (; at < width; at++, cell++) sum += (values[cell] as number) * (other[at] as number);
    return sum * query.scale * (this.facts[row * FACTS + 1] ?? 0);
  }
}

export function hashOf(text: string): number {
  return createHash('sha256').update(text).digest().readUIntLE(0, 6);
}

function rounded(vector: Float32Array, largest: number): Quantized<Float32Array> {
  const scale = Math.max(...vector.map(Math.abs)) / largest || 1;
  return { values: vector.map(value => Math.round(value / scale)), scale };
}

export function quantized(vector: Float32Array): Quantized<Int8Array> {
  const { values, scale } = rounded(vector, 127);
  return { values: Int8Array.from(values), scale };
}

/** Finer than a passage, and coarse enough that a sum over 4,096 dimensions fits 32 bits. */
export function quantizedQuery(vector: Float32Array): Quantized<Int16Array> {
  const { values, scale } = rounded(vector, 4095);
  return { values: Int16Array.from(values), scale };
}

export class VectorStore {
  private readonly shelf: Shelf<VectorFile>;
  private byRevision = new Map<string, { file: VectorFile; entry: Entry }>();
  private readonly linked = new Set<VectorFile>();
  private filesAfterCompacting = 0;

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
    if (this.shelf.files.size <= this.filesAfterCompacting + MAX_MINOR_FILES) return;
    this.shelf.sweep();
    const present = new Set(items.map(revisionOf));
    const isKept = (entry: Entry): boolean =>
      this.byRevision.get(entry.revision)?.entry === entry &&
      (present.has(entry.revision) || entry.time > Date.now() - KEPT_MS);
    const minor = [...this.shelf.files.values()].filter(
      ({ entries }) => entries.filter(isKept).length < Math.max(MIN_MAJOR_ITEMS, entries.length / 2),
    );
    this.filesAfterCompacting = this.shelf.files.size - minor.length;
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
    if ([...this.linked].some(file => this.shelf.files.get(file.path) !== file)) {
      this.byRevision = new Map();
      this.linked.clear();
    }
    for (const file of this.shelf.files.values()) {
      if (this.linked.has(file)) continue;
      this.linked.add(file);
      for (const entry of file.entries)
        if (!this.byRevision.get(entry.revision)?.entry.isWhole)
          this.byRevision.set(entry.revision, { file, entry });
    }
  }
}
