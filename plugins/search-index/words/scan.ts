import { giveWay, type Catalog, type Item } from '../../../src/api';
import { textOf } from '../item-text';
import { namesOf, textsOf } from '../parts';
import type { Coverage } from './scoring';
import { Tally } from './tally';
import type { Term } from './term';
import { spaced } from './vocabulary';

/** Counts terms by reading the items at `places`, which the index does not have yet. It gives what the index would. */
export async function scan(
  catalog: Catalog,
  items: readonly Item[],
  places: readonly number[],
  terms: readonly Term[],
  signal: AbortSignal | undefined,
): Promise<Coverage> {
  const firstParts = [0];
  const lengths: number[] = [];
  const matched: number[] = [];
  /** For each term, a part and a worth for each occurrence. */
  const found = new Map(terms.map(term => [term, [] as number[]]));
  for (const place of places) {
    const item = items[place];
    if (!item) continue;
    const text = await textOf(catalog, item);
    const [names, words] = [spaced(namesOf(item)), spaced(text)];
    const held = terms.filter(term => term.occursIn(names) || term.occursIn(words));
    if (held.length > 0) {
      for (const part of textsOf(item, text)) {
        const partWords = spaced(part);
        for (const term of held) {
          let count = 0;
          term.find(partWords, (_offset, worth) => (count += worth));
          if (count > 0) found.get(term)?.push(lengths.length, count);
        }
        lengths.push(part.length);
      }
      firstParts.push(lengths.length);
      matched.push(place);
    }
    await giveWay();
    signal?.throwIfAborted();
  }
  const tally = new Tally(Uint32Array.from(firstParts), Uint32Array.from(lengths));
  function count(term: Term): void {
    const pairs = found.get(term) ?? [];
    tally.clear();
    for (let at = 0; at < pairs.length; at += 2) tally.add(pairs[at] ?? 0, pairs[at + 1] ?? 0);
  }
  return { counts: { tally, count }, slots: [...matched.keys()], places: matched };
}
