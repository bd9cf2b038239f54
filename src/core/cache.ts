import { mkdirSync, readFileSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { decodeText, giveWay, messageOf, replaceFile, type Cache, type CacheFile } from '../api';
import { digest } from './digest';
import type { Host } from './host';

const NEWLINE = 0x0a;
const CHECKSUM_LENGTH = 8;

/** As a {@link CacheFile}, for lines of text that the caller encodes. */
export interface CacheLines {
  read(): Promise<Buffer[]>;
  write(lines: Iterable<string | Buffer>): Promise<void>;
  append(lines: Iterable<string | Buffer>): Promise<void>;
}

/** At once, which takes a few milliseconds. Reading in the background goes in small steps, each a turn of the event loop. */
function bytesOf(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch {
    return Buffer.alloc(0);
  }
}

/** Each line starts with a checksum. That covers the version, since several builds may append to one file. */
export function cacheLines(file: string, version: string, { log }: Host): CacheLines {
  const seed = crc32(version);
  const checksumOf = (line: Buffer): string => crc32(line, seed).toString(16).padStart(CHECKSUM_LENGTH, '0');

  async function save(lines: Iterable<string | Buffer>, put: (bytes: Buffer) => unknown): Promise<void> {
    try {
      const parts: Buffer[] = [];
      for (const line of lines) {
        // The break comes first, so that it ends a line that a killed writer left torn.
        const bytes = typeof line === 'string' ? Buffer.from(line) : line;
        parts.push(Buffer.from(`\n${checksumOf(bytes)}`), bytes);
        await giveWay();
      }
      // A cache quotes the project's files, which other users may not be allowed to read.
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      await put(Buffer.concat(parts));
    } catch (error) {
      log.debug(`The cache was not saved: ${messageOf(error)}`);
    }
  }

  return {
    async read() {
      const bytes = bytesOf(file);
      const lines: Buffer[] = [];
      for (let start = 1, end; start < bytes.length; start = end + 1) {
        end = bytes.indexOf(NEWLINE, start);
        if (end === -1) end = bytes.length;
        const line = bytes.subarray(start + CHECKSUM_LENGTH, end);
        if (String(bytes.subarray(start, start + CHECKSUM_LENGTH)) === checksumOf(line)) lines.push(line);
        await giveWay();
      }
      return lines;
    },
    write: lines => save(lines, bytes => replaceFile(file, bytes)),
    append: lines => save(lines, bytes => appendFile(file, bytes)),
  };
}

function cacheFile<Record>(lines: CacheLines): CacheFile<Record> {
  function* encoded(records: Iterable<Record>): Iterable<string> {
    for (const record of records) yield JSON.stringify(record);
  }
  return {
    async read() {
      const records: Record[] = [];
      for (const line of await lines.read()) {
        records.push(JSON.parse(decodeText(line)) as Record);
        await giveWay();
      }
      return records;
    },
    write: records => lines.write(encoded(records)),
    append: records => lines.append(encoded(records)),
  };
}

/** The caches of one plugin, or of one part of the core. */
export function cacheOf(host: Host, owner: string): Cache {
  const { project } = host;
  const folder: Cache['folder'] = ({ shared } = {}) => {
    const home = (shared && project.repository()?.mainRoot) || project.root;
    return join(dirname(project.cacheFolder), digest(home), shared ? 'shared' : '', owner);
  };
  return {
    folder,
    file: (name, version, options) => cacheFile(cacheLines(join(folder(options), name), version, host)),
  };
}
