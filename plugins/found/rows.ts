import { posix } from 'node:path';
import { PHASES, type Catalog, type Item, type ItemGraph } from '../../src/api';
import type { ViewRow } from '../views/contract';
import { describeFound, foundItems } from './contract';

/** A kind with more rows starts folded, so that the kinds below it stay in sight. */
const MAX_UNFOLDED = 20;
const ICONS = { open: 'circle-large-outline', active: 'play-circle', done: 'pass', dropped: 'circle-slash' };

function groupBy(items: readonly Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return [...groups];
}

/** What is left to do comes first. A ticked task can still have open ones below it. */
function inOrder(items: readonly Item[], graph: ItemGraph): ViewRow[] {
  const rank = (item: Item): number => {
    const { done = 0, total = 0 } = graph.progressOf(item) ?? {};
    if (item.role === 'note') return 0;
    return item.phase !== 'dropped' && done < total ? 1 : Math.max(1, PHASES.indexOf(item.phase ?? 'done'));
  };
  return items.toSorted((a, b) => rank(a) - rank(b)).map(item => rowOf(item, graph));
}

function iconOf({ role, phase = 'open' }: Item): string {
  if (role === 'task') return ICONS[phase];
  if (role !== 'decision') return 'note';
  return phase === 'done' || phase === 'dropped' ? ICONS[phase] : 'book';
}

function rowOf(item: Item, graph: ItemGraph): ViewRow {
  const { title, role, status, endLine, id } = item;
  const [progress, children] = [graph.progressOf(item), graph.childrenOf(item)];
  const number = endLine && /\/((?:T-?)?\d[\w.]*)$/.exec(id)?.[1];
  const count = progress && `${progress.done}/${progress.total}`;
  // A long title pushes the description out of the sidebar, so a feature's progress comes first.
  const isFeature = role === 'decision';
  return {
    item,
    label: [isFeature ? count : number, title].filter(Boolean).join(' '),
    description: [!isFeature && count, !endLine && status].filter(Boolean).join(' · '),
    icon: iconOf(item),
    children: children.length > 0 ? () => inOrder(children, graph) : undefined,
  };
}

/** Notes go by their folder. */
function rowsOf(items: readonly Item[], graph: ItemGraph): ViewRow[] {
  const rows = (some: readonly Item[]): ViewRow[] => inOrder(some, graph);
  const folders = groupBy(items, ({ role, path }) => (role === 'note' ? posix.dirname(path) : '.'));
  return [
    ...folders
      .filter(([folder]) => folder !== '.')
      .map(([label, some]) => ({ label, icon: 'folder', children: () => rows(some) })),
    ...rows(folders.find(([folder]) => folder === '.')?.[1] ?? []),
  ];
}

export async function foundRows(catalog: Catalog): Promise<ViewRow[]> {
  const [items, graph] = await Promise.all([foundItems(catalog), catalog.graph()]);
  const tops = items.filter(item => graph.ancestorsOf(item).length === 0);
  if (!describeFound(catalog, items)) return rowsOf(tops, graph);
  return groupBy(
    tops.toSorted((a, b) => Number(a.role === 'note') - Number(b.role === 'note')),
    ({ kind }) => kind,
  ).map(([kind, some]) => ({
    label: `${catalog.labelOf(kind).replace(/^note/, 'Note')}s`,
    description: String(some.length),
    isUnfolded: some.length <= MAX_UNFOLDED && some.some(({ role }) => role !== 'note'),
    children: () => rowsOf(some, graph),
  }));
}
