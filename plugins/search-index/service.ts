import { join } from 'node:path';
import type { Subject } from 'rxjs';
import type { ActionCall, Item, PluginContext } from '../../src/api';
import type { IndexStatus } from './contract';
import { duplicatesOf } from './duplicates';
import { Meaning } from './meaning/meaning';
import { Ranker } from './ranker';
import { Upkeep, type Work } from './upkeep';
import { WordIndex } from './words/word-index';

/** Raise it when the files, the words or the passages change form. */
const FORMAT = 'v3';

export class Service {
  readonly ranker: Ranker;
  readonly meaning: Meaning;
  readonly upkeep: Upkeep;
  private readonly words: WordIndex;
  private status: IndexStatus = { items: 0, semantic: false };

  constructor(
    private readonly ctx: PluginContext,
    progress$: Subject<string | undefined>,
  ) {
    const folder = join(ctx.cache.folder({ shared: true }), FORMAT);
    this.words = new WordIndex(ctx, join(folder, 'words'));
    this.meaning = new Meaning(ctx, join(folder, 'vectors'), () => this.upkeep.request(true));
    this.upkeep = new Upkeep(ctx, join(folder, 'busy'), progress$, work => this.update(work));
    this.ranker = new Ranker(ctx, this.words, this.meaning, this.upkeep);
  }

  duplicatesOf(draft: { title: string; text: string }, among: readonly Item[]): Promise<Item[]> {
    return duplicatesOf(this.ctx.catalog, this.ranker, draft, among);
  }

  async complete(call: ActionCall): Promise<IndexStatus> {
    this.words.verify();
    await this.upkeep.run(call);
    return this.status;
  }

  private async update(work: Work): Promise<void> {
    const items = await this.ctx.catalog.list();
    await this.words.update(items, work);
    this.status = { items: items.length, semantic: await this.meaning.update(items, work) };
  }
}
