// Runs on the main thread and in workers.
import { giveWay, type ItemParser } from '../../api';
import { ChunkWriter } from './entry-chunk';
import { failedEntry, parseFile, type FileEntry, type ParseJob } from './parse-file';

/** Until it is encoded, an entry holds slices that keep the whole text of its file alive. */
const MAX_BYTES_PER_CHUNK = 2 ** 20;

function encodable(entry: FileEntry): FileEntry {
  try {
    new ChunkWriter().encode([entry]);
    return entry;
  } catch (error) {
    return failedEntry(entry.path, error);
  }
}

/** A parser's result that cannot be encoded costs its own file only. */
function encode(writer: ChunkWriter, entries: readonly FileEntry[]): string {
  try {
    return writer.encode(entries);
  } catch {
    return writer.encode(entries.map(encodable));
  }
}

/** Gives the files' entries as chunks. */
export async function parseBatch(
  parser: ItemParser,
  job: ParseJob,
  paths: readonly string[],
  writer: ChunkWriter,
): Promise<string[]> {
  const chunks: string[] = [];
  const entries: FileEntry[] = [];
  let bytes = 0;
  for (const path of paths) {
    const entry = await parseFile(parser, job, path);
    if (entry) entries.push(entry);
    bytes += entry?.stamp[0] ?? 0;
    if (bytes > MAX_BYTES_PER_CHUNK || path === paths.at(-1)) {
      chunks.push(encode(writer, entries.splice(0)));
      bytes = 0;
    }
    await giveWay();
  }
  return chunks;
}
