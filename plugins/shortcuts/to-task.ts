import {
  WorkbenchError,
  didYouMean,
  findAnchor,
  withoutLinks,
  type Item,
  type PluginContext,
} from '../../src/api';
import type { NewTask } from '../tasks/contract';
import { filesOf } from './thread-files';

const LONGEST_TITLE = 100;

/** Those of the reference definitions, such as `[a]: a.md`, whose labels `section` uses. */
function usedBy(section: string, definitions: readonly string[]): string[] {
  const text = section.toLowerCase();
  return definitions.filter(line => {
    const label = /\[[^\]]+\]/.exec(line)?.[0].toLowerCase();
    return label && text.includes(label);
  });
}

async function fromSection(
  { catalog, files, markdown }: PluginContext,
  item: Item,
  anchor: string | undefined,
): Promise<NewTask> {
  if (anchor === undefined) return { title: item.title, body: `Carries out [[${item.id}]].\n` };
  const text = await files.read(item.path, { unsaved: true });
  const { headings, fences, definitions } = await markdown.outline(text);
  const heading = findAnchor({ headings }, anchor)?.heading;
  if (!heading) {
    const anchors = headings.map(other => other.anchor);
    throw new WorkbenchError(
      'not-found',
      `${item.id} has no section "${anchor}".${didYouMean(anchor, anchors) || ` It has: ${anchors.join(', ')}.`}`,
    );
  }
  const end =
    headings.find(({ level, line }) => line > heading.line && level <= heading.level)?.line ?? Infinity;
  const all = text.split(/\r?\n/);
  const lines: string[] = [];
  for (const [index, line] of all.entries()) {
    const number = index + 1;
    const fence = fences.find(({ line: first, endLine }) => first <= number && number <= endLine);
    const isUnderline = number === heading.line + 1 && /^\s*(=+|-+)\s*$/.test(line);
    if (number <= heading.line || number >= end || isUnderline || fence?.language.startsWith('vector-agent'))
      continue;
    lines.push(line);
  }
  const outside = definitions
    .filter(line => line < heading.line || line >= end)
    .map(line => all[line - 1] ?? '');
  for (const line of usedBy(lines.join('\n'), outside)) lines.push(...(lines.at(-1) ? [''] : []), line);
  const title = heading.text.replace(/^\d+(\.\d+)*\.?\s+/, '');
  const body = `From [[${item.id}#${heading.anchor}]].\n\n${lines.join('\n').replace(/^\s*\n/, '')}`;
  return { title, body: await catalog.relink(`${body.trimEnd()}\n`, item.path, 'copy') };
}

async function fromThread(ctx: PluginContext, thread: Item): Promise<NewTask> {
  const { key, title, path, text = '' } = thread;
  const place = (await filesOf(ctx, thread)).map(file => ` on [[/${file}]]`).join('');
  const quote = text.trim().replace(/^/gm, '> ');
  return {
    title: withoutLinks(title).slice(0, LONGEST_TITLE),
    body: `From [[${key}|a review thread]]${place}.\n\n${await ctx.catalog.relink(quote, path, 'copy')}\n`,
  };
}

export async function taskFrom(ctx: PluginContext, item: Item, anchor: string | undefined): Promise<NewTask> {
  if (item.role === 'thread') return fromThread(ctx, item);
  if (item.role !== undefined && item.role !== 'record') return fromSection(ctx, item, anchor);
  throw new WorkbenchError(
    'invalid-input',
    `${item.id} is a ${item.kind}. Name a decision, a note, a section of one, or a review thread.`,
  );
}
