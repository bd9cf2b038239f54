import type { Item, ItemGraph } from '../../../src/api';
import type { Task } from '../contract';
import type { TaskGraph } from './graph';

export const GROUPS = ['active', 'draft', 'completed', 'scrapped'] as const;

export type Group = (typeof GROUPS)[number];

/** Custom and unknown statuses are active, so that no task is out of sight. */
export function groupOf({ status }: Pick<Task, 'status'>): Group {
  return GROUPS.find(group => group === status) ?? 'active';
}

/** Some tasks as a tree, each below its nearest ancestor among them. Tasks go by path, since ids may clash. */
export class TaskOutline {
  readonly tasks: ReadonlyMap<string, Task>;
  /** Tasks of other kinds go by key, since one file may hold many. */
  readonly others = new Map<string, Item>();
  private readonly parents = new Map<string, string>();
  private readonly children = new Map<string | undefined, string[]>();

  constructor(
    sorted: readonly Task[],
    readonly graph: TaskGraph,
    others: readonly Item[] = [],
    readonly itemGraph?: ItemGraph,
  ) {
    this.tasks = new Map(sorted.map(task => [task.path, task]));
    for (const task of sorted) {
      const ancestors = graph.ancestorsOf(task);
      // In a loop of parents nobody would be at the top.
      const isInLoop = graph.get((ancestors.at(-1) ?? task).parent)?.id === task.id;
      const parent = isInLoop ? undefined : ancestors.find(({ path }) => this.tasks.has(path))?.path;
      this.add(task.path, parent);
    }
    for (const item of others) this.others.set(this.others.has(item.key) ? item.path : item.key, item);
    const rowOf = ({ kind, path, key }: Item): string => (kind === 'task' ? path : key);
    for (const [row, item] of this.others) {
      const ancestors = itemGraph?.ancestorsOf(item) ?? [];
      const isInLoop = itemGraph?.ancestorsOf(ancestors.at(-1) ?? item).some(({ key }) => key === item.key);
      this.add(row, isInLoop ? undefined : ancestors.map(rowOf).find(above => this.has(above)));
    }
  }

  get size(): number {
    return this.tasks.size + this.others.size;
  }

  has(row: string): boolean {
    return this.tasks.has(row) || this.others.has(row);
  }

  childrenOf(path?: string): string[] {
    return this.children.get(path) ?? [];
  }

  parentOf(path: string): string | undefined {
    return this.parents.get(path);
  }

  private add(row: string, parent: string | undefined): void {
    if (parent) this.parents.set(row, parent);
    if (!this.children.get(parent)?.push(row)) this.children.set(parent, [row]);
  }
}

/** From the start of the work to its end, whatever order the statuses sort in. */
export function boardColumns(statuses: readonly string[], tasks: readonly Task[]): string[] {
  const all = new Set([...statuses, ...tasks.map(({ status }) => status)]);
  const isBuiltInOrder = statuses[0] === 'in-progress';
  const stage = (status: string): number =>
    ({ draft: -3, todo: isBuiltInOrder ? -2 : 0, completed: 1, scrapped: 2 })[status] ?? 0;
  return [...all].sort((a, b) => stage(a) - stage(b));
}
