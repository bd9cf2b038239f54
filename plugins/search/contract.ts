import { token, type Item } from '../../src/api';

export interface SearchHit {
  item: Item;
  /** The text around the first match, on one line. Empty if only the id, title or tags matched. */
  snippet: string;
  line: number;
}

export interface SearchOptions {
  /** The items to search. The default is the whole catalog. */
  among?: readonly Item[];
  /** All hits by default. */
  limit?: number;
  signal?: AbortSignal;
}

export interface SearchService {
  /** Items that hold every word and "quoted phrase" of `query`, ignoring case and accents, best first. */
  find(query: string, options?: SearchOptions): Promise<SearchHit[]>;
}

export const Search = token<SearchService>('search');
