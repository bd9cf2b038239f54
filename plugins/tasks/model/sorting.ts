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

function keyOf(key: Key, vocabulary: Vocabulary): (task: Task) => string | number {
  switch (key) {
    case 'order':
      return task => task.order || UNRANKED;
    case 'title':
      return task => task.title.toLowerCase();
    case 'created':
      return task => -Date.parse(task.createdAt) || 0;
    case 'updated':
      return task => -Date.parse(task.updatedAt) || 0;
    case 'id':
      return task => task.id;
    default: {
      const ranks = new Map(vocabulary[key].map((value, rank) => [value, rank]));
      return task => ranks.get(task[key]) ?? ranks.size;
    }
  }
}

export function sortTasks(
  tasks: readonly Task[],
  vocabulary: Vocabulary,
  mode: SortMode = 'default',
): Task[] {
  const columns = SORTS[mode].map(key => tasks.map(keyOf(key, vocabulary)));
  const compare = (a: number, b: number): number => {
    for (let index = 0, column; (column = columns[index]); index++) {
      const left = column[a] ?? 0;
      const right = column[b] ?? 0;
      if (left !== right) return left < right ? -1 : 1;
    }
    return 0;
  };
  return tasks
    .map((_task, index) => index)
    .sort(compare)
    .map(index => tasks[index] as Task);
}
