import type { Task } from '../contract';
import { noSuchTask } from '../model/changes';
import { clashMessage } from '../model/checks';
import { filterTasks, type TaskFilter } from '../model/filter';
import { VALUE_FIELDS, checkValue } from '../model/vocabulary';
import type { TaskService } from '../service';

const EXCLUDING = { status: 'noStatus', type: 'noType', priority: 'noPriority' } as const;

/** A mistyped value is refused, where an empty list would pass for an answer. One that a file holds is allowed. */
export async function listTasks(service: TaskService, filter: TaskFilter): Promise<Task[]> {
  const config = await service.folder.config();
  const graph = await service.store.graph();
  for (const field of VALUE_FIELDS) {
    for (const value of [...(filter[field] ?? []), ...(filter[EXCLUDING[field]] ?? [])]) {
      const isHarmless =
        filter[EXCLUDING[field]]?.includes(value) && ['completed', 'scrapped'].includes(value);
      if (!isHarmless && !graph.tasks.some(task => task[field] === value))
        checkValue(field, value, config[field]);
    }
  }
  const { parent } = filter;
  if (parent && !graph.get(parent) && !graph.tasks.some(task => task.parent === parent))
    throw noSuchTask(parent);
  const tasks = filterTasks(graph, filter);
  return filter.ready ? service.unclaimed(tasks) : tasks;
}

/** One line for each file that is left out of a list, and each id that appears twice in it. */
export async function listWarnings(service: TaskService): Promise<string[]> {
  const problems = await service.folder.problems();
  const clashes = (await service.relations()).clashes();
  return [
    ...problems.map(({ path, line, message }) => `${path}:${line}: ${message}`),
    ...clashes.map(group =>
      clashMessage(
        group[0]?.id ?? '',
        group.map(({ path }) => path),
      ),
    ),
  ];
}
