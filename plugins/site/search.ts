// Writes the search index as small scripts, of which a query loads only those of its words.
import { WORD, spaced } from '../search-index/view/contract';
import type { Draft } from './folder';
import { HITS_PER_FILE, WEIGHTS, shardOf, termsOf, type Hit, type Shard, type SiteData } from './view/data';

const POSTINGS_PER_SHARD = 10_000;
const MOST_SHARDS = 512;
const LONGEST_WORD = 40;
/** In words. As in BM25, a word counts for less in a longer text, and for less each time that it is repeated. */
const TYPICAL_LENGTH = 800;
const SATURATION = 1.2;
/** The share of the weights that the body can earn. The rest is for a word of the title. */
const BODY_SHARE = 0.45;

interface Term {
  /** Pairs of a page's number and a weight, each packed into one number. */
  postings: number[];
  /** For the page that is being added. */
  count: number;
  isInTitle: boolean;
}

/** A part of a string keeps all of that string in memory. */
const detached = (text: string): string => Buffer.from(text).toString();

export class SearchWriter {
  private readonly terms = new Map<string, Term>();
  private readonly byWord = new Map<string, Term[]>();
  private readonly hits: string[] = [];
  private size = 0;

  add(hit: Hit, name: string, body: string): void {
    const found: Term[] = [];
    const count = (text: string, isTitle: boolean): number => {
      const words = spaced(text).match(WORD) ?? [];
      for (const word of words) {
        for (const term of this.byWord.get(word) ?? this.learn(detached(word))) {
          if (term.count++ === 0) found.push(term);
          if (isTitle) term.isInTitle = true;
        }
      }
      return words.length;
    };
    count(name, true);
    const norm = SATURATION * (0.25 + (0.75 * count(body, false)) / TYPICAL_LENGTH);
    for (const term of found) {
      const share = (BODY_SHARE * term.count) / (term.count + norm) + (term.isInTitle ? 1 - BODY_SHARE : 0);
      term.postings.push(this.hits.length * WEIGHTS + Math.ceil(share * (WEIGHTS - 1)));
      term.count = 0;
      term.isInTitle = false;
    }
    this.size += found.length;
    this.hits.push(JSON.stringify(hit));
  }

  write(draft: Draft): NonNullable<SiteData['search']> {
    const save = (name: string, json: string): void =>
      draft.write(`assets/search/${name}.js`, `vectorSite.receive("${name}",${json})`);
    const count = Math.min(MOST_SHARDS, 1 + Math.floor(this.size / POSTINGS_PER_SHARD));
    const shards = Array.from({ length: count }, (): [string, Term][] => []);
    for (const entry of this.terms) shards[shardOf(entry[0], count)]?.push(entry);
    for (const [index, terms] of shards.entries()) {
      const shard: Shard = terms.map(([text, { postings }]) => [
        text,
        postings.map((one, at) => one - (postings[at - 1] ?? 0)),
      ]);
      save(`words-${index}`, JSON.stringify(shard));
    }
    for (let first = 0; first < this.hits.length; first += HITS_PER_FILE)
      save(`hits-${first / HITS_PER_FILE}`, `[${this.hits.slice(first, first + HITS_PER_FILE).join()}]`);
    return { pages: this.hits.length, shards: count };
  }

  private learn(word: string): Term[] {
    const terms = (word.length > LONGEST_WORD ? [] : termsOf(word)).map(text => {
      const term = this.terms.get(text) ?? { postings: [], count: 0, isInTitle: false };
      this.terms.set(text, term);
      return term;
    });
    this.byWord.set(word, terms);
    return terms;
  }
}
