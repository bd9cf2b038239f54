// One picture of what holds up the open tasks.
import { html, isOpenTask, type Html, type Item, type ItemGraph } from '../../src/api';
import type { Plan } from './plan';

const BOX = { width: 256, height: 50 };
const LETTERS = 30;
/** More take seconds to lay out, and cannot be read. */
const MOST_ARROWS = 200;

type Arrow = [blocker: Item, blocked: Item];
type Point = { x: number; y: number };

export function arrowsOf(items: readonly Item[], graph: ItemGraph): Arrow[] {
  return items
    .filter(isOpenTask)
    .flatMap(item => graph.blockersOf(item).map((blocker): Arrow => [blocker, item]));
}

function cut(text: string): string {
  const letters = [...text];
  return letters.length > LETTERS ? `${letters.slice(0, LETTERS - 1).join('')}…` : text;
}

export async function dependencies(all: readonly Arrow[], plan: Plan): Promise<Html> {
  const { Graph, layout } = await import('@dagrejs/dagre');
  const arrows = all.slice(0, MOST_ARROWS);
  const names = new Map([...new Set(arrows.flat())].map((item, index) => [item, `task ${index}`]));
  const nameOf = (item: Item): string => names.get(item) ?? '';
  const picture = new Graph();
  picture.setGraph({ rankdir: 'LR', ranker: 'tight-tree', nodesep: 14, ranksep: 56, marginx: 4, marginy: 4 });
  for (const name of names.values()) picture.setNode(name, { ...BOX });
  for (const [from, to] of arrows) picture.setEdge(nameOf(from), nameOf(to), {});
  layout(picture);

  const centreOf = (item: Item): Point => picture.node(nameOf(item)) as Point;
  const lines = arrows.map(([from, to]) => {
    const [start, end] = [centreOf(from), centreOf(to)];
    const [left, right] = [start.x + BOX.width / 2, end.x - BOX.width / 2];
    return html`<path class="${isOpenTask(from) && 'blocks'}" d="M${left} ${start.y}C${left + 28} ${start.y} ${right - 34} ${end.y} ${right - 6} ${end.y}" /><polygon points="${right},${end.y} ${right - 8},${end.y - 4} ${right - 8},${end.y + 4}" />`;
  });
  const boxes = [...names.keys()].map(item => {
    const { x, y } = centreOf(item);
    return html`<a href="${plan.addressOf({ item, path: item.path })}" transform="translate(${x - BOX.width / 2} ${y - BOX.height / 2})"><title>${item.title}</title><rect width="${BOX.width}" height="${BOX.height}" rx="6" /><text x="10" y="21">${cut(item.title)}</text><text class="facts" x="10" y="39">${cut([item.status, item.name ?? item.id].filter(Boolean).join(' · '))}</text></a>`;
  });
  const { width, height } = picture.graph() as typeof BOX;
  const rest =
    all.length > arrows.length &&
    ` These are ${arrows.length} of ${all.length}. Each task's page shows its own.`;
  return html`<h1>Dependencies</h1><p class="muted">Each arrow leads to an open task from one that must be done first. It is dashed once that is closed.${rest}</p><div class="site-graph"><svg width="${width}" height="${height}">${lines}${boxes}</svg></div>`;
}
