import { findAnchor, readFrontmatter, type Item, type PluginContext } from '../../src/api';
import { Drift, type Doubt } from '../drift/contract';
import { cutTo, shareOut, shorten, tokensOf, withoutTicked } from './budget';
import type { Gathered } from './gather';
import type { Entry } from './ranking';

/** An item is listed only while it can get about this many tokens of its own text. */
const LEAST_BODY = 60;
const MAX_FILES = 20;
const LONGEST_TITLE = 200;
const GAP = '\n\n';

export interface Context {
  items: {
    id: string;
    kind: string;
    why: string;
    title: string;
    path: string;
    truncated: boolean;
    drift: Doubt['state'] | null;
  }[];
  text: string;
  tokens: number;
  /** How many related items found no room. */
  omitted: number;
}

function placeOf({ role, path, line, endLine, files: [file], about }: Item): string | undefined {
  if (role !== 'thread') return endLine ? `${path}:${line}` : path;
  return file && about?.line ? `${file}:${about.line}` : file;
}

/** An agent would otherwise take a decision for true that its code has left behind. */
function warningOf(doubt: Doubt | undefined): string {
  if (!doubt) return '';
  if (doubt.state === 'unknown') return '\n(Git cannot tell here whether what it cites has changed since.)';
  const [first = '', ...others] = doubt.changes;
  const more = others.length > 0 ? `, and ${others.length} more` : '';
  return `\n(May be out of date: ${first.slice(0, LONGEST_TITLE)}${more}.)`;
}

function headerOf({ item, why }: Entry, doubt: Doubt | undefined): string {
  const facts = [`${item.kind} ${item.id}`, item.status, placeOf(item)].filter(Boolean);
  return `# ${item.title.slice(0, LONGEST_TITLE)}\n(${facts.join(', ')}; why: ${why})${warningOf(doubt)}`;
}

/** Without frontmatter, title and buttons. Sections that links named come first, so that a cut spares them. */
async function bodyOf(
  { catalog, markdown }: PluginContext<unknown>,
  { item, anchors }: Entry,
): Promise<string> {
  if (item.text?.trim() === item.title && item.title.length <= LONGEST_TITLE) return '';
  if (item.text !== undefined || !item.path.endsWith('.md')) return item.text?.trim() ?? '';
  const text = await catalog.content(item, { unsaved: true }).catch(() => '');
  let body = text
    .slice(readFrontmatter(text)?.bodyOffset ?? 0)
    .replaceAll('\r\n', '\n')
    .replace(/^\s*# .*/, '');
  if (anchors.length > 0 || /(```|~~~)vector-/.test(body)) {
    const { headings, fences } = await markdown.outline(body);
    const lines: (string | undefined)[] = body.split('\n');
    for (const { language, line, endLine } of fences)
      if (language.startsWith('vector-')) lines.fill(undefined, line - 1, endLine);
    const named = anchors
      .flatMap(anchor => findAnchor({ headings }, anchor)?.heading ?? [])
      .flatMap(heading => {
        const end =
          headings.find(({ level, line }) => line > heading.line && level <= heading.level)?.line ?? Infinity;
        const section = lines.slice(heading.line - 1, end - 1);
        lines.fill(undefined, heading.line - 1, end - 1);
        return [...section, ''];
      });
    body = [...named, ...lines].filter(line => line !== undefined).join('\n');
  }
  return body.replace(/\n{3,}/g, '\n\n').trim();
}

export async function assemble(
  ctx: PluginContext<unknown>,
  { entries, files, leftOut, ambiguities }: Gathered,
  budget: number,
): Promise<Context> {
  const list = await Promise.all(
    files.slice(0, MAX_FILES).map(async path => {
      const isThere = /[*?{]/.test(path) || (await ctx.files.kind(path).catch(() => undefined));
      return `- ${path}${isThere ? '' : ' (not there)'}`;
    }),
  );
  const footer = Object.entries({ 'Ambiguous links': ambiguities, 'Source files': list })
    .filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => cutTo([`# ${title}`, ...lines].join('\n'), budget / 10))
    .filter(Boolean)
    .join(GAP);
  let room = budget - (footer ? tokensOf(GAP + footer) : 0);
  const doubts = await ctx.useOptional(Drift)?.doubtsAbout(entries.map(({ item }) => item));
  const chosen: { entry: Entry; header: string; body: string; isHeaderCut: boolean }[] = [];
  // Heavier entries get much more of the room, and the first may claim half of it before others are listed.
  let reserved = 0;
  for (const entry of entries) {
    const whole = headerOf(entry, doubts?.get(entry.item.key));
    const header = chosen.length === 0 ? cutTo(whole, room - 2) : whole;
    const cost = tokensOf(header) + 2;
    if (header === '' || room - reserved < cost) break;
    const body = await bodyOf(ctx, entry);
    const least = Math.min(
      tokensOf(body),
      chosen.length === 0 ? budget / 2 : LEAST_BODY * (1 + entry.weight / 25),
    );
    if (chosen.length > 0 && room - reserved < cost + Math.min(least, LEAST_BODY / 3)) break;
    // A text must not go out without its warning.
    chosen.push({ entry, header, body, isHeaderCut: header !== whole });
    [room, reserved] = [room - cost, reserved + least];
  }
  // Where not all fits, ticked boxes go first: the work that is left comes after them.
  const isTight = chosen.reduce((sum, { body }) => sum + tokensOf(body), 0) > room;
  const bodies = chosen.map(({ body, isHeaderCut }) =>
    isHeaderCut ? '' : isTight ? withoutTicked(body) : body,
  );
  const shares = shareOut(
    Math.max(0, room),
    chosen.map(({ entry }, index) => ({
      size: tokensOf(bodies[index] ?? ''),
      weight: entry.weight ** 2 * (index === 0 ? chosen.length : 1),
    })),
  );
  const parts = chosen.map(({ entry: { item, why }, header, body }, index) => {
    const kept = shorten(bodies[index] ?? '', shares[index] ?? 0);
    const { id, kind, title, path } = item;
    return {
      text: kept ? header + GAP + kept : header,
      row: {
        id,
        kind,
        why,
        title,
        path,
        truncated: kept !== body,
        drift: doubts?.get(item.key)?.state ?? null,
      },
    };
  });
  const text = [...parts.map(part => part.text), footer].filter(Boolean).join(GAP);
  return {
    items: parts.map(({ row }) => row),
    text,
    tokens: tokensOf(text),
    omitted: leftOut + entries.length - parts.length,
  };
}
