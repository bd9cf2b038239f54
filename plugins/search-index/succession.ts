import type { Catalog, Item } from '../../src/api';
import type { Ranked } from './contract';

/**
 * Moves what replaced an item to just above it. A successor that the query did not find is added if it is among
 * `addable`, since whoever asks about the old decision needs the new one.
 */
export async function belowSuccessors<Hit extends Ranked>(
  catalog: Catalog,
  ranked: readonly Hit[],
  addable: readonly Item[],
): Promise<readonly (Hit | Ranked)[]> {
  const mayBeReplaced = ({ item }: Hit): boolean =>
    // Between two hits, one of them has the link.
    (item.phase === 'dropped' && addable.length > 0) ||
    catalog.linksWhere(item, 'typed').some(({ type }) => type === 'superseded-by' || type === 'supersedes');
  if (!ranked.some(mayBeReplaced)) return ranked;
  const graph = await catalog.graph();
  const found = new Map(ranked.map(hit => [hit.item.key, hit]));
  const seen = new Set<Item>();
  const ordered: Ranked[] = [];
  function place(hit: Ranked): void {
    if (seen.has(hit.item)) return;
    seen.add(hit.item);
    for (const { key } of graph.successorsOf(hit.item)) {
      const item = found.get(key)?.item ?? addable.find(other => other.key === key);
      if (item) place({ coverage: 0, ...found.get(key), item, score: hit.score });
    }
    ordered.push(hit);
  }
  ranked.forEach(place);
  return ordered;
}
