import { token, type Item } from '../../src/api';

export interface SearchHit {
  item: Item;
  /** From 0 to 1, as a share of the best hit's. */
  score: number;
  /** Of the section that matches best. Empty above the first heading. */
  heading: string;
  /** Readable text on one line: what matched, or else the item's summary. */
  snippet: string;
  line: number;
}

export interface SearchOptions {
  /** The items to search. The default is the whole catalog. */
  among?: readonly Item[];
  /** All hits by default. */
  limit?: number;
  /** For a filter: gives only items that hold every word. */
  every?: boolean;
  signal?: AbortSignal;
}

export interface SearchService {
  /** The items that best answer some words or a question. A "quoted phrase" must match. The order may improve between releases. */
  find(query: string, options?: SearchOptions): Promise<SearchHit[]>;
}

export const Search = token<SearchService>('search');
