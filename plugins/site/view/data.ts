// What the build hands to the site's script.
import { isStopWord, partsOf, stemOf } from '../../search-index/view/contract';

export interface SiteData {
  /** The address of each plugin's browser part. */
  scripts: Record<string, string | undefined>;
  /** Styles that may reach only their plugin's templates. */
  confined: { plugin: string; css: string }[];
  search?: { pages: number; shards: number };
  /** Each file of the search index calls this. */
  receive?(name: string, content: unknown): void;
}

export type Hit = [address: string, title: string, facts: string, summary: string];

/** A posting is a page's number times {@link WEIGHTS}, plus a weight. Each is stored as its step from the last. */
export type Shard = [term: string, steps: number[]][];

export const WEIGHTS = 32;
export const HITS_PER_FILE = 100;

/** An identifier gives its parts and itself, and a number loses its padding. */
export function termsOf(word: string): string[] {
  const parts = partsOf(word);
  const words = parts.length > 1 ? [...parts, parts.join('')] : parts;
  return words.filter(one => !isStopWord(one)).map(one => stemOf(one).replace(/^0+(?=\d+$)/, ''));
}

/** By a term's start, so that one file has every completion of a word that is half typed. */
export function shardOf(term: string, count: number): number {
  const first = term.charCodeAt(0);
  return (first * 37 + (first < 128 ? term.charCodeAt(1) || 0 : 0)) % count;
}
