import type { Catalog, Item } from '../../src/api';
import type { Ranker } from './ranker';
import { textOf } from './item-text';
import { structureOf } from './parts';
import { keyTermsOf, overlapOf } from './words/vocabulary';

const CANDIDATES = 10;
const QUERY_LENGTH = 600;
/** The shares of their words that two titles or two texts must have in common, and the cosine of a paraphrase. */
const LEAST = { title: 0.6, text: 0.7, similarity: 0.7 };

/** A draft without a title is compared by its text alone. */
export async function duplicatesOf(
  catalog: Catalog,
  ranker: Ranker,
  { title, text }: { title: string; text: string },
  among: readonly Item[],
): Promise<Item[]> {
  const whole = [title, text].filter(Boolean).join('. ');
  const [titleTerms, terms] = [keyTermsOf(title), keyTermsOf(whole)];
  const options = { among, limit: CANDIDATES, match: 'prose', weights: { keys: 0 } } as const;
  const found: Item[] = [];
  for (const { item, similarity = 0 } of await ranker.rank(whole.slice(0, QUERY_LENGTH), options)) {
    const body = structureOf(await textOf(catalog, item))
      .sections.map(section => section.text)
      .join('');
    if (
      similarity >= LEAST.similarity ||
      body.trim() === whole.trim() ||
      overlapOf(titleTerms, keyTermsOf(item.title)) >= LEAST.title ||
      overlapOf(terms, keyTermsOf(`${title && item.title}\n${body}`)) >= LEAST.text
    )
      found.push(item);
  }
  return found;
}
