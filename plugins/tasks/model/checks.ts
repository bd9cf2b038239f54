import type { Problem } from '../../../src/api';
import type { Task } from '../contract';
import { KEYS } from '../format/read';
import { allCycles } from './cycles';
import type { TaskGraph } from './graph';
import { hierarchyFault, valueFaults, type Vocabulary } from './vocabulary';

export interface TaskFault extends Pick<Problem, 'rule' | 'severity' | 'message'> {
  task: Task;
  /** The frontmatter key at fault, and the id that it names. */
  key?: string;
  target?: string;
  cycle?: string[];
}

export function linksOf(task: Task): { key: string; target: string }[] {
  return (['parent', 'blocking', 'blockedBy'] as const).flatMap(field =>
    [task[field]].flat().flatMap(target => (target ? [{ key: KEYS[field], target }] : [])),
  );
}

export function clashMessage(id: string, paths: readonly string[]): string {
  return `The id ${id} belongs to ${paths.length} files: ${paths.join(' and ')}. Rename or remove one.`;
}

function ownFaults(task: Task, graph: TaskGraph, vocabulary: Vocabulary): TaskFault[] {
  const faults: TaskFault[] = [];
  for (const link of linksOf(task)) {
    const other = graph.get(link.target);
    const error = { task, ...link, severity: 'error' } as const;
    if (other?.id === task.id) {
      faults.push({ ...error, rule: 'task-self-link', message: `"${link.key}" names the task itself.` });
    } else if (!other && !graph.unreadable.has(link.target)) {
      const message = `"${link.key}" names ${link.target}, and there is no such task.`;
      faults.push({ ...error, rule: 'task-dangling-link', message });
    } else if (other && link.key === KEYS.parent) {
      const message = hierarchyFault(task.type, other);
      if (message) faults.push({ task, ...link, rule: 'task-hierarchy', severity: 'warning', message });
    }
  }
  return [...faults, ...valueFaults(task, vocabulary).map(fault => ({ task, ...fault }))];
}

/** What is wrong among tasks that each parse. */
export function faultsIn(graph: TaskGraph, vocabulary: Vocabulary): TaskFault[] {
  const clashes = graph.clashes().flatMap(group => {
    const paths = group.map(({ path }) => path);
    return group.map((task): TaskFault => ({
      task,
      rule: 'task-id-clash',
      severity: 'error',
      message: clashMessage(task.id, paths),
    }));
  });
  const cycles = allCycles(graph).flatMap((cycle): TaskFault[] => {
    const members = cycle.slice(1).flatMap(id => graph.get(id) ?? []);
    const [place] = members.flatMap(task =>
      linksOf(task).flatMap(link =>
        cycle.includes(graph.get(link.target)?.id ?? '') ? [{ task, ...link }] : [],
      ),
    );
    const message = `These tasks wait for each other: ${cycle.join(' → ')}. Remove one of the links.`;
    return place && members.length > 1
      ? [{ ...place, cycle, rule: 'task-cycle', severity: 'error', message }]
      : [];
  });
  return [...clashes, ...graph.tasks.flatMap(task => ownFaults(task, graph, vocabulary)), ...cycles];
}
