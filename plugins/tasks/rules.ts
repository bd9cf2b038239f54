import type { PluginContext, Problem } from '../../src/api';
import { Validation, type Rule } from '../validation/contract';
import { readTaskFile } from './format/read';
import { faultsIn, type TaskFault } from './model/checks';
import type { TaskFolder } from './store/folder';

/** Dangling links, cycles, id clashes, hierarchy and unknown values. It repairs nothing: a missing task may be on another branch. */
export function taskRule(ctx: PluginContext<unknown>, folder: TaskFolder): Rule {
  const { files } = ctx;

  async function fenceProblems(path: string): Promise<Problem[]> {
    const { fences } = await ctx.markdown.outline(await files.read(path));
    const problems = await ctx.blocks.check(path, fences);
    for (const fence of fences)
      problems.push(...((await ctx.useOptional(Validation)?.checkFence(path, fence)) ?? []));
    return problems;
  }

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
      if (!config) return [];
      const graph = await folder.graph();
      const problems = await Promise.all(faultsIn(graph, config).map(located));
      for (const { path, body } of graph.tasks)
        if (/(```|~~~)\s*vector-/.test(body)) problems.push(...(await fenceProblems(path)));
      return problems;
    },
  };
}
