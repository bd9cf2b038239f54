// Which tasks a piece of work takes, and in what order. It changes nothing.
import { isOpenTask, type Item, type ItemGraph, type PluginContext } from '../../../src/api';
import type { PlannedTask, Work } from '../../run-records/contract';
import { someOf, type Parts } from '../parts';

const CONTAINER_TYPES = ['milestone', 'epic'];
const PRIORITIES = ['critical', 'high', 'normal', 'low', 'deferred'];

export interface Plan extends Pick<Work, 'tasks' | 'containers'> {
  leftOut: { id: string; reason: string }[];
  /** The tasks and all above them. */
  items: Item[];
  /** Files that hold several of the tasks. Such a list is often meant to be done from the top, without saying so. */
  lists: string[];
}

const isOptional = ({ tags }: Item): boolean => tags.includes('optional');

function rankOf({ priority = '' }: Item): number {
  return PRIORITIES.indexOf(PRIORITIES.includes(priority) ? priority : 'normal');
}

export function isContainer(graph: ItemGraph, item: Item): boolean {
  return (
    item.role !== 'task' ||
    CONTAINER_TYPES.includes(item.type ?? '') ||
    graph.childrenOf(item).some(child => child.role === 'task' && !isOptional(child))
  );
}

/** The open tasks below an item, at any depth. */
export function openTasksBelow(graph: ItemGraph, item: Item): Item[] {
  const below = new Set(graph.childrenOf(item));
  for (const next of below) for (const child of graph.childrenOf(next)) below.add(child);
  return [...below].filter(task => isOpenTask(task) && !task.external && task.key !== item.key);
}

const idIn = (key: string): string => key.slice(key.indexOf(':') + 1);

/** Task files that do not parse, which the catalog leaves out. Nobody knows whether their tasks are done. */
async function unreadableTasks(
  { catalog, files }: PluginContext,
  open: readonly Item[],
): Promise<{ id: string; path: string; text: string }[]> {
  const paths = await catalog.paths();
  const problems = await Promise.all(
    [...new Set(open.map(({ kind }) => kind))].map(kind => catalog.problems(kind)),
  );
  const unreadable = [];
  for (const path of new Set(
    problems.flat().flatMap(({ path, severity }) => (severity === 'error' ? path : [])),
  )) {
    const id = paths.nameAt(path);
    if (id && (await catalog.at(path)).length === 0)
      unreadable.push({ id, path, text: await files.read(path).catch(() => '') });
  }
  return unreadable;
}

/** Without `scope`, it takes the whole project. */
export async function planWork({ ctx, records }: Parts, scope: Item | undefined): Promise<Plan> {
  const [graph, all] = [await ctx.catalog.graph(), await ctx.catalog.list()];
  const holderOf = records.holderFinder({ id: 'new' });
  const inScope = scope && new Set([scope, ...openTasksBelow(graph, scope)].map(({ key }) => key));
  const open = all.filter(item => isOpenTask(item) && !item.external && (inScope?.has(item.key) ?? true));
  const unreadable = await unreadableTasks(ctx, open);
  /** Such a file's `parent` cannot be read, so it counts as part of each container that it mentions. */
  const unreadableBelow = (item: Item): typeof unreadable =>
    unreadable.filter(({ text }) =>
      [item, ...openTasksBelow(graph, item)].some(one => isContainer(graph, one) && text.includes(one.id)),
    );
  const counts = new Map<string, number>();
  for (const { key, role } of all) if (role === 'task') counts.set(key, (counts.get(key) ?? 0) + 1);

  /** A container stands for the tasks in it, unless it has none that is needed. */
  function keysFor(item: Item): string[] {
    const leaves = openTasksBelow(graph, item).filter(task => !isContainer(graph, task) && !isOptional(task));
    const isWhole = item.role === 'task' && leaves.length > 0;
    return (isWhole ? leaves : [item]).map(({ key }) => key);
  }

  function reasonToLeave(task: Item): string | undefined {
    const holder = holderOf(task.key);
    if (holder) return `it is ${holder}`;
    if (!graph.isWaiting(task))
      return graph.isWaiting({ ...task, key: '' })
        ? 'what it belongs to is closed'
        : `its status is ${task.status}`;
    if (counts.get(task.key) !== 1) return 'several tasks have this id';
    const blockers = [task, ...graph.ancestorsOf(task)]
      .flatMap(({ links }) => links.filter(({ type }) => type === 'blocked-by'))
      .map(({ target }) => idIn(target).toLowerCase());
    const blocker = unreadable.find(({ id }) => blockers.includes(id));
    if (blocker) return `it is blocked by ${blocker.id}, which cannot be read`;
    return isOptional(task) && task.key !== scope?.key ? 'it is optional' : undefined;
  }

  const leftOut = (scope ? unreadableBelow(scope) : unreadable).map(({ id, path }) => ({
    id,
    reason: `${path} cannot be read`,
  }));
  let waiting: { task: Item; dependencies: string[] }[] = [];
  for (const task of open.filter(item => !isContainer(graph, item)).sort((a, b) => rankOf(a) - rankOf(b))) {
    const reason = reasonToLeave(task);
    if (reason) leftOut.push({ id: task.id, reason });
    else waiting.push({ task, dependencies: [...new Set(graph.openBlockersOf(task).flatMap(keysFor))] });
  }

  // What never becomes ready waits on a task that is not taken, or on a cycle.
  const planned = new Map<string, PlannedTask>();
  const items = new Set(scope ? [scope] : []);
  for (
    let before = -1;
    before !== planned.size;
    waiting = waiting.filter(({ task }) => !planned.has(task.key))
  ) {
    before = planned.size;
    for (const { task, dependencies } of waiting) {
      if (!dependencies.every(key => planned.has(key))) continue;
      const { key: id, id: item, title } = task;
      planned.set(id, { id, item, title, dependencies, status: 'pending', attempts: 0 });
      for (const related of [task, ...graph.ancestorsOf(task)]) items.add(related);
    }
  }
  for (const { task, dependencies } of waiting) {
    const blockers = dependencies.filter(key => !planned.has(key)).map(idIn);
    leftOut.push({ id: task.id, reason: `it is blocked by ${someOf(blockers)}` });
  }

  const containers = open
    .filter(
      item => isContainer(graph, item) && counts.get(item.key) === 1 && unreadableBelow(item).length === 0,
    )
    .sort((a, b) => graph.ancestorsOf(b).length - graph.ancestorsOf(a).length)
    .map(item => ({ key: item.key, tasks: keysFor(item) }))
    .filter(({ tasks }) => tasks.every(key => planned.has(key)));
  const listed = open.filter(({ key, endLine }) => endLine && planned.has(key)).map(({ path }) => path);
  const lists = [...new Set(listed.filter((path, index) => listed.indexOf(path) < index))];
  return { tasks: [...planned.values()], containers, leftOut, items: [...items], lists };
}
