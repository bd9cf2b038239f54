import { basename } from 'node:path';
import { LRUCache } from 'lru-cache';
import { defer, find, firstValueFrom, repeat, take } from 'rxjs';
import { WorkbenchError, codeOf, isRecord } from '../../../src/api';
import { conceptsOfPath } from '../concepts';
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
import { summaryOf, textOf } from '../format';
import { MemoryIndex } from '../ranking/memory-index';
import { relatedToFile, relatedToMemory } from '../ranking/related';
import { newestFirst, noSuchMemory, passes, type Context, type Store } from '../store';
import { isOutage, nonsense, type DaemonClient, type Json } from './client';
import type { DaemonLink } from './link';
import { listOf, recordOf, toContent, toMemory, toPattern } from './wire';

const PAGE = 1000;
const MAX_LISTED = 10_000;
/** The daemon's most. */
const MAX_HITS = 100;
const HITS_TO_RATE = 5;
const ENCODING = { tries: 8, delay: 200 };

const routeOf = (id: string): string => `/memories/${encodeURIComponent(id)}`;

/** A Mnemonic daemon of any known version. Its filters cannot be relied on, so each answer is filtered again. */
export class DaemonStore implements Store {
  private readonly client: DaemonClient;
  private readonly project: string;
  private readonly lastQueryOf = new LRUCache<string, string>({ max: 1000 });
  private readonly indexes = new WeakMap<readonly Memory[], Promise<MemoryIndex>>();

  constructor(
    ctx: Context,
    readonly link: DaemonLink,
  ) {
    this.client = link.client;
    this.project = ctx.settings.project ?? basename(ctx.project.root);
  }

  /** Encoding happens in the background, under a new id, and never for a near-duplicate. So the wait is short. */
  async add(memory: NewMemory): Promise<Memory> {
    const body = {
      content: toContent(memory),
      type: memory.type ?? 'general',
      source: 'vscode',
      project: this.project,
    };
    const id = textOf((await this.client.request('POST', '/memories', body)).id);
    if (!id) throw nonsense('the new memory has no id');
    const encoded = await firstValueFrom(
      defer(() => this.encodedFrom(id)).pipe(
        repeat({ delay: ENCODING.delay }),
        take(ENCODING.tries),
        find(Boolean),
      ),
    ).catch(() => undefined);
    this.link.expire();
    return encoded ?? { ...toMemory({ ...body, id, timestamp: new Date().toISOString() }), state: 'pending' };
  }

  /** Also takes the id of a memory that was pending. */
  async get(id: string): Promise<Memory> {
    const unlessMissing = (route: string): Promise<Json | undefined> =>
      this.client
        .request('GET', route)
        .catch(error => (codeOf(error) === 'not-found' ? undefined : Promise.reject(error)));
    if (/^(\.*|by-file)$/.test(id)) throw noSuchMemory(id);
    const found = await unlessMissing(routeOf(id));
    if (found) return toMemory(found.memory);
    const raw = await unlessMissing(`/raw/${encodeURIComponent(id)}`);
    if (!raw) throw noSuchMemory(id);
    return (await this.encodedFrom(id)) ?? { ...toMemory(raw.raw_memory), state: 'pending' };
  }

  list({ archived }: RecallOptions = {}): Promise<readonly Memory[]> {
    return this.link.cache.get(archived ? 'all' : 'active', async () => {
      // A short page does not mean the end, so the count of all memories bounds the paging.
      const total = Number((await this.client.request('GET', '/health')).memory_count);
      if (Number.isNaN(total)) throw nonsense('its health has no count');
      const found = new Map<string, Memory>();
      for (const state of ['active', 'fading', ...(archived ? ['archived'] : [])]) {
        for (let offset = 0; offset < Math.min(total, MAX_LISTED); offset += PAGE) {
          const { memories } = await this.client.request(
            'GET',
            `/memories?state=${state}&limit=${PAGE}&offset=${offset}`,
          );
          for (const memory of this.ours(memories)) found.set(memory.id, memory);
        }
      }
      return [...found.values()].sort(newestFirst);
    });
  }

  async recall(query: string, options: RecallOptions & { limit: number }): Promise<Hit[]> {
    const { type, limit, archived } = options;
    const hits = await this.link.cache.get(`query ${type} ${limit} ${archived} ${query}`, async () => {
      // The daemon counts each hit as a use, which slows its forgetting. So ask for more only if our filters need it.
      for (let asked = Math.min(limit, MAX_HITS); ; asked = Math.min(4 * asked, MAX_HITS)) {
        const { ours, count } = await this.query(query, asked, type?.toLowerCase());
        const wanted = ours.filter(hit => passes(hit, options));
        if (wanted.length >= limit || count < asked || asked === MAX_HITS) return wanted;
      }
    });
    return hits.slice(0, limit);
  }

  /** What cites the file, then what the daemon relates to the names in its path. */
  async forFile(path: string, options: RecallOptions): Promise<Hit[]> {
    const [index, guessed] = await Promise.all([
      this.index(),
      this.link.cache
        .get(`file ${path}`, () => this.guessFor(path))
        .catch(error => (isOutage(error) ? [] : Promise.reject(error))),
    ]);
    const citing = relatedToFile(index, path, options, new Map());
    const ids = new Set(citing.map(({ id }) => id));
    const others = guessed.filter(hit => !ids.has(hit.id) && hit.files.length === 0 && passes(hit, options));
    return [...citing, ...others].slice(0, options.limit);
  }

  async details(id: string): Promise<MemoryDetails> {
    const index = await this.index();
    try {
      const memory = await this.get(id);
      if (memory.state === 'pending') return { memory, associations: [] };
      const { resolution, episode } = await this.client.request('GET', `${routeOf(memory.id)}/context`);
      return {
        memory,
        associations: relatedToMemory(index, memory.id),
        narrative: isRecord(resolution) ? textOf(resolution.narrative) || textOf(resolution.gist) : undefined,
        episodeTitle: isRecord(episode) ? textOf(episode.title) : undefined,
      };
    } catch (error) {
      const [known] = index.byId.of(id);
      if (!known || !isOutage(error)) throw error;
      return { memory: { ...known.memory, stale: true }, associations: relatedToMemory(index, id) };
    }
  }

  async amend(given: string, changes: MemoryChanges): Promise<Memory> {
    if (changes.type !== undefined || changes.salience !== undefined)
      throw new WorkbenchError('unsupported', "A Mnemonic daemon cannot change a memory's type or salience.");
    const { memory: wire } = await this.client.request('GET', routeOf((await this.encoded(given)).id));
    // The daemon's own concepts describe the old text, and must not be written into the new.
    const before = toMemory({ ...recordOf(wire), concepts: [] });
    const wanted: Memory = {
      ...before,
      ...Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined)),
    };
    const [route, content] = [routeOf(before.id), toContent(wanted)];
    if (await this.link.hasExtensionRoutes())
      await this.client.request('POST', `${route}/amend`, { corrected_content: content });
    else {
      const patch = { content, summary: summaryOf(wanted.content), concepts: changes.concepts };
      await this.client.request('PATCH', route, patch).catch(error => {
        if (codeOf(error) !== 'no-route') throw error;
        return this.client.callTool('amend', { memory_id: before.id, corrected_content: content });
      });
    }
    return this.confirm(
      before.id,
      'amend',
      after => toContent({ ...after, concepts: [] }) === toContent({ ...wanted, concepts: [] }),
    );
  }

  /** Never by DELETE, which is for good. */
  async archive(given: string): Promise<Memory> {
    const { id } = await this.encoded(given);
    if (await this.link.hasExtensionRoutes()) await this.client.request('POST', `${routeOf(id)}/archive`);
    else await this.client.callTool('forget', { memory_id: id });
    return this.confirm(id, 'archive', after => after.state === 'archived');
  }

  async restore(): Promise<Memory> {
    throw new WorkbenchError('unsupported', 'A Mnemonic daemon cannot restore a memory. Remember it again.');
  }

  /** The daemon rates queries, not memories: this rates the last one that brought the memory up. */
  async rate(given: string, quality: Rating): Promise<void> {
    const { id, summary } = await this.encoded(given);
    if (!this.lastQueryOf.has(id)) await this.query(summary, HITS_TO_RATE);
    const query = this.lastQueryOf.get(id);
    if (!query)
      throw new WorkbenchError(
        'unsupported',
        'The daemon takes ratings only for memories that a search has found.',
      );
    await this.client.request('POST', '/feedback', { query_id: query, quality });
  }

  async patterns(): Promise<Pattern[]> {
    const route = `/patterns?limit=${MAX_HITS}&project=${encodeURIComponent(this.project)}`;
    return [
      ...(await this.link.cache.get('patterns', async () =>
        listOf((await this.client.request('GET', route)).patterns).map(toPattern),
      )),
    ];
  }

  private ours(memories: unknown): Memory[] {
    return listOf(memories)
      .filter(wire => recordOf(wire).project === this.project)
      .map(toMemory);
  }

  private async index(): Promise<MemoryIndex> {
    const memories = await this.list();
    const known = this.indexes.get(memories);
    if (known) return known;
    const index = new MemoryIndex();
    const building = index.update(memories).then(() => index);
    this.indexes.set(memories, building);
    return building;
  }

  private async query(text: string, limit: number, type?: string): Promise<{ ours: Hit[]; count: number }> {
    // The daemon deletes punctuation inside a word, which would turn `a/b.ts` into `abts`.
    const query = text
      .replace(/[^\p{L}\p{N}\p{M}]+/gu, ' ')
      .trim()
      .slice(0, 2000);
    const answer = await this.client.request('POST', '/query', {
      query,
      limit,
      project: this.project,
      type,
    });
    if (!textOf(answer.query_id)) throw nonsense('a search has no id');
    const found = listOf(answer.memories);
    const ours = found.map(recordOf).flatMap(({ memory: wire, score }) =>
      this.ours([wire]).map(memory => {
        this.lastQueryOf.set(memory.id, textOf(answer.query_id));
        return { ...memory, score: Number(score) || 0, why: 'matches' } satisfies Hit;
      }),
    );
    return { ours, count: found.length };
  }

  private async guessFor(path: string): Promise<Hit[]> {
    const concepts = conceptsOfPath(path);
    if (concepts.length === 0) return [];
    const route = `/memories/by-file?limit=${MAX_HITS}&path=${encodeURIComponent(path)}`;
    const memories = (await this.link.hasExtensionRoutes())
      ? this.ours((await this.client.request('GET', route)).file_results)
      : // Not a query, or opening a file would count as a use of each memory found.
        await this.list();
    const isNamed = ({ content, concepts: own }: Memory): boolean =>
      concepts.some(concept => `${content} ${own.join(' ')}`.toLowerCase().includes(concept));
    return memories
      .filter(isNamed)
      .slice(0, MAX_HITS)
      .map(memory => ({ ...memory, score: memory.salience / 4, why: 'shares a name with this file' }));
  }

  private async encodedFrom(rawId: string): Promise<Memory | undefined> {
    const { memories } = await this.client.request('GET', '/memories?limit=200');
    const wire = listOf(memories).find(each => recordOf(each).raw_id === rawId);
    return wire === undefined ? undefined : toMemory(wire);
  }

  private async encoded(id: string): Promise<Memory> {
    const memory = await this.get(id);
    if (memory.state !== 'pending') return memory;
    throw new WorkbenchError(
      'unsupported',
      'The daemon has not encoded this memory, and never will if it has one nearly the same.',
    );
  }

  private async confirm(id: string, verb: string, isDone: (memory: Memory) => boolean): Promise<Memory> {
    this.link.expire();
    const memory = await this.get(id);
    if (!isDone(memory))
      throw new WorkbenchError(
        'daemon-error',
        `The Mnemonic daemon did not ${verb} the memory. See its log.`,
      );
    return memory;
  }
}
