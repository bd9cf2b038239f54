import type { CacheFile } from '../../api';
import type { FileEntry } from './parse-file';

const ENTRIES_PER_RECORD = 200;
/** The file is written anew once it would hold this many times the entries that are in use. */
const MAX_BLOAT = 1.1;

/** Parsed files between runs. A later entry replaces an earlier one, and each is used only while its stamp matches. */
export class EntryCache {
  /** What the file is known to hold. */
  private stored = { entries: new WeakSet<FileEntry>(), count: 0 };

  constructor(private readonly file: CacheFile<FileEntry[]>) {}

  async load(): Promise<Map<string, FileEntry>> {
    const entries = (await this.file.read()).flat();
    this.stored = { entries: new WeakSet(entries), count: entries.length };
    return new Map(entries.map(entry => [entry.path, entry]));
  }

  async save(entries: readonly FileEntry[]): Promise<void> {
    const { stored } = this;
    const added = entries.filter(entry => entry.stamp !== '' && !stored.entries.has(entry));
    const count = stored.count + added.length;
    if (stored.count > 0 && added.length <= ENTRIES_PER_RECORD && count <= entries.length * MAX_BLOAT) {
      if (added.length > 0) await this.file.append([added]);
      for (const entry of added) stored.entries.add(entry);
      stored.count = count;
      return;
    }
    const records: FileEntry[][] = [];
    for (let start = 0; start < entries.length; start += ENTRIES_PER_RECORD)
      records.push(entries.slice(start, start + ENTRIES_PER_RECORD));
    await this.file.write(records);
    this.stored = { entries: new WeakSet(entries), count: entries.length };
  }
}
