// Typing errors in the frontmatter of team plugins' items. Our own parsers report them, where the result is cached.
import { giveWay, isMarkdown, type Item, type PluginContext, type Problem } from '../../src/api';
import type { Rule } from './contract';
import { frontmatterFaults } from './fields';

/** Without statuses, the frontmatter may be meant for another tool. */
async function faultsOf({ catalog, files }: PluginContext, item: Item): Promise<Problem[]> {
  const { path, kind, external, endLine } = item;
  if (!isMarkdown(path) || external || endLine !== undefined) return [];
  if ((await catalog.statusesOf(item)).length === 0) return [];
  const faults = frontmatterFaults(await files.read(path).catch(() => ''));
  const reported = faults.length > 0 ? await catalog.problems(kind) : [];
  return faults
    .filter(({ line }) => !reported.some(other => other.path === path && other.line === line))
    .map(fault => ({ ...fault, path, severity: 'warning' }));
}

/** Empty for an item of a built-in kind. */
export async function teamKindProblems(ctx: PluginContext, item: Item): Promise<Problem[]> {
  return ctx.catalog.teamKinds().includes(item.kind) ? faultsOf(ctx, item) : [];
}

export function teamKindRule(ctx: PluginContext): Rule {
  return {
    id: 'team-kinds',
    async check() {
      const problems: Problem[] = [];
      for (const kind of ctx.catalog.teamKinds()) {
        for (const item of await ctx.catalog.list(kind)) {
          problems.push(...(await faultsOf(ctx, item)));
          await giveWay();
        }
      }
      return problems;
    },
  };
}
