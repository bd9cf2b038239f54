// The board's cards: tasks of every kind, in the tracker's columns.
import { normalStatus, type Item, type ItemGraph } from '../../../src/api';
import type { Task } from '../contract';
import type { TaskConfig } from '../store/config';
import { admits, type TaskFilter } from './filter';
import { boardColumns } from './outline';
import { sortTasks } from './sorting';
import { phaseOfStatus } from './vocabulary';

/** A task that lies outside the task folder, such as a document or a line of another tool's list. */
export function isOtherTask({ kind, role, external }: Item): boolean {
  return role === 'task' && kind !== 'task' && !external;
}

/** Such a task, with the tracker's status that is nearest to its own. */
export interface OtherTask {
  item: Item;
  status: string;
}

/** The column with its status's name or, failing that, the first in its phase. */
function columnOf({ status = '', phase = 'open' }: Item, columns: readonly string[]): string | undefined {
  const inPhase = columns.filter(column => phaseOfStatus(column) === phase);
  return (
    inPhase.find(column => column === normalStatus(status)) ??
    inPhase.find(column => column !== 'draft') ??
    inPhase[0]
  );
}

/** The tracker's filter, for a task of another kind. */
function passes(item: Item, column: string, filter: TaskFilter, graph: ItemGraph): boolean {
  const { tag = [], noTag = [], text = '' } = filter;
  const words = text.toLowerCase().split(/\s+/);
  return (
    admits(column, filter.status, filter.noStatus) &&
    admits(item.type ?? 'task', filter.type, filter.noType) &&
    admits(item.priority ?? 'normal', filter.priority, filter.noPriority) &&
    (tag.length === 0 || tag.some(name => item.tags.includes(name))) &&
    !noTag.some(name => item.tags.includes(name)) &&
    words.every(word => `${item.id} ${item.title}`.toLowerCase().includes(word)) &&
    (!filter.parent || graph.ancestorsOf(item)[0]?.id === filter.parent) &&
    (!filter.ready || graph.isReady(item)) &&
    (!filter.isBlocked || graph.openBlockersOf(item).length > 0)
  );
}

/** The tasks of other kinds among `items` that pass `filter`. */
export function otherTasks(
  items: readonly Item[],
  config: TaskConfig,
  graph: ItemGraph,
  filter?: TaskFilter,
): OtherTask[] {
  // Thousands of tasks share a few statuses.
  const columns = new Map<string, string | undefined>();
  return items.filter(isOtherTask).flatMap(item => {
    const name = `${item.phase} ${item.status}`;
    if (!columns.has(name)) columns.set(name, columnOf(item, config.status));
    const status = columns.get(name);
    return status && (!filter || passes(item, status, filter, graph)) ? [{ item, status }] : [];
  });
}

/** The cards by column. `matches` are the tracker's tasks that pass `filter`. */
export function cardsOf(
  { config, matches }: { config: TaskConfig; matches: readonly Task[] },
  items: readonly Item[],
  graph: ItemGraph,
  filter: TaskFilter = {},
): Map<string, Item[]> {
  const own = new Map(items.filter(({ kind }) => kind === 'task').map(item => [item.path, item]));
  const tasks = sortTasks(matches, config);
  const cards = new Map(boardColumns(config.status, tasks).map(status => [status, [] as Item[]]));
  // Only the tracker's tasks have a rank, so they come first.
  for (const { status, path } of tasks) cards.get(status)?.push(...[own.get(path) ?? []].flat());
  for (const { item, status } of otherTasks(items, config, graph, filter)) cards.get(status)?.push(item);
  return cards;
}
