import type { PluginContext, Problem } from '../../src/api';
import type { Rule } from '../validation/contract';
import type { Task } from './contract';
import { KEYS, readTaskFile, spellingOf, type TaskFile } from './format/read';
import { faultsIn, type TaskFault } from './model/checks';
import type { TaskGraph } from './model/graph';
import type { TaskFolder } from './store/folder';

const LINK_KEYS = [KEYS.parent, KEYS.blocking, KEYS.blockedBy];

/** Dangling links, cycles, id clashes, hierarchy and unknown values. It repairs nothing: a missing task may be on another branch. */
export function taskRule(ctx: PluginContext<unknown>, folder: TaskFolder): Rule {
  const { files } = ctx;

  const fileOf = (path: string): Promise<TaskFile | undefined> =>
    files
      .read(path)
      .then(text => readTaskFile(path, text, ''))
      .catch(() => undefined);

  /** Beans passes over a key such as `blocked-by`, so a fault in its links is no error. */
  async function hasRespelledLink(task: Task | undefined, keys: readonly string[]): Promise<boolean> {
    const file = task && (await fileOf(task.path));
    return keys.some(key => file && spellingOf(key, file.frontmatter) !== key);
  }

  async function located(fault: TaskFault, graph: TaskGraph): Promise<Problem> {
    const { task, key, cycle, rule, message } = fault;
    const line = (key && (await fileOf(task.path))?.lineOf(key)) || 1;
    const respelled = await Promise.all(
      cycle?.map(id => hasRespelledLink(graph.get(id), LINK_KEYS)) ?? [
        hasRespelledLink(task, key ? [key] : []),
      ],
    );
    return {
      path: task.path,
      rule,
      severity: respelled.includes(true) ? 'warning' : fault.severity,
      message,
      line,
    };
  }

  return {
    id: 'tasks',
    async check() {
      // A broken config or an unapproved folder is already reported by the core.
      const config = await folder.config().catch(() => undefined);
      if (!config) return [];
      const graph = await folder.graph();
      return Promise.all(faultsIn(graph, config).map(fault => located(fault, graph)));
    },
  };
}
