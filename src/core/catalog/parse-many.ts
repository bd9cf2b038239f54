import { on } from 'node:events';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { messageOf, type Item, type ItemParser } from '../../api';
import type { Host } from '../host';
import { defaultExport, type ModuleRef } from '../plugins/plugin-package';
import type { CachedEntry } from './cached-entry';
import { ChunkReader, ChunkWriter, ENTRIES_PER_CHUNK } from './entry-chunk';
import { parseBatch } from './parse-batch';
import { parseText, type ParseJob } from './parse-file';

/** A worker takes over what would hold up the editor. Elsewhere it must pay for compiling the parsers again. */
const WORKER_THRESHOLD = {
  editor: { files: 300, bytes: 2 * 2 ** 20 },
  elsewhere: { files: 1500, bytes: 10 * 2 ** 20 },
};
export const MOST_WITHOUT_WORKERS = WORKER_THRESHOLD.elsewhere.files;
const MAX_WORKERS = 4;
/** Parsing makes short-lived garbage. With the default, each worker holds more and is no faster. */
const WORKER_LIMITS = { maxYoungGenerationSizeMb: 24 };
/** So that a worker need not wait while this thread is busy. Near the end it takes fewer, so that both finish together. */
const BATCHES_AHEAD = 2;

/** A parser that does not load costs its own files, and not every question to the catalog. */
function failingParser(error: unknown): ItemParser {
  return () => Promise.reject(new Error(`The parser of this file did not load. ${messageOf(error)}`));
}

/** Parses files without holding up the main thread: a few between turns of the event loop, many in workers. */
export class BatchParser {
  constructor(
    private readonly host: Host,
    private readonly module: ModuleRef,
    private readonly job: ParseJob,
    private readonly signal: AbortSignal,
  ) {}

  async one(path: string): Promise<CachedEntry | undefined> {
    const [chunk = ''] = await parseBatch(await this.parser(), this.job, [path], new ChunkWriter());
    return new ChunkReader().decode(Buffer.from(chunk))[0];
  }

  /** None for a text that does not parse. */
  async itemsIn(path: string, text: string): Promise<Item[]> {
    return parseText(await this.parser(), this.job, path, text).then(
      ({ items }) => items,
      () => [],
    );
  }

  /** Gives the entries as chunks, each writer's in their order. */
  async many(paths: readonly string[], bytes: number): Promise<Buffer[]> {
    const pending = [...paths];
    const chunks: Buffer[] = [];
    const isEditor = this.host.project.host === 'editor';
    const threshold = WORKER_THRESHOLD[isEditor ? 'editor' : 'elsewhere'];
    const isLarge = paths.length > threshold.files || bytes > threshold.bytes;
    const spareCores = Math.max(Number(isEditor), availableParallelism() - 1);
    const count =
      this.module.file && isLarge
        ? Math.min(spareCores, MAX_WORKERS, Math.ceil(paths.length / threshold.files))
        : 0;
    const workers = Array.from({ length: count }, () => this.drainInWorker(pending, chunks));
    await Promise.all([...workers, !isEditor && this.drain(pending, chunks)]);
    await this.drain(pending, chunks);
    return chunks;
  }

  private async drain(pending: string[], chunks: Buffer[]): Promise<void> {
    for (let writer; !this.signal.aborted && pending.length > 0;) {
      const paths = pending.splice(-ENTRIES_PER_CHUNK);
      for (const chunk of await parseBatch(
        await this.parser(),
        this.job,
        paths,
        (writer ??= new ChunkWriter()),
      ))
        chunks.push(Buffer.from(chunk));
    }
  }

  private parser(): Promise<ItemParser> {
    return this.module.load().then(defaultExport, failingParser) as Promise<ItemParser>;
  }

  /** Whatever a failing worker leaves undone stays in `pending`. */
  private async drainInWorker(pending: string[], chunks: Buffer[]): Promise<void> {
    const { Worker } = await import('node:worker_threads');
    const workerData = { job: this.job, parserFile: this.module.file };
    const worker = new Worker(join(this.host.project.installFolder, 'catalog-worker.cjs'), {
      workerData,
      resourceLimits: WORKER_LIMITS,
    });
    const replies = on(worker, 'message');
    const sent: string[][] = [];
    try {
      while (!this.signal.aborted) {
        while (pending.length > sent.length * ENTRIES_PER_CHUNK && sent.length < BATCHES_AHEAD) {
          sent.push(pending.splice(0, ENTRIES_PER_CHUNK));
          worker.postMessage(sent.at(-1));
        }
        if (sent.length === 0) break;
        const [reply] = (await replies.next()).value as [string[]];
        for (const chunk of reply) chunks.push(Buffer.from(chunk));
        sent.shift();
      }
    } catch (error) {
      pending.push(...sent.flat());
      this.host.log.warn(`Indexing continues without a worker: ${messageOf(error)}`);
    } finally {
      await worker.terminate();
    }
  }
}
