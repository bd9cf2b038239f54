// One model, and the vectors that it has made of this repository's items.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { WorkbenchError, giveWay, type Item, type PluginContext } from '../../../src/api';
import { revisionOf, textToStore } from '../item-text';
import type { Work } from '../upkeep';
import { Embedder, type WorkerSetup } from './embedder';
import { passagesOf } from './passages';
import { VectorStore, hashOf, quantized, quantizedQuery, type Embedded } from './vector-store';

const WEIGHTS = ['onnx/model_quantized.onnx', 'onnx/model.onnx', 'model_quantized.onnx', 'model.onnx'];
/** How many items are embedded between two saves, so how much work a kill can lose. */
const BATCH = { summaries: 64, sections: 12 };
/** A search embeds the summaries of this many new items itself, so that what was just written is found. */
const MAX_AWAITED = 4;
/** By its closest passage alone, a long item would win by having more of them. */
const SUMMARY_SHARE = 0.4;
const MAX_QUERY_LENGTH = 1000;

export interface Closeness {
  /** Both are in the order of the items. The cosine of an item that is not embedded yet is NaN. */
  cosines: Float32Array;
  /** Where the closest passage's section starts. */
  offsets: Int32Array;
  isComplete: boolean;
}

function filesIn(folder: string): WorkerSetup {
  const weights = WEIGHTS.map(name => join(folder, name)).find(file => existsSync(file));
  const tokenizer = join(folder, 'tokenizer.json');
  if (weights && existsSync(tokenizer)) return { weights, tokenizer };
  throw new WorkbenchError(
    'no-model',
    `${folder} holds no model. It needs tokenizer.json, and ${WEIGHTS[0]} or ${WEIGHTS[1]}.`,
  );
}

export class Model {
  readonly embedder: Embedder;
  private readonly store: VectorStore;

  constructor(
    private readonly ctx: PluginContext,
    readonly folder: string,
    cacheFolder: string,
  ) {
    const files = filesIn(folder);
    const id = createHash('sha256').update(readFileSync(files.weights)).digest('hex').slice(0, 16);
    this.embedder = new Embedder(ctx.project.installFolder, files);
    this.store = new VectorStore(join(cacheFolder, id));
  }

  async compare(text: string, items: readonly Item[]): Promise<Closeness> {
    const { store } = this;
    const query = quantizedQuery(await this.embedder.embed(text.slice(0, MAX_QUERY_LENGTH)));
    store.refresh();
    const fresh = items.filter(item => !store.find(item));
    if (fresh.length > 0 && fresh.length <= MAX_AWAITED) await this.embed(fresh, 'summaries');
    const cosines = new Float32Array(items.length).fill(NaN);
    const offsets = new Int32Array(items.length).fill(-1);
    let isComplete = true;
    for (const [place, item] of items.entries()) {
      const found = store.find(item);
      isComplete &&= found?.entry.isWhole === true;
      if (!found) continue;
      const { file, entry } = found;
      const ofSummary = file.cosine(entry.first, query);
      let best = ofSummary;
      for (let row = entry.first + 1; row < entry.end; row++) {
        const cosine = file.cosine(row, query);
        if (cosine > best) [best, offsets[place]] = [cosine, file.offsetAt(row)];
      }
      cosines[place] = SUMMARY_SHARE * ofSummary + (1 - SUMMARY_SHARE) * best;
      if (place % 256 === 0) await giveWay();
    }
    return { cosines, offsets, isComplete };
  }

  /** Every title and summary is embedded before any section. `items` must be the whole catalog. */
  async update(items: readonly Item[], { signal, progress }: Work): Promise<void> {
    for (const stage of ['summaries', 'sections'] as const) {
      const isDue = (item: Item): boolean =>
        stage === 'summaries' ? !this.store.find(item) : !this.store.find(item)?.entry.isWhole;
      this.store.refresh();
      for (let due = items.filter(isDue); due.length > 0; due = due.filter(isDue)) {
        const done = items.length - due.length;
        // From a random place, so that two processes share the work instead of repeating it.
        const batch = due.splice(
          BATCH[stage] * Math.floor((Math.random() * due.length) / BATCH[stage]),
          BATCH[stage],
        );
        await this.embed(batch, stage, count => {
          signal.throwIfAborted();
          progress(`Embedding ${stage}`, done + count, items.length);
        });
        this.store.compact(items);
        await giveWay();
      }
    }
  }

  private async embed(
    items: readonly Item[],
    stage: keyof typeof BATCH,
    onStep?: (itemsDone: number) => void,
  ): Promise<void> {
    const jobs = [];
    for (const item of items) {
      const text = await textToStore(this.ctx.catalog, item);
      if (text === undefined) continue;
      const all = passagesOf(item, text).map(passage => ({ ...passage, hash: hashOf(passage.text) }));
      jobs.push({
        revision: revisionOf(item),
        count: all.length,
        passages: stage === 'summaries' ? all.slice(0, 1) : all,
      });
    }
    const known = this.store.known(new Set(jobs.flatMap(({ passages }) => passages.map(({ hash }) => hash))));
    const embedded: Embedded[] = [];
    for (const { revision, count, passages } of jobs) {
      const vectors = [];
      for (const { text, hash, offset } of passages) {
        onStep?.(embedded.length);
        vectors.push({ ...(known.get(hash) ?? quantized(await this.embedder.embed(text))), hash, offset });
      }
      embedded.push({ revision, isWhole: vectors.length === count, time: Date.now(), vectors });
    }
    this.store.add(embedded);
  }
}
