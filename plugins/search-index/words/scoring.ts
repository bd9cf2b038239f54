// BM25F over each item's fields and body, plus BM25 over its best section.
import type { Weights } from '../contract';
import { FIELDS } from '../parts';
import type { Term } from './term';

export const DEFAULT_WEIGHTS: Weights = {
  title: 3,
  summary: 2,
  values: 0.3,
  keys: 0.01,
  body: 0.5,
  section: 0.35,
  meaning: 4.5,
  typicalLength: 2000,
};
const SATURATION = 1.2;
const TYPICAL_SECTION = 500;
const LENGTH_NORM = { body: 0.75, section: 0.5 };

/** How often each part of some items holds a term. An item's parts are numbered in a row, from its slot's first. */
export interface Counts {
  /** By slot, and one more for the end. */
  firstParts: ArrayLike<number>;
  /** By part. */
  lengths: ArrayLike<number>;
  /** The answer holds until the next call. */
  count(term: Term): ArrayLike<number>;
}

/** The searched items that one `Counts` covers: their slots in it, and their places among all that are searched. */
export interface Coverage {
  counts: Counts;
  slots: number[];
  places: number[];
}

export interface WordScores {
  /** These three are by place. */
  scores: Float32Array;
  coverage: Float32Array;
  /** 1 where a required term is missing. */
  isExcluded: Uint8Array;
  rarities: Map<Term, number>;
}

const saturated = (count: number): number => (count * (SATURATION + 1)) / (count + SATURATION);

/** Sets each item's weighted count of a term, and returns how many items hold it. */
function weigh(
  { counts: { firstParts }, slots, places }: Coverage,
  byPart: ArrayLike<number>,
  bodyWeights: Float32Array,
  weights: Weights,
  into: Float32Array,
): number {
  let holders = 0;
  for (let i = 0; i < slots.length; i++) {
    const first = firstParts[slots[i] ?? 0] ?? 0;
    const end = firstParts[(slots[i] ?? 0) + 1] ?? 0;
    let inBody = 0;
    for (let part = first + FIELDS.length; part < end; part++) inBody += byPart[part] ?? 0;
    const inTitle = byPart[first] ?? 0;
    const inSummary = byPart[first + 1] ?? 0;
    const inValues = byPart[first + 2] ?? 0;
    holders += Math.min(1, inTitle + inSummary + inValues + inBody);
    into[places[i] ?? 0] =
      weights.title * inTitle +
      weights.summary * inSummary +
      weights.values * inValues +
      weights.keys * (byPart[first + 3] ?? 0) +
      (bodyWeights[i] ?? 0) * inBody;
  }
  return holders;
}

function bodyWeightsOf(
  { counts: { firstParts, lengths }, slots }: Coverage,
  { body, typicalLength }: Weights,
): Float32Array {
  const weights = new Float32Array(slots.length);
  for (let i = 0; i < slots.length; i++) {
    const end = firstParts[(slots[i] ?? 0) + 1] ?? 0;
    let length = 0;
    for (let part = (firstParts[slots[i] ?? 0] ?? 0) + FIELDS.length; part < end; part++)
      length += lengths[part] ?? 0;
    weights[i] = body / (1 - LENGTH_NORM.body + (LENGTH_NORM.body * length) / typicalLength);
  }
  return weights;
}

function addToParts(
  byPart: ArrayLike<number>,
  { lengths }: Counts,
  rarity: number,
  into: Float32Array,
): void {
  // `saturated(count / norm)` with one division, since this is most of a long query's time.
  const scale = rarity * (SATURATION + 1);
  const base = SATURATION * (1 - LENGTH_NORM.section);
  const slope = (SATURATION * LENGTH_NORM.section) / TYPICAL_SECTION;
  for (let part = 0; part < into.length; part++) {
    const count = byPart[part] ?? 0;
    if (count > 0)
      into[part] = (into[part] ?? 0) + (scale * count) / (count + base + slope * (lengths[part] ?? 0));
  }
}

function addBestSections(
  { counts: { firstParts }, slots, places }: Coverage,
  partScores: Float32Array,
  weight: number,
  into: Float32Array,
): void {
  for (let i = 0; i < slots.length; i++) {
    const end = firstParts[(slots[i] ?? 0) + 1] ?? 0;
    let best = 0;
    for (let part = (firstParts[slots[i] ?? 0] ?? 0) + FIELDS.length; part < end; part++)
      best = Math.max(best, partScores[part] ?? 0);
    // A title that no heading repeats would otherwise lose to a mere mention.
    best ||= partScores[firstParts[slots[i] ?? 0] ?? 0] ?? 0;
    into[places[i] ?? 0] = (into[places[i] ?? 0] ?? 0) + weight * best;
  }
}

/** `total` is the number of items searched. */
export function scoreWords(
  coverages: readonly Coverage[],
  total: number,
  terms: readonly Term[],
  weights: Weights,
  adjust?: (scores: Float32Array, source: 'word') => void,
): WordScores {
  const [scores, coverage, ofTerm] = [
    new Float32Array(total),
    new Float32Array(total),
    new Float32Array(total),
  ];
  const isExcluded = new Uint8Array(total);
  const rarities = new Map<Term, number>();
  const sources = coverages.map(covered => ({
    covered,
    bodyWeights: bodyWeightsOf(covered, weights),
    partScores: new Float32Array(weights.section > 0 ? covered.counts.lengths.length : 0),
    byPart: [] as ArrayLike<number>,
  }));
  for (const term of terms) {
    ofTerm.fill(0);
    let holders = 0;
    for (const source of sources) {
      source.byPart = source.covered.counts.count(term);
      holders += weigh(source.covered, source.byPart, source.bodyWeights, weights, ofTerm);
    }
    const rarity = Math.log(1 + (total - holders + 0.5) / (holders + 0.5));
    rarities.set(term, rarity);
    for (const { byPart, covered, partScores } of sources)
      addToParts(byPart, covered.counts, rarity, partScores);
    for (let place = 0; place < total; place++) {
      const count = ofTerm[place] ?? 0;
      if (count > 0) coverage[place] = (coverage[place] ?? 0) + rarity * Math.min(1, 4 * count);
      else if (term.isRequired) isExcluded[place] = 1;
      ofTerm[place] = rarity * saturated(count);
    }
    adjust?.(ofTerm, 'word');
    for (let place = 0; place < total; place++) scores[place] = (scores[place] ?? 0) + (ofTerm[place] ?? 0);
  }
  if (weights.section > 0)
    for (const { covered, partScores } of sources)
      addBestSections(covered, partScores, weights.section, scores);
  const whole = [...rarities.values()].reduce((sum, rarity) => sum + rarity, 0) || 1;
  return { scores, coverage: coverage.map(held => held / whole), isExcluded, rarities };
}
