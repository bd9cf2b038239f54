import { html, isOpenTask, type Html, type Item, type PageSection, type PluginContext } from '../../src/api';
import { Graph } from './graph';

export const ANCHOR = 'vector-neighbourhood';
const MAX_A_SIDE = 8;
/** A longer title may be cut, so it also shows on hover. */
const FITS = 24;

interface Neighbour {
  link: string;
  title: string;
  tie: string;
  status?: string;
  isBlocker?: boolean;
}

/** To the left is what an item depends on, and to the right what depends on it. */
interface Sides {
  left: Neighbour[];
  right: Neighbour[];
}

async function sidesOf(graph: Graph, item: Item): Promise<Sides> {
  const seen = new Set([item.key]);
  const unseen = (items: Item[], tie: string, isBlocking = false): Neighbour[] =>
    items
      .filter(({ key }) => !seen.has(key) && seen.add(key))
      .map(other => ({
        link: other.key,
        title: other.title,
        status: other.status ?? other.kind,
        tie,
        isBlocker: isBlocking && isOpenTask(other),
      }));
  const { ancestors, blockers, blocked, children } = await graph.family(item);
  const left = unseen(blockers, 'blocks it', true);
  for (const near of [...blockers.filter(isOpenTask), ...ancestors].slice(0, MAX_A_SIDE))
    left.push(...unseen((await graph.family(near)).blockers.filter(isOpenTask), `blocks ${near.id}`, true));
  left.push(...unseen(ancestors.slice(0, 1), 'parent'));
  const right = unseen(blocked, 'waits for it');
  const parts = unseen(children, 'part of it');
  // A task's page lists its parts at the top.
  if (item.role !== 'task') right.push(...parts);
  left.push(
    ...unseen(
      (await graph.outgoing(item)).map(link => link.item),
      'linked',
    ),
  );
  right.push(...unseen(await graph.incoming(item), 'links here'));
  for (const { path, commit } of await graph.filesOf(item))
    left.push({
      link: `/${path}`,
      title: path,
      tie: commit ? `changed in ${commit.id.slice(0, 7)}` : 'cited',
    });
  return { left, right };
}

export async function hasNeighbours(graph: Graph, item: Item): Promise<boolean> {
  const { left, right } = await sidesOf(graph, item);
  return left.length + right.length > 0;
}

function renderNodes(neighbours: Neighbour[], label: string): Html {
  const nodes = neighbours
    .slice(0, MAX_A_SIDE)
    .map(
      ({ link, title, tie, status, isBlocker }) =>
        html`<li><a href="#" class="near-node${isBlocker && ' blocker'}" data-link="${link}" ${title.length > FITS && html`data-hover="${title}"`}><span>${title}</span><small>${[tie, status].filter(Boolean).join(' · ')}</small></a></li>`,
    );
  return nodes.length > 0 ? html`<ul aria-label="${label}">${nodes}</ul>` : html`<div></div>`;
}

/** One curve from the middle of each row to the middle of the picture. Rows are one unit high. */
function renderEdges(neighbours: Neighbour[], rows: number, from: 0 | 1): Html {
  const shown = neighbours.slice(0, MAX_A_SIDE);
  const curves = shown.map(({ isBlocker }, index) => {
    const y = (rows - shown.length + 1) / 2 + index;
    return html`<path class="${isBlocker && 'blocker'}" d="M${from} ${y}C.5 ${y} .5 ${rows / 2} ${1 - from} ${rows / 2}" />`;
  });
  return html`<div class="near-edges"><svg viewBox="0 0 1 ${rows}" preserveAspectRatio="none" aria-hidden="true">${curves}</svg></div>`;
}

export function neighbourhoodSection(ctx: PluginContext<unknown>): PageSection<Sides> {
  /** One for each site, so that git is not started for each page. */
  const graphs = new WeakMap<object, Graph>();
  return {
    id: 'around',
    place: 'footer',
    async publish(block) {
      const { site = block, item } = block.page;
      const graph = graphs.get(site) ?? new Graph(ctx);
      graphs.set(site, graph);
      return this.render(block, await sidesOf(graph, item as Item));
    },
    appliesTo: ({ item }) => item !== undefined,
    load: ({ page }) => sidesOf(new Graph(ctx), page.item as Item),
    render({ page }, sides) {
      const { left = [], right = [] } = sides ?? {};
      if (left.length + right.length === 0) return html``;
      const rows = Math.min(MAX_A_SIDE, Math.max(left.length, right.length));
      const more = Math.max(0, left.length - MAX_A_SIDE) + Math.max(0, right.length - MAX_A_SIDE);
      const blockers = left.filter(({ isBlocker }) => isBlocker).length;
      // Folded, since the page shows most of these already: in its fields, its text and its backlinks.
      return html`<details class="neighbourhood"><summary id="${ANCHOR}">Neighbourhood${blockers > 0 && html` <span class="muted">${blockers} blocking</span>`}</summary>
<div class="near-picture">${renderNodes(left, 'What it depends on')}${renderEdges(left, rows, 0)}<p class="near-node self">This page</p>${renderEdges(right, rows, 1)}${renderNodes(right, 'What depends on it')}</div>
${more > 0 && html`<p class="muted">and ${more} more neighbours.${!page.site && ' The links command lists them all.'}</p>`}</details>`;
    },
  };
}
