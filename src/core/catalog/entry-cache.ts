import { giveWay } from '../../api';
import type { CacheLines } from '../cache';
import { LazyList, decodeChunk, encodeChunk } from './entry-chunk';
import type { FileEntry } from './parse-file';

const ENTRIES_PER_CHUNK = 64;
const MAX_APPENDED = 200;
/** The file is written anew once it would hold this many times the entries that are in use. */
const MAX_BLOAT = 1.1;

/** Starts the line that lists the links' targets. Only a file that is written whole gets one. */
const TABLE_MARK = '#';

function* chunksOf(entries: readonly FileEntry[], table?: Map<string, number>): Iterable<string> {
  for (let start = 0; start < entries.length; start += ENTRIES_PER_CHUNK)
    yield encodeChunk(entries.slice(start, start + ENTRIES_PER_CHUNK), table);
  if (table) yield TABLE_MARK + JSON.stringify([...table.keys()]);
}

/** Parsed files between runs. A later entry replaces an earlier one, and each is used only while its stamp matches. */
export class EntryCache {
  /** What the file is known to hold. */
  private stored: readonly FileEntry[] = [];

  constructor(private readonly file: CacheLines) {}

  async load(): Promise<Map<string, FileEntry>> {
    const entries: FileEntry[] = [];
    const byPath = new Map<string, FileEntry>();
    const lines = await this.file.read();
    const tableLine = lines.find(line => line[0] === TABLE_MARK.charCodeAt(0));
    const table = tableLine && new LazyList<string>(tableLine.subarray(1));
    for (const line of lines) {
      for (const entry of line === tableLine ? [] : decodeChunk(line, table)) {
        entries.push(entry);
        byPath.set(entry.path, entry);
      }
      await giveWay();
    }
    this.stored = entries;
    return byPath;
  }

  async save(entries: readonly FileEntry[]): Promise<void> {
    const stored = new Set(this.stored);
    const added = entries.filter(entry => entry.stamp.length > 0 && !stored.has(entry));
    const count = stored.size + added.length;
    if (stored.size > 0 && added.length <= MAX_APPENDED && count <= entries.length * MAX_BLOAT) {
      await this.file.append(chunksOf(added));
      this.stored = [...stored, ...added];
    } else {
      await this.file.write(chunksOf(entries, new Map()));
      this.stored = entries;
    }
  }
}
