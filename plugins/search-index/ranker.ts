// Answers a query: words and meaning give each item a score, and the best are then read for what no index holds.
import { giveWay, type Item, type PluginContext } from '../../src/api';
import type { Excerpt, RankOptions, Ranked } from './contract';
import { excerptOf } from './excerpt';
import { textOf } from './item-text';
import type { Closeness, Meaning } from './meaning/meaning';
import { namesOf } from './parts';
import { belowSuccessors } from './succession';
import type { Upkeep } from './upkeep';
import { readingsOf, type Query } from './words/query';
import { scan } from './words/scan';
import { DEFAULT_WEIGHTS, scoreWords, type WordScores } from './words/scoring';
import type { Term } from './words/term';
import { fold, spaced } from './words/vocabulary';
import type { WordIndex } from './words/word-index';

/** Below this, reading the unindexed items costs less than starting a process to index them. */
const LARGE_BACKLOG = 300;
/** How many of the best are read, to see whether the query's words stand together in them. */
const REREAD = 30;
const WEIGHTS = { adjacent: 0.4, asTyped: 0.5, meaning: 2.5, retired: 0.7 };
/** The cosine of unrelated texts, and the least at which an item is a hit with none of the words. */
const SIMILARITY = { unrelated: 0.1, hit: 0.3 };
/** Below this coverage, meaning chooses the section to show. */
const MIN_GUIDING_COVERAGE = 0.5;

interface Candidate extends Ranked {
  /** Where its closest section starts. */
  offset?: number;
}

interface Answer {
  ranked: Candidate[];
  query: Query;
  rarities: Map<Term, number>;
}

const byScore = (a: Ranked, b: Ranked): number => b.score - a.score;

function highest(scores: Float32Array): number {
  return scores.reduce((best, score) => (score > best ? score : best), 0);
}

/** What an item gains when two words of the query stand together in it, or an identifier stands as typed. */
function bonusesOf({ terms, preferred }: Query, rarities: Map<Term, number>): (text: string) => number {
  const rarityOf = (term: Term): number => rarities.get(term) ?? 0;
  const pairs = terms.slice(1).map((second, at) => {
    const first = terms[at] ?? second;
    const between = '[a-z\\d]*[^\\w\\u0080-\\uffff]{1,4}(?:[a-z]{1,3} )?';
    const pattern = new RegExp(`(?:${first.pattern.source})${between}(?:${second.pattern.source})`, 'i');
    return { pattern, gain: WEIGHTS.adjacent * Math.min(rarityOf(first), rarityOf(second)) };
  });
  const literals = preferred.map(pattern => {
    const own = terms.filter(term => term.occursIn(pattern.source));
    return { pattern, gain: WEIGHTS.asTyped * own.reduce((sum, term) => sum + rarityOf(term), 1) };
  });
  const gainIn = (text: string, tests: typeof pairs): number =>
    tests.reduce((sum, { pattern, gain }) => sum + (pattern.test(text) ? gain : 0), 0);
  return text => gainIn(spaced(text), pairs) + gainIn(fold(text), literals);
}

export class Ranker {
  constructor(
    private readonly ctx: PluginContext,
    private readonly words: WordIndex,
    private readonly meaning: Meaning,
    private readonly upkeep: Upkeep,
  ) {}

  async rank(text: string, options: RankOptions = {}): Promise<Ranked[]> {
    return (await this.answer(text, options))?.ranked ?? [];
  }

  async search(text: string, options: RankOptions = {}): Promise<(Ranked & Excerpt)[]> {
    const answer = await this.answer(text, options);
    if (!answer) return [];
    const { ranked, query, rarities } = answer;
    const literals = [...query.required, ...query.preferred];
    const hits = [];
    for (const { offset, ...hit } of ranked) {
      const clues = { rarities, literals, offset: hit.coverage < MIN_GUIDING_COVERAGE ? offset : undefined };
      hits.push({ ...hit, ...excerptOf(hit.item, await textOf(this.ctx.catalog, hit.item), clues) });
      await giveWay();
      options.signal?.throwIfAborted();
    }
    return hits;
  }

  private async answer(text: string, options: RankOptions): Promise<Answer | undefined> {
    const readings = readingsOf(text, options);
    if (readings.length === 0) return undefined;
    const items = options.among ?? (await this.ctx.catalog.list());
    const named = await this.named(text, items, options);
    let answer: Answer | undefined;
    for (const query of readings) {
      answer = await this.answerAs(query, text, items, options);
      if (answer.ranked.length > 0 || named) break;
    }
    if (!answer) return undefined;
    const mayAdd = options.match === undefined || options.match === 'best';
    const ordered = await belowSuccessors(
      this.ctx.catalog,
      answer.ranked,
      mayAdd && answer.query.required.length === 0 ? items : [],
    );
    const first = named ? [{ item: named, score: 2 * (ordered[0]?.score ?? 1), coverage: 1 }] : [];
    const ranked: Candidate[] = [...first, ...ordered.filter(({ item }) => item !== named)];
    return { ...answer, ranked: ranked.slice(0, options.limit) };
  }

  /** A short id such as "rfc-7" is spelled out nowhere, and is still the best hit. */
  private async named(
    text: string,
    items: readonly Item[],
    { match, wholeWords }: RankOptions,
  ): Promise<Item | undefined> {
    if (match === 'prose' || wholeWords || /\s/.test(text.trim())) return undefined;
    const key = (await this.ctx.catalog.resolve(text.trim()))?.item?.key;
    return key === undefined ? undefined : items.find(item => item.key === key);
  }

  private async answerAs(
    query: Query,
    text: string,
    items: readonly Item[],
    options: RankOptions,
  ): Promise<Answer> {
    const isLoose = query.terms.some(term => !term.isRequired) && options.match !== 'every';
    const [words, closeness] = await Promise.all([
      this.scoreWords(query, items, options),
      isLoose ? this.meaning.compare(text, items) : undefined,
    ]);
    const { scores, coverage, isExcluded, rarities } = words;
    // A query of punctuation alone has no words to go by, so every item is read.
    if (query.terms.length === 0 && query.required.length > 0) scores.fill(1);
    const bestFirst = (): number[] => {
      const places: number[] = [];
      scores.forEach((score, place) => score > 0 && !isExcluded[place] && places.push(place));
      return places.sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0));
    };
    if (query.terms.length > 1 || query.preferred.length > 0) {
      const bonusOf = bonusesOf(query, rarities);
      for (const place of bestFirst().slice(0, REREAD))
        scores[place] = (scores[place] ?? 0) + bonusOf(await this.wholeText(items[place]));
    }
    this.fuse(words, closeness, options);
    const title = fold(text.trim()).toLowerCase();
    items.forEach((item, place) => {
      if (!scores[place]) return;
      const isTitle = item.title.length === title.length && fold(item.title).toLowerCase() === title;
      scores[place] *=
        (isTitle && options.match !== 'prose' ? 3 : 1) * (item.phase === 'dropped' ? WEIGHTS.retired : 1);
    });

    const ranked: Candidate[] = [];
    for (const place of bestFirst()) {
      const item = items[place];
      if (ranked.length === options.limit || !item) break;
      if (query.required.length > 0 && !(await this.holdsAll(item, query.required, options.signal))) continue;
      const similarity = closeness?.cosines[place];
      ranked.push({
        item,
        score: scores[place] ?? 0,
        coverage: coverage[place] ?? 0,
        similarity: Number.isNaN(similarity) ? undefined : similarity,
        isClose: (similarity ?? 0) >= SIMILARITY.hit,
        offset: closeness?.offsets[place],
      });
    }
    return { ranked: ranked.sort(byScore), query, rarities };
  }

  /** Scales the words' scores so that the best is 1, and adds the meaning's. */
  private fuse({ scores }: WordScores, closeness: Closeness | undefined, { adjust }: RankOptions): void {
    const best = highest(scores) || 1;
    scores.forEach((score, place) => (scores[place] = score / best));
    if (!closeness) return;
    const gains = closeness.cosines.map(cosine => Math.max(0, cosine - SIMILARITY.unrelated) || 0);
    const bestGain = highest(gains);
    adjust?.(gains, 'meaning');
    closeness.cosines.forEach((cosine, place) => {
      const score = scores[place] ?? 0;
      // An item that is not embedded yet is taken to be as close in meaning as it is in words.
      const gain = Number.isNaN(cosine) ? score * bestGain : (gains[place] ?? 0);
      if (score > 0 || gain >= SIMILARITY.hit - SIMILARITY.unrelated)
        scores[place] = score + WEIGHTS.meaning * gain;
    });
  }

  private async scoreWords(query: Query, items: readonly Item[], options: RankOptions): Promise<WordScores> {
    const { coverages, missing } = this.words.cover(items);
    if (missing.length > 0) {
      coverages.push(await scan(this.ctx.catalog, items, missing, query.terms, options.signal));
      this.upkeep.request(missing.length >= LARGE_BACKLOG);
    }
    try {
      return scoreWords(
        coverages,
        items.length,
        query.terms,
        { ...DEFAULT_WEIGHTS, ...options.weights },
        options.adjust,
      );
    } catch (error) {
      this.words.discard(error);
      return this.scoreWords(query, items, options);
    }
  }

  private async wholeText(item: Item | undefined): Promise<string> {
    return item ? `${namesOf(item)}\n${await textOf(this.ctx.catalog, item)}` : '';
  }

  private async holdsAll(item: Item, patterns: RegExp[], signal: AbortSignal | undefined): Promise<boolean> {
    await giveWay();
    signal?.throwIfAborted();
    const text = fold(await this.wholeText(item));
    return patterns.every(pattern => pattern.test(text));
  }
}
