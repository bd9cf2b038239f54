// Search reads the files each time instead of keeping an index: that costs about one read of the project, and leaves
// nothing to build, lock, corrupt or outdate. It also matches parts of words, which text without spaces needs.
import { giveWay, type Catalog, type Item } from '../../src/api';
import type { SearchHit, SearchOptions, SearchService } from './contract';
import { ItemReader, textOf, type ItemText } from './item-text';
import { hitOf } from './snippet';
import { fold, parseQuery, type Term } from './terms';

const SAMPLE_SIZE = 300;
/** BM25's usual constants, and what a match in the id, title or tags is worth beside one in the text. */
const [K1, B] = [1.2, 0.75];
const WEIGHTS = { name: 3, tags: 2, exactName: 100 };

interface Match {
  item: Item;
  length: number;
  /** By term. */
  inText: number[];
  inFields: number[];
}

function fieldFrequencies({ id, title, tags }: Item, terms: readonly Term[]): number[] {
  const [name, labels] = [textOf(`${title}\n${id}`), textOf(tags.join('\n'))];
  return terms.map(
    term =>
      WEIGHTS.name * Math.min(1, term.frequencyIn(name.text, name.isAscii)) +
      WEIGHTS.tags * Math.min(1, term.frequencyIn(labels.text, labels.isAscii)),
  );
}

function holds({ id, title, tags }: Item, { text, isAscii }: ItemText, term: Term): boolean {
  if (term.patternFor(isAscii).test(text)) return true;
  const fields = textOf(`${title}\n${id}\n${tags.join('\n')}`);
  return term.patternFor(fields.isAscii).test(fields.text);
}

export class Searcher implements SearchService {
  private readonly reader: ItemReader;

  constructor(
    private readonly catalog: Catalog,
    root: string,
  ) {
    this.reader = new ItemReader(root);
  }

  async find(query: string, { among, limit, signal }: SearchOptions = {}): Promise<SearchHit[]> {
    const terms = parseQuery(query);
    if (terms.length === 0) return [];
    const items = among ?? (await this.catalog.list());
    const { holders, averageLength } = await this.sample(items, terms, signal);
    const rarestFirst = terms.toSorted(
      (a, b) => (holders[terms.indexOf(a)] ?? 0) - (holders[terms.indexOf(b)] ?? 0),
    );
    const matches: Match[] = [];
    await this.sliced(items, signal, item => {
      const content = this.reader.read(item);
      if (!rarestFirst.every(term => holds(item, content, term))) return;
      const inText = terms.map(term => term.frequencyIn(content.text, content.isAscii));
      matches.push({ item, length: content.text.length, inText, inFields: fieldFrequencies(item, terms) });
    });

    // A short id such as "rfc-7" is spelled out nowhere, and is still the best hit.
    const named = (await this.catalog.resolve(query.trim()))?.item;
    const meant = items.find(({ key }) => key === named?.key);
    if (meant && !matches.some(({ item }) => item === meant))
      matches.push({ item: meant, length: 0, inText: [], inFields: [] });
    const whole = fold(query.trim());
    const scoreOf = ({ item, length, inText, inFields }: Match): number => {
      const damping = K1 * (1 - B + (B * length) / averageLength);
      const isExact = item === meant || (item.title.length === whole.length && fold(item.title) === whole);
      return holders.reduce(
        (sum, count, index) => {
          const rarity = Math.log(1 + (items.length - count + 0.5) / (count + 0.5));
          const frequency = inText[index] ?? 0;
          return sum + rarity * ((frequency * (K1 + 1)) / (frequency + damping) + (inFields[index] ?? 0));
        },
        isExact ? WEIGHTS.exactName : 0,
      );
    };
    const ranked = matches
      .map(match => ({ item: match.item, score: scoreOf(match) }))
      .sort((a, b) => b.score - a.score);
    const hits: SearchHit[] = [];
    await this.sliced(ranked.slice(0, limit), signal, ({ item }) =>
      hits.push(hitOf(item, this.reader.read(item), rarestFirst)),
    );
    return hits;
  }

  /** How common each term is. An even sample tells that well enough, and lets the full pass stop at the rarest. */
  private async sample(
    items: readonly Item[],
    terms: readonly Term[],
    signal: AbortSignal | undefined,
  ): Promise<{ holders: number[]; averageLength: number }> {
    const stride = Math.ceil(items.length / SAMPLE_SIZE);
    const sampled = items.filter((_, index) => index % stride === 0);
    let [holders, length] = [terms.map(() => 0), 0];
    await this.sliced(sampled, signal, item => {
      const content = this.reader.read(item);
      length += content.text.length;
      holders = terms.map((term, index) => (holders[index] ?? 0) + Number(holds(item, content, term)));
    });
    return {
      holders: holders.map(count => (count * items.length) / sampled.length),
      averageLength: length / sampled.length || 1,
    };
  }

  private async sliced<T>(
    values: readonly T[],
    signal: AbortSignal | undefined,
    visit: (value: T) => unknown,
  ): Promise<void> {
    for (const value of values) {
      visit(value);
      const pause = giveWay();
      if (!pause) continue;
      await pause;
      signal?.throwIfAborted();
    }
  }
}
