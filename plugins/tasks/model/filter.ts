import type { Task } from '../contract';
import type { TaskGraph } from './graph';

/** Any value within a list, and every field that is set. */
export interface TaskFilter {
  text?: string;
  status?: string[];
  type?: string[];
  priority?: string[];
  tag?: string[];
  noStatus?: string[];
  noType?: string[];
  noPriority?: string[];
  noTag?: string[];
  parent?: string;
  hasParent?: boolean;
  noParent?: boolean;
  hasBlocking?: boolean;
  noBlocking?: boolean;
  isBlocked?: boolean;
  ready?: boolean;
}

export function admits(value: string, wanted?: readonly string[], unwanted?: readonly string[]): boolean {
  return (!wanted?.length || wanted.includes(value)) && !unwanted?.includes(value);
}

/** Applies all but the text, which is for `TaskSearch`. The order of `tasks` is kept. */
export function filterTasks(graph: TaskGraph, filter: Omit<TaskFilter, 'text'>, tasks = graph.tasks): Task[] {
  const { tag, noTag, parent } = filter;
  const fullId = (id: string): string => graph.get(id)?.id ?? id;
  return tasks.filter(
    task =>
      admits(task.status, filter.status, filter.noStatus) &&
      admits(task.type, filter.type, filter.noType) &&
      admits(task.priority, filter.priority, filter.noPriority) &&
      (!tag?.length || tag.some(name => task.tags.includes(name))) &&
      !noTag?.some(name => task.tags.includes(name)) &&
      (!parent || fullId(task.parent) === fullId(parent)) &&
      (!filter.hasParent || task.parent !== '') &&
      (!filter.noParent || task.parent === '') &&
      (!filter.hasBlocking || graph.blockedBy(task).length > 0) &&
      (!filter.noBlocking || graph.blockedBy(task).length === 0) &&
      (!filter.isBlocked || graph.isBlocked(task)) &&
      (!filter.ready || graph.isReady(task)),
  );
}

/** Empty when the filter lets everything through. */
export function describeFilter({ text, status, type, priority, tag, ready, isBlocked }: TaskFilter): string {
  const lists = [status, type, priority, tag?.map(name => `#${name}`)].map(values => values?.join(' or '));
  return [text?.trim() && `"${text.trim()}"`, ...lists, ready && 'ready', isBlocked && 'blocked']
    .filter(Boolean)
    .join(', ');
}
