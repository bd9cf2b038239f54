import { phaseOf } from '../../../src/api';
import { isClosed, type Task, type TaskRelations } from '../contract';

type Groups = Map<string, Task[]>;

export interface Standing {
  openBlockers?: string[];
  implicitStatus?: string;
  implicitStatusFrom?: string;
  children?: string[];
}

const NONE: readonly Task[] = [];

function add(groups: Groups, id: string, task: Task): void {
  const group = groups.get(id);
  if (group) group.push(task);
  else groups.set(id, [task]);
}

/** Whether this status leaves a task waiting to be started. As in Beans, an unknown one does, but not a word such as `done`. */
export function isWaiting({ status }: Pick<Task, 'status'>): boolean {
  const phase = phaseOf(status);
  return status !== 'in-progress' && status !== 'draft' && phase !== 'done' && phase !== 'dropped';
}

/** Its look-up tables are built on first need, since a plain list wants none. */
export class TaskGraph implements TaskRelations {
  private byId: Map<string, Task> | undefined;
  private edges: { children: Groups; blockers: Groups; blocked: Groups } | undefined;

  /** `unreadable` holds the ids of broken files. Nobody knows whether those are closed, so they still block. */
  constructor(
    readonly tasks: readonly Task[],
    readonly prefix: string,
    readonly unreadable: ReadonlySet<string> = new Set(),
  ) {}

  get(id: string): Task | undefined {
    this.byId ??= new Map(this.tasks.map(task => [task.id, task]));
    return id === '' ? undefined : (this.byId.get(id) ?? this.byId.get(this.prefix + id));
  }

  /** The graph as it would be with these tasks changed or added. */
  with(...changed: Task[]): TaskGraph {
    const others = this.tasks.filter(task => !changed.some(({ id }) => id === task.id));
    return new TaskGraph([...others, ...changed], this.prefix, this.unreadable);
  }

  ancestorsOf(task: Task): Task[] {
    const chain = new Set<Task>();
    for (let next = this.get(task.parent); next && next.id !== task.id && !chain.has(next);) {
      chain.add(next);
      next = this.get(next.parent);
    }
    return [...chain];
  }

  childrenOf(task: Task): readonly Task[] {
    return this.links().children.get(task.id) ?? NONE;
  }

  blockersOf(task: Task): readonly Task[] {
    return this.links().blockers.get(task.id) ?? NONE;
  }

  blockedBy(task: Task): readonly Task[] {
    return this.links().blocked.get(task.id) ?? NONE;
  }

  /** The ids of what holds up the task or one of its ancestors. */
  openBlockersOf(task: Task): string[] {
    return [task, ...this.ancestorsOf(task)].flatMap(held => [
      ...this.blockersOf(held).flatMap(blocker => (isClosed(blocker) ? [] : [blocker.id])),
      ...held.blockedBy.filter(id => this.unreadable.has(id)),
    ]);
  }

  isBlocked(task: Task): boolean {
    return this.openBlockersOf(task).length > 0;
  }

  closedAncestorOf(task: Task): Task | undefined {
    return this.ancestorsOf(task).find(isClosed);
  }

  isReady(task: Task): boolean {
    return isWaiting(task) && !this.isBlocked(task) && !this.closedAncestorOf(task);
  }

  /** What a task's own file does not tell. Undefined keys are left out when it is printed. */
  standingOf(task: Task): Standing {
    const idsOf = (ids: string[]): string[] | undefined => (ids.length > 0 ? [...new Set(ids)] : undefined);
    const closed = isClosed(task) ? undefined : this.closedAncestorOf(task);
    return {
      openBlockers: idsOf(isClosed(task) ? [] : this.openBlockersOf(task)),
      implicitStatus: closed?.status,
      implicitStatusFrom: closed?.id,
      children: idsOf(this.childrenOf(task).map(({ id }) => id)),
    };
  }

  /** The groups of files that share an id. */
  clashes(): Task[][] {
    if (new Set(this.tasks.map(({ id }) => id)).size === this.tasks.length) return [];
    const groups: Groups = new Map();
    for (const task of this.tasks) add(groups, task.id, task);
    return [...groups.values()].filter(group => group.length > 1);
  }

  private links(): NonNullable<TaskGraph['edges']> {
    if (this.edges) return this.edges;
    const edges = { children: new Map(), blockers: new Map(), blocked: new Map() };
    const seen = new Set<string>();
    const block = (blocker: Task | undefined, held: Task | undefined): void => {
      if (!blocker || !held || seen.has(`${blocker.id}/${held.id}`)) return;
      seen.add(`${blocker.id}/${held.id}`);
      add(edges.blockers, held.id, blocker);
      add(edges.blocked, blocker.id, held);
    };
    for (const task of this.tasks) {
      const parent = this.get(task.parent);
      if (parent) add(edges.children, parent.id, task);
      for (const id of task.blocking) block(task, this.get(id));
      for (const id of task.blockedBy) block(this.get(id), task);
    }
    return (this.edges = edges);
  }
}
