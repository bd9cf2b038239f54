// Search reads the files each time instead of keeping an index: that costs about one read of the project, and leaves
// nothing to build, lock, corrupt or outdate. It also matches parts of words, which text without spaces needs.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Catalog, Item } from '../../src/api';
import type { SearchHit, SearchOptions, SearchService } from './contract';
import { ItemReader, textOf } from './item-text';
import { hitOf } from './snippet';
import { fold, parseQuery, type Term } from './terms';

const SLICE_MS = 10;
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
    const holders = terms.map(() => 0);
    const matches: Match[] = [];
    let totalLength = 0;
    await this.sliced(items, signal, item => {
      const { text, isAscii } = this.reader.read(item);
      const inText = terms.map(term => term.frequencyIn(text, isAscii));
      const inFields = fieldFrequencies(item, terms);
      const held = terms.map((_, index) => Boolean(inText[index] || inFields[index]));
      held.forEach((isHeld, index) => (holders[index] = (holders[index] ?? 0) + Number(isHeld)));
      totalLength += text.length;
      if (held.every(Boolean)) matches.push({ item, length: text.length, inText, inFields });
    });

    // A short id such as "rfc-7" is spelled out nowhere, and is still the best hit.
    const named = (await this.catalog.resolve(query.trim()))?.item;
    const meant = items.find(({ key }) => key === named?.key);
    if (meant && !matches.some(({ item }) => item === meant))
      matches.push({ item: meant, length: 0, inText: [], inFields: [] });
    const whole = fold(query.trim());
    const scoreOf = ({ item, length, inText, inFields }: Match): number => {
      const damping = K1 * (1 - B + (B * length * items.length) / (totalLength || 1));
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
    const rarestFirst = terms.toSorted(
      (a, b) => (holders[terms.indexOf(a)] ?? 0) - (holders[terms.indexOf(b)] ?? 0),
    );
    const hits: SearchHit[] = [];
    await this.sliced(ranked.slice(0, limit), signal, ({ item }) =>
      hits.push(hitOf(item, this.reader.read(item), rarestFirst)),
    );
    return hits;
  }

  private async sliced<T>(
    values: readonly T[],
    signal: AbortSignal | undefined,
    visit: (value: T) => unknown,
  ): Promise<void> {
    let sliceEnd = performance.now() + SLICE_MS;
    for (const value of values) {
      visit(value);
      if (performance.now() < sliceEnd) continue;
      await nextTurn();
      signal?.throwIfAborted();
      sliceEnd = performance.now() + SLICE_MS;
    }
  }
}
