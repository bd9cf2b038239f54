import { posix } from 'node:path';
import { WorkbenchError, readFrontmatter, type ActionCall, type PluginContext } from '../../../src/api';
import type { Fix } from '../../validation/contract';
import { DOCUMENT_KIND, type DocumentType } from '../contract';
import { TEMPLATE_TYPE, isFolderName, pathFor } from '../names';
import { applyReplacements, isInTitle, mentionsIn, wikilinksIn, type Replacement } from '../prose';
import type { Vault } from '../vault';
import { idTest, withoutExtension } from './documents';
import { fieldText } from './inspect';

type Step = Omit<Fix, 'path'>;

const REPAIRABLE = ['encoding', 'status-folder', 'category-folder'];

async function repairText(
  ctx: PluginContext,
  path: string,
  original: string,
  isTemplate: boolean,
  isId: (text: string) => boolean,
): Promise<{ text: string; steps: Step[] }> {
  const steps: Step[] = [];
  let text = original;
  const step = (type: string, detail: string, repaired: string): void => {
    if (repaired !== text) steps.push({ type, detail });
    text = repaired;
  };
  step('remove_bom', 'Removed the byte order mark', text.replace(/^\uFEFF+/, ''));
  step('normalize_line_endings', 'Changed CRLF to LF', text.replace(/\r+\n/g, '\n'));
  if (isTemplate || !readFrontmatter(text)) return { text, steps };

  const links = wikilinksIn(text, await ctx.markdown.outline(text));
  const stripped: Replacement[] = [];
  for (const link of links) {
    const by = await withoutExtension(ctx.catalog, link.text, path);
    if (by) stripped.push({ ...link, by });
  }
  step('normalize_wikilinks', 'Removed ".md" from links', applyReplacements(text, stripped));
  const outline = await ctx.markdown.outline(text);
  const mentions = mentionsIn(text, outline).filter(id => isId(id.text) && !isInTitle(text, id, outline));
  const linked = mentions.map(mention => ({ ...mention, by: `[[${mention.text}]]` }));
  step('normalize_governed_references', 'Made links of bare ids', applyReplacements(text, linked));
  return { text, steps };
}

/** Frontmatter beats the folder. A category must have its folder already, or a typo would make one. */
async function rightPlace(ctx: PluginContext, path: string, type: DocumentType): Promise<string | undefined> {
  const group =
    type.layout === 'directory' ? '' : fieldText(readFrontmatter(await ctx.files.read(path)), type.layout);
  if (group === undefined) return undefined;
  if (type.layout === 'status' && !type.statuses.includes(group)) return undefined;
  if (
    type.layout === 'category' &&
    !(isFolderName(group) && (await ctx.files.kind(`doc/${type.name}/${group}`)) === 'folder')
  )
    return undefined;
  const place = pathFor(type.name, group, posix.basename(path, '.md'));
  return (await ctx.files.kind(place)) ? undefined : place;
}

/** The rules that each file breaks and that have a repair. */
async function repairable(
  ctx: PluginContext,
  vault: Vault,
  isId: (text: string) => boolean,
): Promise<Map<string, string[]>> {
  const rules = new Map<string, string[]>();
  const add = (path: string, rule: string): unknown => rules.get(path)?.push(rule) ?? rules.set(path, [rule]);
  for (const { path, rule } of await ctx.catalog.problems(DOCUMENT_KIND))
    if (REPAIRABLE.includes(rule)) add(path, rule);
  for (const { path, data } of await vault.items()) {
    if (data.notes?.some(({ rule }) => rule === 'encoding')) add(path, 'encoding');
    if (data.extensions) add(path, 'link-extension');
    if (data.mentions?.some(([id]) => isId(id))) add(path, 'bare-id');
  }
  return rules;
}

export async function repair(ctx: PluginContext, vault: Vault, call: ActionCall): Promise<Fix[]> {
  const { types } = await vault.config();
  const isId = await idTest(vault);
  const fixes: Fix[] = [];
  const queue = [...(await repairable(ctx, vault, isId))].sort(([a], [b]) => (a < b ? -1 : 1));
  for (const [index, [path, rules]] of queue.entries()) {
    call.signal.throwIfAborted();
    call.progress('Repairing documents', index / queue.length);
    const type = types.find(({ name, guessed }) => !guessed && path.startsWith(`doc/${name}/`));
    if (!type) continue;
    try {
      let steps: Step[] = [];
      await ctx.files.update(path, async text => {
        const repaired = await repairText(ctx, path, text, type.name === TEMPLATE_TYPE, isId);
        steps = repaired.steps;
        return repaired.text;
      });
      const made = steps.map(step => ({ ...step, path }));
      fixes.push(...made);
      const place = rules.some(rule => rule.endsWith('-folder')) && (await rightPlace(ctx, path, type));
      if (!place) continue;
      await ctx.files.edit(await ctx.catalog.followMoves([{ path, moveTo: place }]));
      for (const fix of made) fix.path = place;
      fixes.push({ path: place, type: 'move_file', detail: `Moved from ${path}` });
    } catch (error) {
      // The checks that follow report what is left, and the other files still get their repairs.
      if (!(error instanceof WorkbenchError)) throw error;
      ctx.ui.notify('warning', `${path} was not repaired: ${error.message}`);
    }
  }
  return fixes;
}
