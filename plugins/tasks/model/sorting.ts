import type { Task } from '../contract';
import type { Vocabulary } from './vocabulary';

type Key = 'status' | 'order' | 'priority' | 'type' | 'title' | 'created' | 'updated' | 'id';

const SORTS = {
  default: ['status', 'order', 'priority', 'type', 'title', 'id'],
  status: ['status', 'id'],
  priority: ['priority', 'id'],
  'status-priority-type-title': ['status', 'priority', 'type', 'title', 'id'],
  'priority-status-type-title': ['priority', 'status', 'type', 'title', 'id'],
  updated: ['updated', 'id'],
  created: ['created', 'id'],
  id: ['id'],
} satisfies Record<string, Key[]>;

export type SortMode = keyof typeof SORTS;

/** Above every character of a real key, so that tasks without one come last. */
const UNRANKED = '\uffff';

/** Has as many digits for any date. */
const newestFirst = (time: string): string => String(5e15 - (Date.parse(time) || 0));

function keyOf(key: Key, vocabulary: Vocabulary): (task: Task) => string {
  switch (key) {
    case 'order':
      return task => task.order || UNRANKED;
    case 'title':
      return task => task.title.toLowerCase();
    case 'created':
      return task => newestFirst(task.createdAt);
    case 'updated':
      return task => newestFirst(task.updatedAt);
    case 'id':
      return task => task.id;
    default: {
      const ranks = new Map(vocabulary[key].map((value, rank) => [value, rank]));
      return task => String.fromCharCode(ranks.get(task[key]) ?? ranks.size);
    }
  }
}

export function sortTasks(
  tasks: readonly Task[],
  vocabulary: Vocabulary,
  mode: SortMode = 'default',
): Task[] {
  const keys = SORTS[mode].map(key => keyOf(key, vocabulary));
  // One text for each task is quicker to compare than its keys one by one.
  return tasks
    .map(task => ({ task, text: keys.map(key => key(task)).join('\0') }))
    .sort((a, b) => (a.text < b.text ? -1 : Number(a.text > b.text)))
    .map(({ task }) => task);
}
