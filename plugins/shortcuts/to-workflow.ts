import { WorkbenchError } from '../../src/api';
import { isClosed, type Task, type TaskRelations } from '../tasks/contract';
import type { WorkflowJson } from '../workflows/contract';

const PROMPT =
  'Carry out the tracker task below. Tick what you finish, and complete the task once it is done.';

export interface Plan {
  workflow: WorkflowJson & { name: string };
  /** Open blockers that are not below the epic. The tasks that they hold up wait for a person's approval. */
  outside: string[];
}

/** The open tasks at or below `top` that have no open child, which is where the work is. */
function workBelow(top: Task, relations: TaskRelations): Task[] {
  const reached = new Set([top]);
  const openChildren = (task: Task): Task[] => relations.childrenOf(task).filter(child => !isClosed(child));
  for (const task of reached) for (const child of openChildren(task)) reached.add(child);
  return [...reached].filter(task => openChildren(task).length === 0);
}

export function planFor(epic: Task, relations: TaskRelations, hasContext: boolean): Plan {
  const work = workBelow(epic, relations).filter(task => task !== epic);
  if (work.length === 0)
    throw new WorkbenchError('no-tasks', `${epic.id} has no open task below it, so there is nothing to run.`);
  const outside = new Set<string>();
  const tasks = work.map(task => {
    const blockers = [task, ...relations.ancestorsOf(task)]
      .flatMap(held => relations.blockersOf(held))
      .filter(blocker => !isClosed(blocker));
    const awaited = new Set(
      blockers.flatMap(blocker => workBelow(blocker, relations)).filter(other => other !== task),
    );
    const foreign = [...awaited].filter(other => !work.includes(other)).map(({ id }) => id);
    for (const id of foreign) outside.add(id);
    return {
      id: task.id,
      title: task.title,
      trackerTask: task.id,
      prompt: hasContext ? `${PROMPT}\n\n#{related}` : PROMPT,
      dependencies: work.filter(other => awaited.has(other)).map(({ id }) => id),
      ...(foreign.length > 0 && {
        approval: true,
        description: `Approve this once ${foreign.join(', ')} is done.`,
      }),
    };
  });
  return {
    workflow: { name: epic.title || epic.id, description: `The open tasks of [[task:${epic.id}]].`, tasks },
    outside: [...outside],
  };
}
