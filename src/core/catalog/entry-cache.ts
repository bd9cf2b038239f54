import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { mkdir, open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { crc32 } from 'node:zlib';
import { giveWay } from '../../api';
import { PARTS_PER_CHUNK, decodeChunk, encodeChunk } from './cache-chunk';
import type { FileEntry } from './parse-file';

const ENTRIES_PER_CHUNK = 200;
/** The file is written anew once it would hold this many times the entries that are in use. */
const MAX_BLOAT = 1.1;
const NEWLINE = 0x0a;
const CHECKSUM_LENGTH = 8;

/**
 * Parsed files between runs: a line with the version, then lines of a checksum and JSON. A later entry replaces an earlier one.
 * It is disposable, so reading stops at anything unexpected, and each entry is used only if its stamp still matches the file.
 */
export class EntryCache {
  /** What the file is known to hold. Undefined if it is missing or damaged. */
  private stored: { entries: WeakSet<FileEntry>; count: number } | undefined;

  constructor(
    private readonly file: string,
    private readonly version: string,
  ) {}

  async load(): Promise<Map<string, FileEntry>> {
    const entries = new Map<string, FileEntry>();
    try {
      const bytes = await readFile(this.file);
      let start = bytes.indexOf(NEWLINE) + 1;
      if (bytes.toString('utf8', 0, start) !== `${this.version}\n`) return entries;
      const parts: Buffer[] = [];
      let count = 0;
      for (let end; (end = bytes.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
        const part = bytes.subarray(start + CHECKSUM_LENGTH, end);
        const checksum = bytes.toString('latin1', start, start + CHECKSUM_LENGTH);
        if (checksum !== this.checksumOf(part, parts.length)) break;
        if (parts.push(part) < PARTS_PER_CHUNK) continue;
        const chunk = decodeChunk(parts.splice(0));
        for (const entry of chunk) entries.set(entry.path, entry);
        count += chunk.length;
        await giveWay();
      }
      if (start === bytes.length && parts.length === 0)
        this.stored = { entries: new WeakSet(entries.values()), count };
    } catch {
      entries.clear();
    }
    return entries;
  }

  async save(entries: readonly FileEntry[]): Promise<void> {
    if (!(await this.append(entries).catch(() => false))) await this.rewrite(entries);
  }

  /** Returns false if the file should be written anew instead. */
  private async append(entries: readonly FileEntry[]): Promise<boolean> {
    const { stored } = this;
    if (!stored) return false;
    const added = entries.filter(entry => entry.stamp !== '' && !stored.entries.has(entry));
    if (added.length > ENTRIES_PER_CHUNK || stored.count + added.length > entries.length * MAX_BLOAT)
      return false;
    if (added.length > 0)
      await writeFile(this.file, this.linesOf(added), { flag: constants.O_WRONLY | constants.O_APPEND });
    for (const entry of added) stored.entries.add(entry);
    stored.count += added.length;
    return true;
  }

  private async rewrite(entries: readonly FileEntry[]): Promise<void> {
    const staged = `${this.file}.${randomUUID()}.tmp`;
    await mkdir(dirname(this.file), { recursive: true, mode: 0o700 });
    const handle = await open(staged, 'wx');
    try {
      await handle.appendFile(`${this.version}\n`);
      for (let start = 0; start < entries.length; start += ENTRIES_PER_CHUNK)
        await handle.appendFile(this.linesOf(entries.slice(start, start + ENTRIES_PER_CHUNK)));
      await handle.close();
      await rename(staged, this.file);
      this.stored = { entries: new WeakSet(entries), count: entries.length };
    } finally {
      await handle.close();
      await rm(staged, { force: true });
    }
  }

  private linesOf(entries: readonly FileEntry[]): string {
    return encodeChunk(entries)
      .map((part, place) => `${this.checksumOf(part, place)}${part}\n`)
      .join('');
  }

  /** It covers the version and the place in the chunk, since another process may append to a file that is foreign or torn. */
  private checksumOf(part: string | Buffer, place: number): string {
    return crc32(part, crc32(`${this.version} ${place}`))
      .toString(16)
      .padStart(CHECKSUM_LENGTH, '0');
  }
}
