import type { RankOptions } from './contract';

/** The least cosine at which an item is a hit with none of the words. */
export const CLOSE = 0.3;
/** The cosine of unrelated texts. Among enough items, their median says it better. */
const UNRELATED = 0.1;
const MIN_FOR_MEDIAN = 20;

function highest(values: Float32Array): number {
  return values.reduce((best, value) => (value > best ? value : best), 0);
}

/** Scales the words' scores so that the best is 1, and adds how much closer in meaning each item is than most. */
export function fuse(
  scores: Float32Array,
  cosines: Float32Array | undefined,
  weight: number,
  adjust: RankOptions['adjust'],
): void {
  const best = highest(scores) || 1;
  scores.forEach((score, place) => (scores[place] = score / best));
  if (!cosines) return;
  const known = cosines.filter(cosine => !Number.isNaN(cosine)).sort();
  const usual = Math.max(UNRELATED, known.length < MIN_FOR_MEDIAN ? 0 : (known[known.length >> 1] ?? 0));
  const gains = cosines.map(cosine => Math.max(0, cosine - usual) || 0);
  const bestGain = highest(gains);
  adjust?.(gains, 'meaning');
  cosines.forEach((cosine, place) => {
    const score = scores[place] ?? 0;
    // An item that is not embedded yet is taken to be as close in meaning as it is in words.
    const gain = Number.isNaN(cosine) ? score * bestGain : (gains[place] ?? 0);
    if (score > 0 || cosine >= CLOSE) scores[place] = score + weight * gain;
  });
}
