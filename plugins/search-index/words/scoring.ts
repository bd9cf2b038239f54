// BM25F over each item's fields and body, plus BM25 over its best section.
import type { Weights } from '../contract';
import { FIELDS } from '../parts';
import type { Tally } from './tally';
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

export interface Counts {
  readonly tally: Tally;
  /** Fills the tally, in place of the last term. */
  count(term: Term): void;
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

const KEYS = FIELDS.indexOf('keys');

/** One query's scores for the items of one {@link Coverage}. Each pass visits only the parts that hold the term. */
class Sheet {
  private readonly tally: Tally;
  private readonly partScores: Float32Array;
  /** These are by slot. The first three are sums for one term. */
  private readonly weightedFields: Float32Array;
  private readonly inFields: Float32Array;
  private readonly inBody: Float32Array;
  private readonly isHit: Uint8Array;

  constructor(
    private readonly covered: Coverage,
    private readonly weights: Weights,
  ) {
    const { lengths, bodyLengths } = (this.tally = covered.counts.tally);
    this.partScores = new Float32Array(lengths.length);
    this.weightedFields = new Float32Array(bodyLengths.length);
    this.inFields = new Float32Array(bodyLengths.length);
    this.inBody = new Float32Array(bodyLengths.length);
    this.isHit = new Uint8Array(bodyLengths.length);
  }

  /** Sets each item's weighted count of a term, and returns how many items hold it. */
  weigh(term: Term, into: Float32Array): number {
    const { counts, slots, places } = this.covered;
    const { body, typicalLength } = this.weights;
    counts.count(term);
    this.sumBySlot();
    let holders = 0;
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i] ?? 0;
      const inBody = this.inBody[slot] ?? 0;
      const held = inBody + (this.inFields[slot] ?? 0);
      let weighted = this.weightedFields[slot] ?? 0;
      if (held > 0) {
        const length = (this.tally.bodyLengths[slot] ?? 0) / typicalLength;
        weighted += (body * inBody) / (1 - LENGTH_NORM.body + LENGTH_NORM.body * length);
        holders += Math.min(1, held);
        this.isHit[slot] = 1;
      }
      into[places[i] ?? 0] = weighted;
    }
    return holders;
  }

  /** Adds the term that was weighed last to the score of each part. */
  addToParts(rarity: number): void {
    const { parts, size, counts, lengths } = this.tally;
    const { partScores } = this;
    // `rarity * saturated(count / norm)` with one division, since this is much of a long query's time.
    const scale = rarity * (SATURATION + 1);
    const base = SATURATION * (1 - LENGTH_NORM.section);
    const slope = (SATURATION * LENGTH_NORM.section) / TYPICAL_SECTION;
    for (let i = 0; i < size; i++) {
      const part = parts[i] ?? 0;
      const count = counts[part] ?? 0;
      partScores[part] =
        (partScores[part] ?? 0) + (scale * count) / (count + base + slope * (lengths[part] ?? 0));
    }
  }

  addBestSections(into: Float32Array): void {
    const { slots, places } = this.covered;
    const { partScores } = this;
    const { firstParts } = this.tally;
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i] ?? 0;
      if (!this.isHit[slot]) continue;
      const first = firstParts[slot] ?? 0;
      let best = 0;
      for (let part = first + FIELDS.length, end = firstParts[slot + 1] ?? 0; part < end; part++)
        best = Math.max(best, partScores[part] ?? 0);
      // A title that no heading repeats would otherwise lose to a mere mention.
      best ||= partScores[first] ?? 0;
      into[places[i] ?? 0] = (into[places[i] ?? 0] ?? 0) + this.weights.section * best;
    }
  }

  private sumBySlot(): void {
    const { parts, size, counts, slots, firstParts } = this.tally;
    const fieldWeights = Float64Array.from(FIELDS, field => this.weights[field]);
    const weighted = this.weightedFields.fill(0);
    const inFields = this.inFields.fill(0);
    const inBody = this.inBody.fill(0);
    for (let i = 0; i < size; i++) {
      const part = parts[i] ?? 0;
      const slot = slots[part] ?? 0;
      const field = part - (firstParts[slot] ?? 0);
      const count = counts[part] ?? 0;
      if (field >= FIELDS.length) inBody[slot] = (inBody[slot] ?? 0) + count;
      else {
        weighted[slot] = (weighted[slot] ?? 0) + (fieldWeights[field] ?? 0) * count;
        if (field !== KEYS) inFields[slot] = (inFields[slot] ?? 0) + count;
      }
    }
  }
}

/** Turns a term's counts into scores, and notes which items hold or lack it. */
function saturate(ofTerm: Float32Array, rarity: number, coverage: Float32Array, lacking?: Uint8Array): void {
  for (let place = 0; place < ofTerm.length; place++) {
    const count = ofTerm[place] ?? 0;
    if (count > 0) {
      coverage[place] = (coverage[place] ?? 0) + rarity * Math.min(1, 4 * count);
      ofTerm[place] = rarity * saturated(count);
    } else if (lacking) lacking[place] = 1;
  }
}

function addTo(sums: Float32Array, values: Float32Array): void {
  for (let place = 0; place < sums.length; place++) sums[place] = (sums[place] ?? 0) + (values[place] ?? 0);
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
  const sheets = coverages.map(covered => new Sheet(covered, weights));
  for (const term of terms) {
    ofTerm.fill(0);
    const holders = sheets.reduce((sum, sheet) => sum + sheet.weigh(term, ofTerm), 0);
    const rarity = Math.log(1 + (total - holders + 0.5) / (holders + 0.5));
    rarities.set(term, rarity);
    if (weights.section > 0) for (const sheet of sheets) sheet.addToParts(rarity);
    saturate(ofTerm, rarity, coverage, term.isRequired ? isExcluded : undefined);
    adjust?.(ofTerm, 'word');
    addTo(scores, ofTerm);
  }
  if (weights.section > 0) for (const sheet of sheets) sheet.addBestSections(scores);
  const whole = [...rarities.values()].reduce((sum, rarity) => sum + rarity, 0) || 1;
  return { scores, coverage: coverage.map(held => held / whole), isExcluded, rarities };
}
