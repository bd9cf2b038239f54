import type { PluginContext, Problem } from '../../src/api';
import type { Rule } from '../validation/contract';
import { readTaskFile } from './format/read';
import { faultsIn, type TaskFault } from './model/checks';
import type { TaskFolder } from './store/folder';

/** Dangling links, cycles, id clashes, hierarchy and unknown values. It repairs nothing: a missing task may be on another branch. */
export function taskRule({ files }: PluginContext<unknown>, folder: TaskFolder): Rule {
  async function located({ task: { path }, key, rule, severity, message }: TaskFault): Promise<Problem> {
    const lineOfKey = async (name: string): Promise<number> =>
      readTaskFile(path, await files.read(path), '').lineOf(name);
    return { path, rule, severity, message, line: key ? await lineOfKey(key).catch(() => 1) : 1 };
  }

  return {
    id: 'tasks',
    async check() {
      // A broken config or an unapproved folder is already reported by the core.
      const config = await folder.config().catch(() => undefined);
      return config ? Promise.all(faultsIn(await folder.graph(), config).map(located)) : [];
    },
  };
}
