// An open task below a closed one passes no gate, is never ready, and goes on blocking others.
import { isOpenTask, type Catalog, type Item, type ItemGraph } from '../../src/api';

const MAX_NAMED = 5;

const isClosedTask = (item: Item): boolean => item.role === 'task' && !isOpenTask(item);

function idsOf(items: readonly Item[]): string {
  const more = items.length > MAX_NAMED ? ` and ${items.length - MAX_NAMED} more` : '';
  return (
    items
      .slice(0, MAX_NAMED)
      .map(({ id }) => id)
      .join(', ') + more
  );
}

function blocking(items: readonly Item[], graph: ItemGraph): string {
  const blocked = new Set(items.flatMap(item => graph.blockedBy(item).filter(isOpenTask)));
  return blocked.size > 0 ? `, and will keep blocking ${idsOf([...blocked])}` : '';
}

/** Why an open task is stranded, if it is. */
export function strandedFault(item: Item, graph: ItemGraph): string | undefined {
  const closed = isOpenTask(item) && graph.ancestorsOf(item).find(isClosedTask);
  if (!closed) return undefined;
  return `${item.id} is still open below ${closed.id}, which is ${closed.status}. It cannot be claimed${blocking([item], graph)}. Close it, or give it another parent.`;
}

/** A warning of the open work below a task, if that is closed. It may be as a write is about to leave it. */
export async function strandedBelow(catalog: Catalog, task: Item | undefined): Promise<string | undefined> {
  if (!task || !isClosedTask(task)) return undefined;
  const [items, graph] = await Promise.all([catalog.list(), catalog.graph()]);
  const below = new Set(items.filter(({ key }) => key === task.key).flatMap(item => graph.childrenOf(item)));
  for (const item of below) for (const child of graph.childrenOf(item)) below.add(child);
  const open = [...below].filter(isOpenTask);
  if (open.length === 0) return undefined;
  return `${task.id} is ${task.status}, but work below it is open: ${idsOf(open)}. That cannot be claimed${blocking(open, graph)}. Close it, or give it another parent.`;
}
