// The board's cards: tasks of every kind, in the tracker's columns.
import { normalStatus, type Item, type ItemGraph } from '../../../src/api';
import { admits, type TaskFilter } from './filter';
import { phaseOfStatus } from './vocabulary';

/** The column with its status's name or, failing that, the first in its phase. */
export function columnOf(
  { status = '', phase = 'open' }: Item,
  columns: readonly string[],
): string | undefined {
  const inPhase = columns.filter(column => phaseOfStatus(column) === phase);
  return (
    inPhase.find(column => column === normalStatus(status)) ??
    inPhase.find(column => column !== 'draft') ??
    inPhase[0]
  );
}

/** The tracker's filter, for a task of another kind. */
export function passes(item: Item, column: string, filter: TaskFilter, graph: ItemGraph): boolean {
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
