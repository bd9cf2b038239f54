import { Graph, layout } from '@dagrejs/dagre';
import type { Card, Point } from './drawing';

/** A card with a long title is higher. */
export const CARD = { width: 224, height: 88 };
export const GAP = { x: 32, y: 56 };

/** dagre adds a node wherever an edge crosses a row, and takes seconds beyond this many. */
const MOST_CROSSINGS = 1500;
/** Up to here its slower ranker and its clusters are affordable. */
const SMALL = 40;
const WIDEST_ROW = 20;

type Placeable = Pick<Card, 'key' | 'after' | 'group'> & { height?: number };

/** A card's top left corner. */
export type Place = Point & { height?: number };

/** The longest chain of dependencies above each card. A cycle is cut where it is met. */
function depthsOf(cards: readonly Placeable[]): Map<string, number> {
  const byKey = new Map(cards.map(card => [card.key, card]));
  const depths = new Map<string, number>();
  const depthOf = (key: string): number => {
    if (!depths.has(key)) {
      depths.set(key, 0);
      depths.set(key, Math.max(-1, ...(byKey.get(key)?.after ?? []).map(depthOf)) + 1);
    }
    return depths.get(key) ?? 0;
  };
  for (const { key } of cards) depthOf(key);
  return depths;
}

function inRows(cards: readonly Placeable[], depths: Map<string, number>): Map<string, Point> {
  const depthOf = ({ key }: Placeable): number => depths.get(key) ?? 0;
  const places = new Map<string, Point>();
  let [column, y, nextY, depth] = [0, 0, 0, -1];
  for (const card of cards.toSorted((a, b) => depthOf(a) - depthOf(b))) {
    if (depthOf(card) !== depth || column === WIDEST_ROW) [column, y, depth] = [0, nextY, depthOf(card)];
    places.set(card.key, { x: column++ * (CARD.width + GAP.x), y });
    nextY = Math.max(nextY, y + (card.height ?? CARD.height) + GAP.y);
  }
  return places;
}

/** Each card's top left corner, with dependencies above their dependents. */
export function arrange(cards: readonly Placeable[]): Map<string, Point> {
  const depths = depthsOf(cards);
  const crossings = cards
    .flatMap(({ key, after }) => after.map(other => (depths.get(key) ?? 0) - (depths.get(other) ?? 0)))
    .reduce((sum, span) => sum + Math.abs(span), 0);
  if (crossings === 0 || crossings > MOST_CROSSINGS) return inRows(cards, depths);

  const isSmall = cards.length <= SMALL;
  // A group that spans rows would push everything else aside.
  const isOneRow = (group: number): boolean =>
    new Set(cards.filter(card => card.group === group).map(({ key }) => depths.get(key))).size === 1;
  // Keys are free text, and some, such as "constructor", are not safe as dagre's names.
  const names = new Map(cards.map(({ key }, index) => [key, `card ${index}`]));
  const nameOf = (key: string): string => names.get(key) ?? '';
  const graph = new Graph({ compound: isSmall });
  graph.setGraph({ nodesep: GAP.x, ranksep: GAP.y, ranker: isSmall ? 'network-simplex' : 'tight-tree' });
  for (const { key, group, height = CARD.height } of cards) {
    graph.setNode(nameOf(key), { ...CARD, height });
    if (isSmall && group !== undefined && isOneRow(group))
      graph.setNode(`group ${group}`, {}).setParent(nameOf(key), `group ${group}`);
  }
  for (const { key, after } of cards)
    for (const other of after) if (other !== key) graph.setEdge(nameOf(other), nameOf(key), {});
  try {
    layout(graph);
  } catch {
    // dagre gives up on some graphs with clusters.
    return inRows(cards, depths);
  }
  return new Map(
    cards.map(({ key, height = CARD.height }) => {
      const { x = 0, y = 0 } = graph.node(nameOf(key)) as Partial<Point>;
      return [key, { x: Math.round(x - CARD.width / 2), y: Math.round(y - height / 2) }];
    }),
  );
}

/** `wanted`, or the first place to its right that overlaps nothing. */
export function freePlace(wanted: Place, taken: readonly Place[]): Point {
  const bottomOf = ({ y, height = CARD.height }: Place): number => y + height;
  const row = taken
    .filter(other => other.y < bottomOf(wanted) && wanted.y < bottomOf(other))
    .sort((a, b) => a.x - b.x);
  const x = row.reduce(
    (left, other) => (Math.abs(other.x - left) < CARD.width ? other.x + CARD.width + GAP.x : left),
    wanted.x,
  );
  return { x: Math.round(x), y: Math.round(wanted.y) };
}

/** The nearest card in a direction. Up and down lead to the next row, and left and right stay in this one. */
export function neighbour<Placed extends { position: Point }>(
  from: Point,
  direction: Point,
  candidates: readonly Placed[],
): Placed | undefined {
  const costOf = ({ position }: Placed): number => {
    const [x, y] = [position.x - from.x, position.y - from.y];
    const ahead = x * direction.x + y * direction.y;
    const aside = Math.abs(x * direction.y + y * direction.x);
    const isOtherRow = direction.y !== 0 && ahead >= CARD.height;
    return ahead > 0 ? ahead + aside * (isOtherRow ? 0.125 : 2) : Infinity;
  };
  return candidates.filter(card => costOf(card) < Infinity).sort((a, b) => costOf(a) - costOf(b))[0];
}
