// Imported by both index.js and view.js.

/**
 * @param {Record<string, number>} weights
 * @param {Record<string, Record<string, number>>} options
 */
export function rank(weights, options) {
  const totals = Object.values(options).map(scores =>
    Object.entries(weights).reduce((sum, [criterion, weight]) => sum + weight * (scores[criterion] ?? 0), 0),
  );
  return totals.map(total => ({ total, isBest: total === Math.max(...totals) }));
}
