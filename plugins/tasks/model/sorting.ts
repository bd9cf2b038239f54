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
  const sorted: Task[] = [];
  // Most keys have few values, so grouping by one after the other takes half the time of comparing by all.
  function add(alike: readonly Task[], depth: number): void {
    const key = alike.length > 1 && keys[depth];
    if (!key) return alike.forEach(task => sorted.push(task));
    const groups = new Map<string, Task[]>();
    alike.forEach(task => {
      const value = key(task);
      if (!groups.get(value)?.push(task)) groups.set(value, [task]);
    });
    [...groups.keys()].sort().forEach(value => add(groups.get(value) ?? [], depth + 1));
  }
  add(tasks, 0);
  return sorted;
}
