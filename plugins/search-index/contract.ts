import type { Observable } from 'rxjs';
import { token, type ActionCall, type Item } from '../../src/api';

export { keyTermsOf, sharedCount } from './words/vocabulary';

/** What a word counts for in each part of an item. Zero leaves that part unsearched. */
export interface Weights {
  title: number;
  /** The id, tags and description. */
  summary: number;
  /** Frontmatter values, and their keys. */
  values: number;
  keys: number;
  body: number;
  /** What the best section adds, for holding the words together. */
  section: number;
  /** What closeness in meaning adds, where the best match by words scores 1. */
  meaning: number;
  /** In characters. A word counts for less in a longer body. It is given, so that indexing an item changes no score. */
  typicalLength: number;
}

export interface RankOptions {
  /** The default is the whole catalog. Ties keep this order. */
  among?: readonly Item[];
  limit?: number;
  /**
   * `best`, the default: any word will do, "quoted phrases" must match, and a lone id or identifier matches as typed.
   * `prose`: any word will do, and no character is syntax. `every`: each word and phrase must match, and meaning is not used.
   */
  match?: 'best' | 'prose' | 'every';
  /** Matches words and their other forms, and not their parts. */
  wholeWords?: boolean;
  weights?: Partial<Weights>;
  /** Changes the scores of one word, or of the meaning, before they are added up. They are in the order of `among`. */
  adjust?(scores: Float32Array, source: 'word' | 'meaning'): void;
  signal?: AbortSignal;
}

export interface Ranked {
  item: Item;
  /** Comparable only within one answer. */
  score: number;
  /** The share of the query's words that it holds, with rare words counting for more. */
  coverage: number;
  /** The cosine of its summary and closest passage to the query, when search by meaning is on. */
  similarity?: number;
  /** Whether its meaning alone would make it a hit. */
  isClose?: boolean;
}

export interface Excerpt {
  /** Of the section that matches best. Empty above the first heading. */
  heading: string;
  /** Readable text on one line. */
  snippet: string;
  line: number;
}

export interface IndexStatus {
  items: number;
  /** Whether search by meaning is on. */
  semantic: boolean;
}

/** The one ranker of text. Answers are current whether or not the index is. */
export interface SearchIndexService {
  /** Best first. */
  rank(query: string, options?: RankOptions): Promise<Ranked[]>;
  /** As `rank`, with the place in each item that answers the query. */
  search(query: string, options?: RankOptions): Promise<(Ranked & Excerpt)[]>;
  /** Those of `among` that are probably about the same thing as a new item. */
  duplicatesOf(draft: { title: string; text: string }, among: readonly Item[]): Promise<Item[]>;
  /** True the first time that it is asked while search by meaning is off, so that the person hears of it once. */
  shouldOfferMeaning(): Promise<boolean>;
  usesMeaning(): Promise<boolean>;
  /** Asks before it downloads the model, and leaves the embedding to the background. */
  switchMeaningOn(call: ActionCall): Promise<void>;
  switchMeaningOff(): Promise<void>;
  /** What a long update in this process is doing, and undefined when it ends. */
  progress$: Observable<string | undefined>;
}

export const SearchIndex = token<SearchIndexService>('search-index');
