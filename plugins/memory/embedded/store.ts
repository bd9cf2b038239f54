import { randomBytes } from 'node:crypto';
import { EMPTY, filter, merge } from 'rxjs';
import { setFrontmatterField, slugFor, type Item, type SourceHandle } from '../../../src/api';
import { Git } from '../../git/contract';
import { SearchIndex } from '../../search-index/contract';
import { conceptsOf } from '../concepts';
import type {
  Hit,
  Memory,
  MemoryChanges,
  MemoryDetails,
  NewMemory,
  Pattern,
  Rating,
  RecallOptions,
} from '../contract';
import { editMemory, pathOf, readMemory, summaryOf, writeMemory } from '../format';
import { MemoryIndex } from '../ranking/memory-index';
import { findPatterns } from '../ranking/patterns';
import { matchesOf, recall, timelineOf, type Timeline } from '../ranking/recall';
import { relatedToFile, relatedToMemory } from '../ranking/related';
import { newestFirst, noSuchMemory, passes, type Context, type Store } from '../store';
import { Ratings, currentEpisode } from './personal';
import { traceRenames } from './renames';

const SLUG_WORDS = 5;

/** Words for the reader of a diff, and 48 random bits, so that branches never choose the same. */
async function newId(content: string): Promise<string> {
  const words = (await slugFor(summaryOf(content))).match(/[a-z\d]{1,16}/g);
  return [...(words ?? []).slice(0, SLUG_WORDS), randomBytes(6).toString('hex')].join('-');
}

/** A Markdown file for each memory. The catalog reads them, and this follows its items with an index. */
export class EmbeddedStore implements Store {
  private readonly index = new MemoryIndex();
  private timeline: Timeline = timelineOf([], this.index);
  private turn: Promise<unknown> = Promise.resolve();
  private sorted:
    { items: readonly Item<Memory>[]; all: Memory[]; active: Memory[]; patterns?: Pattern[] } | undefined;
  private moves: Promise<Map<string, string>> | undefined;
  private readonly ratings: Ratings;

  constructor(
    private readonly ctx: Context,
    private readonly source: SourceHandle<Memory>,
  ) {
    this.ratings = new Ratings(ctx.project);
    const anything$ = ctx.events.files$.pipe(filter(({ paths }) => paths === 'all'));
    ctx.own(
      merge(anything$, ctx.useOptional(Git)?.changed$ ?? EMPTY).subscribe(() => (this.moves = undefined)),
    );
  }

  async add(given: NewMemory): Promise<Memory> {
    const path = pathOf(await newId(given.content));
    const text = writeMemory({
      ...given,
      concepts: conceptsOf(given),
      episode: given.episode ?? (await currentEpisode(this.ctx.project)),
      created: new Date().toISOString(),
    });
    await this.ctx.files.create(path, text);
    return readMemory(path, text).memory;
  }

  async get(id: string): Promise<Memory> {
    const [item] = await this.ctx.catalog.find<Memory>(`memory:${id}`);
    if (item) return item.data;
    // A file that cannot be read is no item, and reading it names the cause.
    if (await this.ctx.files.kind(pathOf(id)).catch(() => undefined)) await this.ctx.files.read(pathOf(id));
    throw noSuchMemory(id);
  }

  async list({ archived }: RecallOptions = {}): Promise<readonly Memory[]> {
    return (await this.snapshot())[archived ? 'all' : 'active'];
  }

  async recall(query: string, options: RecallOptions & { limit: number }): Promise<Hit[]> {
    const feedback = await this.ratings.read();
    const timeline = await this.withIndex(() => this.timeline);
    const matches = await matchesOf(this.ctx.use(SearchIndex), timeline, query, options);
    return this.withIndex(index => recall(index, matches, options, feedback));
  }

  async forFile(path: string, options: RecallOptions): Promise<Hit[]> {
    const moves = await this.moved();
    const feedback = await this.ratings.read();
    return this.withIndex(index => relatedToFile(index, path, options, feedback, moves));
  }

  async details(id: string): Promise<MemoryDetails> {
    return {
      memory: await this.get(id),
      associations: await this.withIndex(index => relatedToMemory(index, id)),
    };
  }

  amend(id: string, changes: MemoryChanges): Promise<Memory> {
    return this.edit(id, text => editMemory(text, changes));
  }

  archive(id: string): Promise<Memory> {
    return this.edit(id, text => setFrontmatterField(text, 'state', 'archived'));
  }

  restore(id: string): Promise<Memory> {
    return this.edit(id, text => setFrontmatterField(text, 'state', undefined));
  }

  async rate(id: string, rating: Rating): Promise<void> {
    await this.get(id);
    await this.ratings.add(id, rating);
  }

  async patterns(): Promise<Pattern[]> {
    const snapshot = await this.snapshot();
    return (snapshot.patterns ??= findPatterns(snapshot.active));
  }

  /** The present paths of cited files and folders that git has seen renamed. */
  async moved(): Promise<Map<string, string>> {
    // Wrapped, so that recall does not queue behind git.
    const [moves] = await this.withIndex(
      index => [(this.moves ??= traceRenames(this.ctx, index.byFile.keys()))] as const,
    );
    return moves;
  }

  /** Rewrites citations after files or folders have moved. Returns the paths of the memories that changed. */
  async follow(moves: ReadonlyMap<string, string>): Promise<string[]> {
    function present(file: string): string {
      for (let end = file.length; end > 0; end = file.lastIndexOf('/', end - 1)) {
        const to = moves.get(file.slice(0, end));
        if (to !== undefined) return to + file.slice(end);
      }
      return file;
    }
    const affected = (await this.source.items()).filter(({ files }) =>
      files.some(file => present(file) !== file),
    );
    for (const { path } of affected) {
      await this.ctx.files.update(path, text =>
        editMemory(text, { files: [...new Set(readMemory(path, text).memory.files.map(present))] }),
      );
    }
    return affected.map(({ path }) => path);
  }

  private async edit(id: string, change: (text: string) => string): Promise<Memory> {
    const { path = pathOf(id) } = await this.get(id);
    return readMemory(path, await this.ctx.files.update(path, change)).memory;
  }

  private async snapshot(): Promise<NonNullable<EmbeddedStore['sorted']>> {
    const items = await this.source.items();
    if (this.sorted?.items !== items) {
      const all = items.map(({ data }) => data).sort(newestFirst);
      this.sorted = { items, all, active: all.filter(memory => passes(memory, {})) };
    }
    return this.sorted;
  }

  /** Readers queue, since an update yields to the event loop and none may see it half done. */
  private withIndex<T>(read: (index: MemoryIndex) => T): Promise<T> {
    const result = this.turn.then(async () => {
      const items = await this.source.items();
      if (items !== this.timeline.items) {
        await this.index.update(
          items.map(({ data }) => data),
          (_memory, slot) => items[slot]?.links.map(({ target }) => target) ?? [],
        );
        [this.timeline, this.moves] = [timelineOf(items, this.index), undefined];
      }
      return read(this.index);
    });
    this.turn = result.catch(() => undefined);
    return result;
  }
}
