import { join } from 'node:path';
import type { Worker } from 'node:worker_threads';
import { WorkbenchError, messageOf } from '../../../src/api';

/** The model holds a few hundred MiB, and loads again in about a second. */
const IDLE_MS = 5 * 60_000;

/** The model's two files. */
export interface WorkerSetup {
  weights: string;
  tokenizer: string;
}

export type Reply = { vector: Float32Array } | { fault: string };

/** Turns text into a vector of length 1, in a worker that starts on demand. */
export class Embedder {
  private worker: Promise<Worker> | undefined;
  /** In the order of the requests, which is that of the replies. */
  private readonly waiting: ((reply: Reply) => void)[] = [];
  private readonly closed = new AbortController();
  private idle: NodeJS.Timeout | undefined;

  constructor(
    private readonly installFolder: string,
    private readonly setup: WorkerSetup,
  ) {}

  async embed(text: string): Promise<Float32Array> {
    clearTimeout(this.idle);
    this.closed.signal.throwIfAborted();
    const worker = await (this.worker ??= this.start());
    this.closed.signal.throwIfAborted();
    worker.ref();
    const reply = await new Promise<Reply>(resolve => {
      this.waiting.push(resolve);
      worker.postMessage(text);
    });
    if (this.waiting.length === 0) {
      worker.unref();
      clearTimeout(this.idle);
      this.idle = setTimeout(() => void this.stop(), IDLE_MS).unref();
    }
    this.closed.signal.throwIfAborted();
    if ('fault' in reply) throw new WorkbenchError('no-model', `The model did not run: ${reply.fault}`);
    return reply.vector;
  }

  /** Work that is under way fails as `cancelled`, and the worker does not start again. */
  async close(): Promise<void> {
    this.closed.abort(new WorkbenchError('cancelled', 'The model was unloaded.'));
    await this.stop();
  }

  private async stop(fault = 'It was stopped.'): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    clearTimeout(this.idle);
    for (const resolve of this.waiting.splice(0)) resolve({ fault });
    await (await worker)?.removeAllListeners('message').terminate();
  }

  private async start(): Promise<Worker> {
    const { Worker } = await import('node:worker_threads');
    const file = join(this.installFolder, 'plugins', 'search-index', 'worker.cjs');
    return new Worker(file, { workerData: this.setup, resourceLimits: { maxYoungGenerationSizeMb: 4 } })
      .on('message', (reply: Reply) => this.waiting.shift()?.(reply))
      .on('error', error => void this.stop(messageOf(error)));
  }
}
