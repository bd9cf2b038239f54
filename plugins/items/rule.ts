// Fields that name nothing, in every kind of item. Such a typing error would silently drop a blocker or a citation.
import { posix } from 'node:path';
import {
  filterGivingWay,
  giveWay,
  isOpenTask,
  linkTypeOfField,
  readFrontmatter,
  type Item,
  type ItemLink,
  type PluginContext,
  type Problem,
} from '../../src/api';
import type { Rule } from '../validation/contract';

/** How people say that a field is empty. */
const NOTHING = /^(none|nothing|no|n\/a|-+)$/i;

/** The link check reports what is not tentative. */
const isRelation = ({ type, tentative }: ItemLink): boolean =>
  Boolean(tentative && type && linkTypeOfField(type));

async function danglingRelations(
  { catalog }: PluginContext,
  { kind, path, links }: Item,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const { target, line, type = '' } of links.filter(isRelation)) {
    // A source that links by its own keys checks those itself.
    if (target.startsWith(`${kind}:`)) continue;
    if (NOTHING.test(target) || (await catalog.resolve(target, path))) continue;
    const message = `"${type.replace('-', '_')}" names ${target}, and there is no such item.`;
    problems.push({ path, line, rule: 'broken-link', severity: 'warning', message });
  }
  return problems;
}

/** A name with a wildcard is a glob, unless it exists as it is spelled, as `app/[id]` may. */
async function firstMissing({ files }: PluginContext, entry: string): Promise<string | undefined> {
  let place = '.';
  for (const name of entry.replace(/#.*/s, '').split(/[\\/]/)) {
    place = posix.join(place, name);
    if (await files.kind(place).catch(() => undefined)) continue;
    return /[*?{[]/.test(name) ? undefined : place;
  }
  return undefined;
}

async function missingFiles(ctx: PluginContext, { path, files }: Item): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const [index, entry] of files.entries()) {
    const place = await firstMissing(ctx, entry);
    if (place === undefined) continue;
    const text = await ctx.files.read(path).catch(() => '');
    const line = readFrontmatter(text)?.lineOf(['files', index]) ?? 1;
    const message = `"files" names ${entry}, and the project has no ${place}.`;
    problems.push({ path, line, rule: 'missing-file', severity: 'warning', message });
  }
  return problems;
}

export function fieldRule(ctx: PluginContext): Rule {
  return {
    id: 'item-fields',
    async check() {
      const [items, paths] = await Promise.all([ctx.catalog.list(), ctx.catalog.paths()]);
      const problems: Problem[] = [];
      const namesAny = (item: Item): boolean =>
        (item.role === 'decision' || isOpenTask(item)) &&
        (item.files.length > 0 || ctx.catalog.linksWhere(item, 'typed').some(isRelation));
      for (const item of await filterGivingWay(items, namesAny)) {
        // Of the files that are not ours, only a task with a file of its own has these fields.
        const hasFields = !paths.isForeign(item.path) || (item.role === 'task' && item.endLine === undefined);
        if (item.external || item.path === '' || !hasFields) continue;
        problems.push(...(await danglingRelations(ctx, item)), ...(await missingFiles(ctx, item)));
        await giveWay();
      }
      return problems;
    },
  };
}
