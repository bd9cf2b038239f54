import type { Query } from './query';
import type { Term } from './term';
import { fold, spaced } from './vocabulary';

const WEIGHTS = { adjacent: 0.4, asTyped: 0.5 };

/** What an item gains when two words of the query stand together in it, or an identifier stands as typed. */
export function bonusesOf(
  { terms, preferred }: Query,
  rarities: Map<Term, number>,
): (text: string) => number {
  const rarityOf = (term: Term): number => rarities.get(term) ?? 0;
  const pairs = terms.slice(1).map((second, at) => {
    const first = terms[at] ?? second;
    const between = '[a-z\\d]*[^\\w\\u0080-\\uffff]{1,4}(?:[a-z]{1,3} )?';
    const pattern = new RegExp(`(?:${first.pattern.source})${between}(?:${second.pattern.source})`, 'i');
    return { pattern, gain: WEIGHTS.adjacent * Math.min(rarityOf(first), rarityOf(second)) };
  });
  const literals = preferred.map(pattern => {
    const own = terms.filter(term => term.occursIn(pattern.source));
    return { pattern, gain: WEIGHTS.asTyped * own.reduce((sum, term) => sum + rarityOf(term), 1) };
  });
  const gainIn = (text: string, tests: typeof pairs): number =>
    tests.reduce((sum, { pattern, gain }) => sum + (pattern.test(text) ? gain : 0), 0);
  return text => gainIn(spaced(text), pairs) + gainIn(fold(text), literals);
}
