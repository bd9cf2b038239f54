// What memory adds to the one ranker: a spread through episodes and along associations, and each memory's own weight.
import type { Item } from '../../../src/api';
import type { RankOptions, Ranked, SearchIndexService } from '../../search-index/contract';
import type { Hit, Memory, RecallOptions } from '../contract';
import { passes } from '../store';
import type { Entry, MemoryIndex } from './memory-index';

const WEIGHTS = {
  /** What a match is worth to the memories one and two places after and before its own, in an episode. */
  after: 0.65,
  before: 0.55,
  secondStep: 0.8,
  /** Closeness in meaning adds up over neighbours instead, at this share. */
  nearbyMeaning: 0.6,
  /** Shares of a strong match's score that go to its associates. */
  episode: 0.2,
  file: 0.25,
  link: 0.4,
  /** In recall, an episode counts for more than it does among one memory's associations. */
  recalledEpisode: 0.35,
  salience: 0.4,
  recency: 0.1,
  feedback: 0.3,
};
/** A memory's title is its first line, its id keeps words that were edited away, and its one section is all of it. */
const PARTS = {
  title: 0.3,
  summary: 0,
  values: 0.5,
  keys: 0,
  body: 0.5,
  section: 0,
  meaning: 1.2,
  typicalLength: 500,
};

const RECENCY_HALF_LIFE_MS = 90 * 24 * 3600_000;
/** How many of the best matches spread their score. */
const SEEDS = 10;
/** A common word matches nearly every memory, and one this far down is unlikely to be lifted into the results. Under a narrow filter, all are weighed. */
const CANDIDATES_PER_HIT = 100;

const [MATCHES, SIMILAR] = ['matches', 'similar meaning'];

/** The sum of a person's ratings, by memory id. */
export type Feedback = ReadonlyMap<string, number>;

export function weightOf({ memory, time }: Entry, index: MemoryIndex, feedback: Feedback): number {
  const freshness = Math.exp((-Math.LN2 * Math.max(0, index.latest - time)) / RECENCY_HALF_LIFE_MS);
  return (
    (1 + WEIGHTS.salience * (memory.salience - 0.7)) *
    (1 + WEIGHTS.recency * freshness) *
    (1 + WEIGHTS.feedback * Math.tanh((feedback.get(memory.id) ?? 0) / 2))
  );
}

/** The closest ties come first. A file that many memories cite says less about each. */
export function associatesOf(
  entry: Entry,
  index: MemoryIndex,
  episodeShare = WEIGHTS.episode,
): [readonly Entry[], number, string][] {
  const { memory } = entry;
  const linked = [...entry.links.flatMap(id => index.byId.of(id)), ...index.byLink.of(memory.id)];
  return [
    [linked, WEIGHTS.link, 'linked'],
    ...memory.files.map((file): [readonly Entry[], number, string] => {
      const others = index.byFile.of(file);
      return [others, WEIGHTS.file / Math.max(1, Math.log10(others.length)), 'same file'];
    }),
    [index.byEpisode.of(memory.episode), episodeShare, 'same episode'],
  ];
}

/** The memories of one moment. The arrays give the places of each one's neighbours in its episode, or -1. */
export interface Timeline {
  items: readonly Item<Memory>[];
  next: Int32Array;
  previous: Int32Array;
}

/** `index` must be up to date with `items`. */
export function timelineOf(items: readonly Item<Memory>[], { entries }: MemoryIndex): Timeline {
  const placesOf = (side: 'next' | 'previous'): Int32Array =>
    Int32Array.from(items, ({ data }) => entries.get(data)?.[side]?.slot ?? -1);
  return { items, next: placesOf('next'), previous: placesOf('previous') };
}

export interface Match {
  memory: Memory;
  score: number;
  why: string;
}

/** A memory gets each word once, from itself or from a neighbour: a cause and its fix rarely repeat each other's words. */
export async function matchesOf(
  ranker: SearchIndexService,
  { items, next, previous }: Timeline,
  query: string,
  options: RecallOptions & { limit: number },
): Promise<Match[]> {
  const { archived } = options;
  const adjust: RankOptions['adjust'] = (scores, source) => {
    const own = scores.slice();
    function lift(place: number | undefined = -1, score: number): void {
      if (place < 0) return;
      const before = scores[place] ?? 0;
      scores[place] = source === 'word' ? Math.max(before, score) : before + WEIGHTS.nearbyMeaning * score;
    }
    own.forEach((score, place) => {
      if (score === 0 || (!archived && items[place]?.data.state === 'archived')) return;
      lift(next[place], score * WEIGHTS.after);
      lift(previous[place], score * WEIGHTS.before);
      lift(next[next[place] ?? -1], score * WEIGHTS.after * WEIGHTS.secondStep);
      lift(previous[previous[place] ?? -1], score * WEIGHTS.before * WEIGHTS.secondStep);
    });
  };
  const rank = (limit?: number): Promise<Ranked[]> =>
    ranker.rank(query, { among: items, match: 'prose', weights: PARTS, adjust, limit });
  const limit = options.limit * CANDIDATES_PER_HIT;
  let ranked = await rank(limit);
  const passing = ranked.filter(({ item }) => passes(item.data as Memory, options));
  if (ranked.length === limit && passing.length < limit / 2) ranked = await rank();
  return ranked.map(({ item, score, coverage, isClose }) => ({
    memory: item.data as Memory,
    score,
    why: coverage > 0 ? MATCHES : isClose ? SIMILAR : 'same episode',
  }));
}

/** Each memory gains from its strongest tie alone, so that a crowd cannot outweigh a match. */
function gainsFrom(seeds: readonly Match[], index: MemoryIndex): Map<Memory, Match> {
  const gains = new Map<Memory, Match>();
  for (const seed of seeds) {
    const entry = index.entries.get(seed.memory);
    if (!entry || (seed.why !== MATCHES && seed.why !== SIMILAR)) continue;
    for (const [others, share, why] of associatesOf(entry, index, WEIGHTS.recalledEpisode)) {
      const score = share * seed.score;
      // A seed gains as much as it gives, or it would lose ground to those that it lifts.
      for (const { memory } of others.length > 0 ? [entry, ...others] : [])
        if (score > (gains.get(memory)?.score ?? 0)) gains.set(memory, { memory, score, why });
    }
  }
  return gains;
}

export function toHit({ memory }: Entry, score: number, why: string): Hit {
  // A spread with more fields after it is several times slower, and one file can have a thousand hits.
  return Object.assign({}, memory, { score: Number(score.toPrecision(4)), why });
}

/** `matches` come best first. */
export function recall(
  index: MemoryIndex,
  matches: readonly Match[],
  options: RecallOptions & { limit: number },
  feedback: Feedback,
): Hit[] {
  const visible = matches.filter(({ memory }) => passes(memory, { archived: options.archived }));
  const gains = gainsFrom(visible.slice(0, SEEDS), index);
  const weighed: { entry: Entry; score: number; why: string }[] = [];
  function add(memory: Memory, score: number, why: string): void {
    const entry = index.entries.get(memory);
    if (entry && passes(memory, options))
      weighed.push({ entry, score: score * weightOf(entry, index, feedback), why });
  }
  for (const { memory, score, why } of visible) {
    const gain = gains.get(memory);
    if (gain) gains.delete(memory);
    add(memory, score + (gain?.score ?? 0), gain && gain.score > score && why !== MATCHES ? gain.why : why);
  }
  for (const { memory, score, why } of gains.values()) add(memory, score, why);
  return weighed
    .sort((a, b) => b.score - a.score || b.entry.time - a.entry.time)
    .slice(0, options.limit)
    .map(({ entry, score, why }) => toHit(entry, score, why));
}
