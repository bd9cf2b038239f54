import { randomUUID } from 'node:crypto';
import { mkdir, open, readFile, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { crc32 } from 'node:zlib';
import { giveWay } from '../../api';
import { PARTS_PER_CHUNK, decodeChunk, encodeChunk } from './cache-chunk';
import type { FileEntry } from './parse-file';

const ENTRIES_PER_CHUNK = 250;
const NEWLINE = 0x0a;
const CHECKSUM_LENGTH = 8;

function checksumOf(part: string | Buffer): string {
  return crc32(part).toString(16).padStart(CHECKSUM_LENGTH, '0');
}

/**
 * Parsed files between runs: a line with the version, then lines of a checksum and JSON. It is disposable, so anything unexpected
 * reads as empty, and each entry is used only if its stamp still matches the file.
 */
export class EntryCache {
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
      for (let end; (end = bytes.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
        const part = bytes.subarray(start + CHECKSUM_LENGTH, end);
        if (bytes.toString('latin1', start, start + CHECKSUM_LENGTH) !== checksumOf(part)) break;
        if (parts.push(part) < PARTS_PER_CHUNK) continue;
        for (const entry of decodeChunk(parts.splice(0))) entries.set(entry.path, entry);
        await giveWay();
      }
    } catch {
      entries.clear();
    }
    return entries;
  }

  async save(entries: readonly FileEntry[]): Promise<void> {
    const staged = `${this.file}.${randomUUID()}.tmp`;
    await mkdir(dirname(this.file), { recursive: true, mode: 0o700 });
    const handle = await open(staged, 'wx');
    try {
      await handle.appendFile(`${this.version}\n`);
      for (let start = 0; start < entries.length; start += ENTRIES_PER_CHUNK) {
        const parts = encodeChunk(entries.slice(start, start + ENTRIES_PER_CHUNK));
        await handle.appendFile(parts.map(part => `${checksumOf(part)}${part}\n`).join(''));
      }
      await handle.close();
      await rename(staged, this.file);
    } finally {
      await handle.close();
      await rm(staged, { force: true });
    }
  }
}
