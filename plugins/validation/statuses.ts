// A status that an item's source does not list, in every kind of item. A task with one would silently count as open.
import {
  didYouMean,
  eachGivingWay,
  giveWay,
  lineAt,
  normalStatus,
  phaseOf,
  readFrontmatter,
  type Catalog,
  type Item,
  type PluginContext,
  type Problem,
} from '../../src/api';
import type { Rule } from './contract';
import { FIELD_RULE } from './fields';
import { foldForeign } from './foreign';

async function faultOf(catalog: Catalog, item: Item): Promise<string | undefined> {
  const { status, path, role, external, endLine } = item;
  if (!status || external || path === '') return undefined;
  const names = (await catalog.statusesOf(item)).map(({ name }) => name);
  if (names.length === 0 || names.some(name => normalStatus(name) === normalStatus(status))) return undefined;
  const hint = didYouMean(status, names);
  // Other tools' files may use any usual word, their decisions words of their own, and their task lines any mark.
  const mayBeMeant = phaseOf(status) !== undefined || (!hint && (role !== 'task' || endLine !== undefined));
  if (mayBeMeant && (await catalog.paths()).isForeign(path)) return undefined;
  return `The status "${status}" is not one of: ${names.join(', ')}.${hint}`;
}

function lineOfStatus({ status = '', line, endLine }: Item, text: string): number {
  const frontmatter = endLine === undefined ? readFrontmatter(text) : undefined;
  if (frontmatter?.fields.status !== undefined) return frontmatter.lineOf(['status']);
  return Math.max(line, lineAt(text, Math.max(0, text.indexOf(status))));
}

/** Empty where the item's parser has already said something of that line. `known` saves gathering what it said. */
export async function statusProblems(
  { catalog, files }: PluginContext,
  item: Item,
  known?: readonly Problem[],
): Promise<Problem[]> {
  const message = await faultOf(catalog, item);
  if (!message) return [];
  const { path, kind } = item;
  const line = lineOfStatus(item, await files.read(path).catch(() => ''));
  const isReported = (known ?? (await catalog.problems(kind))).some(
    other => other.path === path && other.line === line,
  );
  return isReported ? [] : [{ path, line, rule: FIELD_RULE, severity: 'warning', message }];
}

const isAlike = (a: Item, b: Item): boolean =>
  a.status === b.status && a.type === b.type && a.kind === b.kind;

/** Items of one type in one folder share their statuses, so one that is valid speaks for all with its word. */
async function groupsOf(items: readonly Item[]): Promise<Iterable<Item[]>> {
  const groups = new Map<string, Item[]>();
  let last: { item: Item; folder: string; group: Item[] } | undefined;
  await eachGivingWay(items, item => {
    const { kind, type, status, path } = item;
    if (!status) return;
    const folder = path.slice(0, path.lastIndexOf('/') + 1);
    if (folder !== last?.folder || !isAlike(item, last.item)) {
      const key = `${kind}\n${type}\n${status}\n${folder}`;
      last = { item, folder, group: groups.get(key) ?? [] };
      groups.set(key, last.group);
    }
    last.group.push(item);
  });
  return groups.values();
}

export function statusRule(ctx: PluginContext): Rule {
  return {
    id: 'statuses',
    async check() {
      const problems: Problem[] = [];
      let known: readonly Problem[] | undefined;
      for (const group of await groupsOf(await ctx.catalog.list()))
        for (const item of group) {
          if (!(await faultOf(ctx.catalog, item))) break;
          known ??= await ctx.catalog.problems();
          problems.push(...(await statusProblems(ctx, item, known)));
          await giveWay();
        }
      return foldForeign(ctx.catalog, problems);
    },
  };
}
