// What no single task's file shows: a slip in the config, and a tie to a task that does not exist.
import { isOpenTask, type Item, type PluginContext, type Problem } from '../../src/api';
import type { Rule } from '../validation/contract';
import { readConfig } from './config';

const PREFIX = 'backlog-task:';

/** A mistyped dependency blocks nothing, so its task would pass for ready. */
function danglingTies(tasks: readonly Item[]): Problem[] {
  const names = new Set(tasks.map(({ name }) => PREFIX + name));
  const [first, ...others] = tasks
    .filter(isOpenTask)
    .flatMap(({ path, links }) =>
      links
        .filter(({ target, tentative }) => tentative && target.startsWith(PREFIX) && !names.has(target))
        .map(({ target, line }) => ({ path, line, name: target.slice(PREFIX.length) })),
    );
  if (!first) return [];
  const more = others.length > 0 ? ` Open tasks have ${others.length} more like it.` : '';
  const message = `There is no task ${first.name}.${more}`;
  return [{ path: first.path, line: first.line, rule: 'broken-link', severity: 'warning', message }];
}

export function backlogRule({ catalog, files }: PluginContext): Rule {
  return {
    id: 'backlog',
    async check() {
      const tasks = await catalog.list('backlog-task');
      if (tasks.length === 0) return [];
      return [...((await readConfig(files))?.problems ?? []), ...danglingTies(tasks)];
    },
  };
}
