import { posix } from 'node:path';
import {
  WorkbenchError,
  didYouMean,
  findAnchor,
  isExternalLink,
  linksIn,
  replaceSpans,
  withoutLinks,
  type Catalog,
  type Item,
  type PluginContext,
} from '../../src/api';
import type { NewTask } from '../tasks/contract';

const LONGEST_TITLE = 100;

/** A relative link would break in another folder, so it is spelled from the project's root. */
async function rooted(catalog: Catalog, line: string, from: string): Promise<string> {
  const isBeside = async (target: string): Promise<boolean> =>
    /^(\.\.?\/|#)/.test(target) ||
    (!(await catalog.resolve(target)) && Boolean(await catalog.resolve(target, from)));
  const spans = [];
  for (const { syntax, target, targetFrom } of linksIn(line)) {
    const isRelative =
      syntax === 'wikilink' ? await isBeside(target) : !target.startsWith('/') && !isExternalLink(target);
    const by = `/${target.startsWith('#') ? from + target : posix.join(posix.dirname(from), target)}`;
    if (isRelative) spans.push({ from: targetFrom, to: targetFrom + target.length, by });
  }
  return replaceSpans(line, spans);
}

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
    lines.push(fence ? line : await rooted(catalog, line, item.path));
  }
  const outside = definitions
    .filter(line => line < heading.line || line >= end)
    .map(line => all[line - 1] ?? '');
  for (const line of usedBy(lines.join('\n'), outside))
    lines.push(...(lines.at(-1) ? [''] : []), await rooted(catalog, line, item.path));
  const title = heading.text.replace(/^\d+(\.\d+)*\.?\s+/, '');
  return {
    title,
    body: `From [[${item.id}#${heading.anchor}]].\n\n${lines.join('\n').trim()}`.trimEnd() + '\n',
  };
}

function fromThread({ key, title, text = '', files }: Item): NewTask {
  const place = files.map(file => ` on [[/${file}]]`).join('');
  return {
    title: withoutLinks(title).slice(0, LONGEST_TITLE),
    body: `From [[${key}|a review thread]]${place}.\n\n${text.trim().replace(/^/gm, '> ')}\n`,
  };
}

export async function taskFrom(ctx: PluginContext, item: Item, anchor: string | undefined): Promise<NewTask> {
  if (item.role === 'thread') return fromThread(item);
  if (item.role !== undefined && item.role !== 'record') return fromSection(ctx, item, anchor);
  throw new WorkbenchError(
    'invalid-input',
    `${item.id} is a ${item.kind}. Name a decision, a note, a section of one, or a review thread.`,
  );
}
