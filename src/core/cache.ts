import { mkdirSync } from 'node:fs';
import { appendFile, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { decodeText, giveWay, messageOf, replaceFile, type Cache, type CacheFile } from '../api';
import { digest } from './digest';
import type { Host } from './host';

const NEWLINE = 0x0a;
const CHECKSUM_LENGTH = 8;

/** Each line is a checksum and a record. The checksum covers the version, since several builds may append to one file. */
function cacheFile<Record>(file: string, version: string, { log }: Host): CacheFile<Record> {
  const seed = crc32(version);
  const checksumOf = (json: string | Buffer): string =>
    crc32(json, seed).toString(16).padStart(CHECKSUM_LENGTH, '0');

  async function save(records: Iterable<Record>, put: (bytes: Buffer) => unknown): Promise<void> {
    try {
      const lines: Buffer[] = [];
      for (const record of records) {
        const json = JSON.stringify(record);
        // The break comes first, so that it ends a line that a killed writer left torn.
        lines.push(Buffer.from(`\n${checksumOf(json)}${json}`));
        await giveWay();
      }
      // A cache quotes the project's files, which other users may not be allowed to read.
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      await put(Buffer.concat(lines));
    } catch (error) {
      log.debug(`The cache was not saved: ${messageOf(error)}`);
    }
  }

  return {
    async read() {
      const bytes = await readFile(file).catch(() => Buffer.alloc(0));
      const records: Record[] = [];
      for (let start = 1, end; start < bytes.length; start = end + 1) {
        end = bytes.indexOf(NEWLINE, start);
        if (end === -1) end = bytes.length;
        const json = bytes.subarray(start + CHECKSUM_LENGTH, end);
        if (String(bytes.subarray(start, start + CHECKSUM_LENGTH)) === checksumOf(json))
          records.push(JSON.parse(decodeText(json)) as Record);
        await giveWay();
      }
      return records;
    },
    write: records => save(records, bytes => replaceFile(file, bytes)),
    append: records => save(records, bytes => appendFile(file, bytes)),
  };
}

/** The caches of one plugin, or of one part of the core. */
export function cacheOf(host: Host, owner: string): Cache {
  const { project } = host;
  const folder: Cache['folder'] = ({ shared } = {}) => {
    const home = (shared && project.repository()?.mainRoot) || project.root;
    return join(dirname(project.cacheFolder), digest(home), shared ? 'shared' : '', owner);
  };
  return { folder, file: (name, version, options) => cacheFile(join(folder(options), name), version, host) };
}
