// Ranks in three steps: BM25 on the text, a spread along associations, and each memory's own weight.
import type { Hit, RecallOptions } from '../contract';
import { passes } from '../store';
import { linkedIds, type Entry, type MemoryIndex } from './memory-index';
import { Scores } from './scores';
import { isStop, termsOf } from './terms';

const WEIGHTS = {
  saturation: 1.2,
  lengthNorm: 0.5,
  /** A word that only starts with a query word. */
  prefix: 0.5,
  /** What a term is worth to the memories one and two places after and before its own, in an episode. */
  after: 0.6,
  before: 0.4,
  secondStep: 0.6,
  /** For two words of the query that are also next to each other in the memory. */
  phrase: 0.3,
  /** Shares of a strong match's score that go to its associates. */
  episode: 0.2,
  file: 0.25,
  link: 0.4,
  salience: 0.4,
  recency: 0.1,
  feedback: 0.3,
};

const RECENCY_HALF_LIFE_MS = 90 * 24 * 3600_000;
const MAX_QUERY_TERMS = 64;
const MAX_EXPANSIONS = 30;
const MIN_PREFIX = 3;
/** How many of the best matches are checked for phrases, and how many of those spread their score. */
const RESCORED = 100;
const SEEDS = 10;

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
export function associatesOf(entry: Entry, index: MemoryIndex): [readonly Entry[], number, string][] {
  const { memory } = entry;
  const linked = [...linkedIds(memory).flatMap(id => index.byId.of(id)), ...index.byLink.of(memory.id)];
  return [
    [linked, WEIGHTS.link, 'linked'],
    ...memory.files.map((file): [readonly Entry[], number, string] => {
      const others = index.byFile.of(file);
      return [others, WEIGHTS.file / Math.max(1, Math.log10(others.length)), 'same file'];
    }),
    [index.byEpisode.of(memory.episode), WEIGHTS.episode, 'same episode'],
  ];
}

function queryTermsOf(query: string, index: MemoryIndex): string[] {
  const all = termsOf(query);
  const meaningful = all.filter(term => !isStop(term));
  const terms = meaningful.length > 0 ? meaningful : all;
  const distinct = [...new Set(terms)];
  if (distinct.length <= MAX_QUERY_TERMS) return terms;
  // Of a long selection, the rarest words say the most.
  const count = (term: string): number => index.byTerm.of(term).length || Infinity;
  const rarest = new Set(distinct.sort((a, b) => count(a) - count(b)).slice(0, MAX_QUERY_TERMS));
  return terms.filter(term => rarest.has(term));
}

/** A word that no memory has may be half typed, or short for a longer one. */
function expansionsOf(term: string, index: MemoryIndex): string[] {
  const found: string[] = [];
  if (term.length < MIN_PREFIX) return found;
  for (const other of index.byTerm.keys())
    if (other.startsWith(term) && found.push(other) === MAX_EXPANSIONS) break;
  return found;
}

class Ranking {
  readonly scores: Scores;
  readonly reasons = new Map<Entry, string>();
  readonly matched: Scores;
  private readonly rarities = new Map<string, number>();

  constructor(
    private readonly index: MemoryIndex,
    private readonly options: RecallOptions,
  ) {
    this.scores = new Scores(index.slots);
    this.matched = new Scores(index.slots);
  }

  /** A memory gets each term once, from itself or from a neighbour: a cause and its fix rarely repeat each other's words. */
  matchText(terms: readonly string[]): void {
    const ofTerm = new Scores(this.index.slots);
    for (const term of new Set(terms)) {
      if (this.index.byTerm.has(term)) this.matchTerm(term, 1, ofTerm);
      else
        for (const longer of expansionsOf(term, this.index)) this.matchTerm(longer, WEIGHTS.prefix, ofTerm);
      ofTerm.moveTo(this.scores);
    }
  }

  matchPhrases(terms: readonly string[]): void {
    const pairs = new Set(terms.slice(1).map((term, i) => `${terms[i]} ${term}`));
    for (const entry of this.scores.best(RESCORED)) {
      const seen = new Set<string>();
      let last = '';
      for (const term of entry.terms) {
        if (isStop(term)) continue;
        const rarity = Math.min(this.rarities.get(last) ?? 0, this.rarities.get(term) ?? 0);
        const pair = rarity > 0 ? `${last} ${term}` : '';
        if (pairs.has(pair) && !seen.has(pair)) this.scores.add(entry, WEIGHTS.phrase * rarity);
        seen.add(pair);
        last = term;
      }
    }
  }

  /** Each memory gains from its strongest tie alone, so that a crowd cannot outweigh a match. */
  spread(): void {
    const gains = new Scores(this.index.slots);
    for (const seed of this.scores.best(SEEDS)) {
      if (this.matched.of(seed) === 0) continue;
      for (const [others, share, why] of associatesOf(seed, this.index)) {
        const gain = share * this.scores.of(seed);
        // A seed gains as much as it gives, or it would lose ground to those that it lifts.
        if (others.length > 0) gains.raise(seed, gain);
        for (const other of others)
          if (gains.raise(other, gain) && this.scores.of(other) < gain) this.reasons.set(other, why);
      }
    }
    gains.moveTo(this.scores);
  }

  private matchTerm(term: string, weight: number, into: Scores): void {
    const { byTerm, entries, totalLength } = this.index;
    const listings = byTerm.of(term);
    let holders = 0;
    for (let i = 0; i < listings.length; i++) if (listings[i] !== listings[i + 1]) holders++;
    const rarity = Math.log(1 + (entries.size - holders + 0.5) / (holders + 0.5));
    this.rarities.set(term, rarity);
    const meanLength = totalLength / entries.size || 1;
    for (let i = 0, count = 1; i < listings.length; i++, count++) {
      const entry = listings[i];
      if (!entry || entry === listings[i + 1]) continue;
      const norm = 1 - WEIGHTS.lengthNorm + (WEIGHTS.lengthNorm * entry.length) / meanLength;
      const score =
        (weight * rarity * count * (WEIGHTS.saturation + 1)) / (count + WEIGHTS.saturation * norm);
      count = 0;
      if (entry.isArchived && !this.options.archived) continue;
      this.matched.raise(entry, 1);
      into.raise(entry, score);
      into.raise(entry.next, score * WEIGHTS.after);
      into.raise(entry.previous, score * WEIGHTS.before);
      into.raise(entry.next?.next, score * WEIGHTS.after * WEIGHTS.secondStep);
      into.raise(entry.previous?.previous, score * WEIGHTS.before * WEIGHTS.secondStep);
    }
  }
}

export function toHit({ memory }: Entry, score: number, why: string): Hit {
  // A spread with more fields after it is several times slower, and one file can have a thousand hits.
  return Object.assign({}, memory, { score: Number(score.toPrecision(4)), why });
}

export function recall(
  index: MemoryIndex,
  query: string,
  options: RecallOptions & { limit: number },
  feedback: Feedback,
): Hit[] {
  const terms = queryTermsOf(query, index);
  const ranking = new Ranking(index, options);
  ranking.matchText(terms);
  ranking.matchPhrases(terms);
  ranking.spread();
  const weighed = new Scores(index.slots);
  for (const entry of ranking.scores.found)
    if (passes(entry.memory, options))
      weighed.add(entry, ranking.scores.of(entry) * weightOf(entry, index, feedback));
  return weighed.best(options.limit).map(entry => {
    const why = ranking.matched.of(entry) > 0 ? 'matches' : (ranking.reasons.get(entry) ?? 'same episode');
    return toHit(entry, weighed.of(entry), why);
  });
}
