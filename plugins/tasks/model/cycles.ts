// A cycle is a deadlock among starts and ends. A task starts after its blockers end and its parent starts, and ends
// after it starts and its children end. So siblings may block each other, but no task may block its own ancestor.
import type { Task } from '../contract';
import type { TaskGraph } from './graph';

export type Moment = `${'start' | 'end'} ${string}`;

const idAt = (moment: Moment): string => moment.slice(moment.indexOf(' ') + 1);

function awaitedBy(graph: TaskGraph, moment: Moment): Moment[] {
  const task = graph.get(idAt(moment));
  if (!task) return [];
  const endOf = ({ id }: Task): Moment => `end ${id}`;
  if (moment.startsWith('end')) return [`start ${task.id}`, ...graph.childrenOf(task).map(endOf)];
  const parent = graph.get(task.parent);
  return [...graph.blockersOf(task).map(endOf), ...(parent ? [`start ${parent.id}` as const] : [])];
}

/** The ids around a loop, with the first one repeated at the end. */
function idsAround(loop: readonly Moment[]): string[] {
  const ids = loop.map(idAt).filter((id, index, all) => id !== all[index - 1]);
  return ids.length > 1 && ids[0] === ids.at(-1) ? ids : [...ids, ids[0] ?? ''];
}

/** The shortest cycle through the link by which `waiter` waits for `awaited`, if there is one. */
export function cycleThrough(graph: TaskGraph, waiter: Moment, awaited: Moment): string[] | undefined {
  const cameFrom = new Map<Moment, Moment | undefined>([[awaited, undefined]]);
  for (const moment of cameFrom.keys()) {
    if (moment === waiter) {
      const trail: Moment[] = [];
      for (let at: Moment | undefined = moment; at; at = cameFrom.get(at)) trail.push(at);
      return idsAround([waiter, ...trail.reverse()]);
    }
    for (const next of awaitedBy(graph, moment)) if (!cameFrom.has(next)) cameFrom.set(next, moment);
  }
  return undefined;
}

/** At least one cycle of every tangle. It keeps its own stack, since a chain may be thousands long. */
export function allCycles(graph: TaskGraph): string[][] {
  const cycles = new Map<string, string[]>();
  const visited = new Set<Moment>();
  const trail: { moment: Moment; pending: Moment[] }[] = [];
  const depthOf = new Map<Moment, number>();
  const enter = (moment: Moment): void => {
    if (visited.has(moment)) return;
    visited.add(moment);
    depthOf.set(moment, trail.length);
    trail.push({ moment, pending: awaitedBy(graph, moment) });
  };
  for (const { id } of graph.tasks) {
    enter(`end ${id}`);
    for (let top; (top = trail.at(-1));) {
      const next = top.pending.pop();
      if (next === undefined) {
        depthOf.delete(top.moment);
        trail.pop();
      } else if (depthOf.has(next)) {
        const ids = idsAround(trail.slice(depthOf.get(next)).map(({ moment }) => moment));
        cycles.set([...new Set(ids)].sort().join('/'), ids);
      } else enter(next);
    }
  }
  return [...cycles.values()];
}
