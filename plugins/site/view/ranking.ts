// Answers a query from the index's files. They load as scripts, which also works for a site opened from disk.
import { WORD, partsOf, spaced } from '../../search-index/view/contract';
import { HITS_PER_FILE, WEIGHTS, shardOf, termsOf, type Hit, type Shard, type SiteData } from './data';

const COMPLETION_SHARE = 0.7;
const SHORTEST_STEM = 4;

type Scores = Map<number, number>;

export class Ranking {
  private readonly files = new Map<string, Promise<unknown>>();
  private readonly received = new Map<string, unknown>();

  constructor(
    site: SiteData,
    private readonly size: NonNullable<SiteData['search']>,
    private readonly root: URL,
  ) {
    site.receive = (name, content) => void this.received.set(name, content);
  }

  /** The pages that have all the words or, if none has, those that have the most. */
  async find(query: string, limit: number): Promise<{ total: number; hits: Hit[] }> {
    const words = (spaced(query).match(WORD) ?? []).flatMap(partsOf);
    const all = await Promise.all(words.map((word, at) => this.scoresOf(word, at === words.length - 1)));
    const pages = new Map<number, { page: number; words: number; score: number }>();
    let most = 0;
    for (const [page, score] of all.flatMap(scores => [...scores])) {
      const sum = pages.get(page) ?? { page, words: 0, score: 0 };
      sum.score += score;
      most = Math.max(most, ++sum.words);
      pages.set(page, sum);
    }
    const best = [...pages.values()].filter(sum => sum.words === most).sort((a, b) => b.score - a.score);
    const hits = best.slice(0, limit).map(async ({ page }) => {
      const file = await this.load<Hit[]>(`hits-${Math.floor(page / HITS_PER_FILE)}`);
      return file[page % HITS_PER_FILE] ?? [];
    });
    return {
      total: best.length,
      hits: (await Promise.all(hits)).filter((hit): hit is Hit => hit.length > 0),
    };
  }

  /** The last word may be half typed: a term may go on from it, or be the stem of what it will become. */
  private async scoresOf(word: string, isLast: boolean): Promise<Scores> {
    const scores: Scores = new Map();
    const [stem] = termsOf(word);
    if (stem === undefined) return scores;
    const shard = await this.load<Shard>(`words-${shardOf(stem, this.size.shards)}`);
    const mayGoOn = isLast && !/^(\d+|[a-z])$/.test(word);
    const exact = shard.find(([term]) => term === stem);
    const completes = (term: string): boolean =>
      term.startsWith(word) || (!exact && term.length >= SHORTEST_STEM && word.startsWith(term));
    for (const [term, steps] of shard.filter(entry => entry === exact || (mayGoOn && completes(entry[0])))) {
      let posting = 0;
      for (const step of steps) {
        posting += step;
        const [page, weight] = [Math.floor(posting / WEIGHTS), posting % WEIGHTS];
        scores.set(page, Math.max(scores.get(page) ?? 0, weight * (term === stem ? 1 : COMPLETION_SHARE)));
      }
    }
    const rarity = Math.log(1 + this.size.pages / scores.size);
    return new Map([...scores].map(([page, weight]) => [page, weight * rarity]));
  }

  private load<Content>(name: string): Promise<Content> {
    const loading =
      this.files.get(name) ??
      new Promise((resolve, reject) => {
        const script = document.createElement('script');
        script.src = new URL(`assets/search/${name}.js`, this.root).href;
        script.onload = () => resolve(this.received.get(name));
        script.onerror = () => {
          this.files.delete(name);
          reject(new Error('The search index could not be loaded.'));
        };
        document.head.append(script);
      });
    this.files.set(name, loading);
    return loading as Promise<Content>;
  }
}
