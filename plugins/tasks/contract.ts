import { token, type Item, type Surface } from '../../src/api';

/** The `data` of a catalog item of kind `task`. */
export interface Task {
  id: string;
  slug: string;
  /** Project-relative. */
  path: string;
  title: string;
  status: string;
  type: string;
  priority: string;
  tags: string[];
  createdAt: string;
  updatedAt: string;
  /** A manual rank, compared bytewise. Empty if there is none. */
  order: string;
  /** Empty if there is none. */
  parent: string;
  /** This file's own entries only. {@link TaskRelations} joins both spellings. */
  blocking: string[];
  blockedBy: string[];
  /** As Beans reads it, so it normally starts with a line break. */
  body: string;
  /** The hash of the file's bytes. */
  etag: string;
}

export interface NewTask extends Partial<
  Pick<Task, 'status' | 'type' | 'priority' | 'tags' | 'body' | 'parent' | 'blocking' | 'blockedBy'>
> {
  title: string;
  /** Replaces the configured id prefix. */
  prefix?: string;
}

/** An empty `priority`, `parent` or `order` clears it. */
export interface TaskChanges extends Partial<
  Pick<Task, 'title' | 'status' | 'type' | 'priority' | 'parent' | 'order' | 'body'>
> {
  /** Each `old` must occur exactly once. Replacing runs before appending. */
  bodyReplace?: { old: string; new: string }[];
  bodyAppend?: string;
  addTags?: string[];
  removeTags?: string[];
  addBlocking?: string[];
  removeBlocking?: string[];
  addBlockedBy?: string[];
  removeBlockedBy?: string[];
  /** Refuses with `conflict` unless the task still has this etag. */
  ifMatch?: string;
}

export interface ClaimRequest {
  /** Without one, the next ready task of these types and tags. */
  id?: string;
  types?: string[];
  tags?: string[];
  /** Takes `id` even if it is not ready or another worktree holds it. */
  force?: boolean;
}

/** All tasks at one moment. Links to tasks that do not exist are left out. */
export interface TaskRelations {
  readonly tasks: readonly Task[];
  /** By full id, or by the id without its prefix. */
  get(id: string): Task | undefined;
  /** Nearest first. */
  ancestorsOf(task: Task): Task[];
  childrenOf(task: Task): readonly Task[];
  /** Closed ones too. */
  blockersOf(task: Task): readonly Task[];
  blockedBy(task: Task): readonly Task[];
  /** Whether it or an ancestor has a blocker that is not closed. */
  isBlocked(task: Task): boolean;
  /** The nearest closed ancestor, whose status the task inherits. */
  closedAncestorOf(task: Task): Task | undefined;
  isReady(task: Task): boolean;
}

/**
 * Error codes: `not-found`, `duplicate-id`, `invalid-value`, `invalid-parent`, `cycle`, `conflict`, `not-ready`,
 * `nothing-ready`; with the Beans CLI as the store also `cli-not-found`, `cli-timeout`, `cli-parse` and `cli-failed`.
 */
export interface TaskTracker {
  /** From the files, whichever store is set, so it starts no program. */
  relations(): Promise<TaskRelations>;
  get(id: string): Promise<Task>;
  create(task: NewTask): Promise<Task>;
  update(id: string, changes: TaskChanges): Promise<Task>;
  /** Sets a ready task in progress, exactly once across processes and git worktrees. */
  claim(request?: ClaimRequest): Promise<Task>;
}

export const Tasks = token<TaskTracker>('tasks');

/** The board's cards, which are tasks of every kind, by column. */
export const BoardCards = token<() => Promise<Map<string, Item[]>>>('tasks.board-cards');

/** For an action that makes a task: the result of `beans_create` over MCP, and elsewhere that of `task create`. */
export type CreatedTask = { bean: Pick<Task, 'id' | 'title'> };
export const DescribeCreated = token<(task: Task, surface: Surface) => CreatedTask>('tasks.describe-created');

export function isClosed({ status }: { status?: string }): boolean {
  return status === 'completed' || status === 'scrapped';
}
