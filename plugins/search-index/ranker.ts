// Answers a query: words and meaning give each item a score, and the best are then read for what no index holds.
import { giveWay, type Item, type PluginContext } from '../../src/api';
import type { Excerpt, RankOptions, Ranked } from './contract';
import { excerptOf } from './excerpt';
import { CLOSE, fuse } from './fusion';
import { textOf } from './item-text';
import type { Meaning } from './meaning/meaning';
import { namesOf } from './parts';
import { belowSuccessors } from './succession';
import type { Upkeep } from './upkeep';
import { bonusesOf } from './words/proximity';
import { readingsOf, type Query } from './words/query';
import { scan } from './words/scan';
import { DEFAULT_WEIGHTS, scoreWords, type WordScores } from './words/scoring';
import type { Term } from './words/term';
import { fold } from './words/vocabulary';
import type { WordIndex } from './words/word-index';

/** Below this, reading the unindexed items costs less than starting a process to index them. */
const LARGE_BACKLOG = 300;
/** How many of the best are read, to see whether the query's words stand together in them. */
const REREAD = 30;
const WEIGHTS = { title: 3, retired: 0.7 };
/** Whoever types a few words wants those words, so meaning counts for less than in a question. */
const MIN_QUESTION_WORDS = 4;
const SHORT_QUERY_MEANING = 1.5;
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

/** The places of the highest scores above zero, best first. Candidates are cut back as they double, so most cost one comparison. */
function bestPlaces(scores: Float32Array, count = Infinity): number[] {
  const cut = (places: number[]): number[] =>
    places.sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0)).slice(0, count);
  let best: number[] = [];
  for (let place = 0, least = 0; place < scores.length; place++) {
    if ((scores[place] ?? 0) <= least || best.push(place) < 2 * count) continue;
    best = cut(best);
    least = scores[best.at(-1) ?? place] ?? 0;
  }
  return cut(best);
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
    // Others mention an item by its full id, where a person types the short one.
    const [byId] = named && mayAdd && answer.ranked.length === 0 ? readingsOf(named.id, options) : [];
    if (named && byId) answer = await this.answerAs(byId, named.id, items, options);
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
    // It knows which words are no item's id, where `resolve` would ask each source.
    const found = await (await this.ctx.catalog.resolverOfMany())(text.trim(), '');
    if (!found) return undefined;
    const key = found.item?.key;
    return items.find(item => (key ? item.key === key : item.path === found.path && !item.endLine));
  }

  private async answerAs(
    query: Query,
    text: string,
    items: readonly Item[],
    options: RankOptions,
  ): Promise<Answer> {
    const isLoose = query.terms.some(term => !term.isRequired) && options.match !== 'every';
    const { answer } = isLoose ? await this.meaning.compare(text, items) : {};
    const [words, closeness] = await Promise.all([this.scoreWords(query, items, options), answer]);
    const { scores, coverage, isExcluded, rarities } = words;
    // A query of punctuation alone has no words to go by, so every item is read.
    if (query.terms.length === 0 && query.required.length > 0) scores.fill(1);
    isExcluded.forEach((isOut, place) => isOut && (scores[place] = 0));
    if ((query.terms.length > 1 && !query.isOneLiteral) || query.preferred.length > 0) {
      const bonusOf = bonusesOf(query, rarities);
      for (const place of bestPlaces(scores, REREAD))
        scores[place] = (scores[place] ?? 0) + bonusOf(await this.wholeText(items[place]));
    }
    const isShort = text.trim().split(/\s+/).length < MIN_QUESTION_WORDS;
    fuse(
      scores,
      closeness?.cosines,
      Math.min(options.weights?.meaning ?? DEFAULT_WEIGHTS.meaning, isShort ? SHORT_QUERY_MEANING : Infinity),
      options.adjust,
    );
    const title = fold(text.trim()).toLowerCase();
    items.forEach((item, place) => {
      if (!scores[place]) return;
      const isTitle = item.title.length === title.length && fold(item.title).toLowerCase() === title;
      scores[place] *=
        (isTitle && options.match !== 'prose' ? WEIGHTS.title : 1) *
        (item.phase === 'dropped' ? WEIGHTS.retired : 1);
    });

    const ranked: Candidate[] = [];
    for (const place of bestPlaces(scores, query.required.length > 0 ? undefined : options.limit)) {
      const item = items[place];
      if (ranked.length === options.limit || !item) break;
      if (isExcluded[place]) continue;
      if (query.required.length > 0 && !(await this.holdsAll(item, query.required, options.signal))) continue;
      const similarity = closeness?.cosines[place];
      ranked.push({
        item,
        score: scores[place] ?? 0,
        coverage: coverage[place] ?? 0,
        similarity: Number.isNaN(similarity) ? undefined : similarity,
        isClose: (similarity ?? 0) >= CLOSE,
        offset: closeness?.offsets[place],
      });
    }
    return { ranked, query, rarities };
  }

  private async scoreWords(query: Query, items: readonly Item[], options: RankOptions): Promise<WordScores> {
    const { coverages: indexed, missing } = this.words.cover(items);
    const coverages = [...indexed];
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
