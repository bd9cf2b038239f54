import { anchorOf, readFrontmatter, type PluginContext } from '../../src/api';
import { cutTo, shareOut, tokensOf } from './budget';
import type { Gathered } from './gather';
import type { Entry } from './ranking';

/** An item is listed only while it can get about this many tokens of its own text. */
const LEAST_BODY = 60;
const MAX_FILES = 20;
const GAP = '\n\n';

export interface Context {
  items: { id: string; kind: string; why: string; title: string; path: string; truncated: boolean }[];
  text: string;
  tokens: number;
  /** How many related items found no room. */
  omitted: number;
}

function headerOf({ item, why }: Entry): string {
  const facts = [
    `${item.kind} ${item.id}`,
    item.status,
    item.kind === 'thread' ? item.files[0] : item.path,
  ].filter(Boolean);
  return `# ${item.title.slice(0, 200)}\n(${facts.join(', ')}; why: ${why})`;
}

/** Without frontmatter, title and buttons. A section that a link named comes first, so that a cut spares it. */
async function bodyOf({ files, markdown }: PluginContext<unknown>, { item, anchor }: Entry): Promise<string> {
  if (item.text !== undefined || !item.path.endsWith('.md')) return item.text?.trim() ?? '';
  const text = await files.read(item.path, { unsaved: true }).catch(() => '');
  let body = text
    .slice(readFrontmatter(text)?.bodyOffset ?? 0)
    .replaceAll('\r\n', '\n')
    .replace(/^\s*# .*/, '');
  if (anchor || /(```|~~~)vector-/.test(body)) {
    const { headings, fences } = await markdown.outline(body);
    const lines: (string | undefined)[] = body.split('\n');
    for (const { language, line, endLine } of fences)
      if (language.startsWith('vector-')) lines.fill(undefined, line - 1, endLine);
    const named = anchor && headings.find(heading => [anchor, anchorOf(anchor)].includes(heading.anchor));
    if (named) {
      const next = headings.find(({ level, line }) => line > named.line && level <= named.level);
      lines.unshift(...lines.splice(named.line - 1, (next?.line ?? Infinity) - named.line), '');
    }
    body = lines.filter(line => line !== undefined).join('\n');
  }
  return body.replace(/\n{3,}/g, '\n\n').trim();
}

export async function assemble(
  ctx: PluginContext<unknown>,
  { entries, files }: Gathered,
  budget: number,
): Promise<Context> {
  const list = files.slice(0, MAX_FILES).map(path => `- ${path}`);
  const footer = list.length > 0 ? cutTo(['# Source files', ...list].join('\n'), budget / 10) : '';
  let room = budget - (footer ? tokensOf(GAP + footer) : 0);
  const chosen: { entry: Entry; header: string; body: string }[] = [];
  // Heavier entries get much more of the room, and the first may claim half of it before others are listed.
  let reserved = 0;
  for (const entry of entries) {
    const header = chosen.length === 0 ? cutTo(headerOf(entry), room - 2) : headerOf(entry);
    const cost = tokensOf(header) + 2;
    if (header === '' || room - reserved < cost) break;
    const body = await bodyOf(ctx, entry);
    const least = Math.min(
      tokensOf(body),
      chosen.length === 0 ? budget / 2 : LEAST_BODY * (1 + entry.weight / 25),
    );
    if (chosen.length > 0 && room - reserved < cost + Math.min(least, LEAST_BODY / 3)) break;
    chosen.push({ entry, header, body });
    [room, reserved] = [room - cost, reserved + least];
  }
  const shares = shareOut(
    Math.max(0, room),
    chosen.map(({ entry, body }, index) => ({
      size: tokensOf(body),
      weight: entry.weight ** 2 * (index === 0 ? chosen.length : 1),
    })),
  );
  const parts = chosen.map(({ entry: { item, why }, header, body }, index) => {
    const kept = cutTo(body, shares[index] ?? 0);
    const { id, kind, title, path } = item;
    return {
      text: kept ? header + GAP + kept : header,
      row: { id, kind, why, title, path, truncated: kept !== body },
    };
  });
  const text = [...parts.map(part => part.text), footer].filter(Boolean).join(GAP);
  return {
    items: parts.map(({ row }) => row),
    text,
    tokens: tokensOf(text),
    omitted: entries.length - parts.length,
  };
}
