import { eachGivingWay, giveWay } from '../../api';
import type { CacheLines } from '../cache';
import type { CachedEntry } from './cached-entry';
import { ChunkReader, ChunkWriter, ENTRIES_PER_CHUNK } from './entry-chunk';

/** The file is written anew once it would hold this many times the entries that are in use. */
const MAX_BLOAT = 1.1;

function* chunksOf(entries: readonly CachedEntry[]): Iterable<string> {
  const writer = new ChunkWriter();
  for (let start = 0; start < entries.length; start += ENTRIES_PER_CHUNK)
    yield writer.encode(entries.slice(start, start + ENTRIES_PER_CHUNK));
}

async function entriesIn(chunks: readonly Buffer[]): Promise<CachedEntry[]> {
  const reader = new ChunkReader();
  const entries: CachedEntry[] = [];
  for (const chunk of chunks) {
    entries.push(...reader.decode(chunk));
    await giveWay();
  }
  return entries;
}

/** Parsed files between runs. A later entry replaces an earlier one, and each is used only while its stamp matches. */
export class EntryCache {
  /** What the file is known to hold. */
  private stored: readonly CachedEntry[] = [];
  private unsaved: { chunks: readonly Buffer[]; entries: readonly CachedEntry[] }[] = [];

  constructor(private readonly file: CacheLines) {}

  async load(): Promise<Map<string, CachedEntry>> {
    this.stored = await entriesIn(await this.file.read());
    const byPath = new Map<string, CachedEntry>();
    await eachGivingWay(this.stored, entry => byPath.set(entry.path, entry));
    return byPath;
  }

  /** Reads chunks that were just made, and keeps them to be saved as they are. */
  async add(chunks: readonly Buffer[]): Promise<CachedEntry[]> {
    const entries = await entriesIn(chunks);
    if (entries.some(({ stamp }) => stamp.length > 0)) this.unsaved.push({ chunks, entries });
    return entries;
  }

  async save(entries: readonly CachedEntry[]): Promise<void> {
    const { stored } = this;
    const unsaved = this.unsaved.splice(0);
    const known = new Set(stored.concat(...unsaved.map(batch => batch.entries)));
    const others = entries.filter(entry => entry.stamp.length > 0 && !known.has(entry));
    if (known.size + others.length > entries.length * MAX_BLOAT) {
      await this.file.write(chunksOf(entries));
      this.stored = entries;
      return;
    }
    const lines = [...unsaved.flatMap(({ chunks }) => chunks), ...chunksOf(others)];
    await (stored.length > 0 ? this.file.append(lines) : this.file.write(lines));
    this.stored = [...known, ...others];
  }
}
