import {
  anchorOf,
  closestMatch,
  didYouMean,
  findAnchor,
  htmlLinksIn,
  linksIn as linksInText,
  type Heading,
  type OutlineLink,
  type PluginContext,
  type ResolvedLink,
} from '../../src/api';
import { ambiguityOf } from '../validation/contract';

/** Columns start at 0, and `to` is excluded. */
export interface Span {
  from: number;
  to: number;
}

export type PlacedLink = OutlineLink & Span;

export interface Destination extends ResolvedLink {
  line: number;
  heading?: Heading;
  /** The file's anchors, when the link names none of them. */
  otherAnchors?: string[];
}

const MAX_SUGGESTIONS = 20;

/** The outline says what is a link and on which line. This only finds the columns. */
function spanOf({ target, syntax }: OutlineLink, line: string, start: number): Span | undefined {
  if (syntax === 'frontmatter') {
    const from = line.indexOf(target, Math.max(start, line.search(/(?<=: |- )/)));
    return from === -1 ? undefined : { from, to: from + target.length };
  }
  const bare = target.replace(/^\.?\//, '');
  const isIt = (written: string): boolean => [bare, encodeURI(bare)].includes(written.replace(/^\.?\//, ''));
  const link = [...linksInText(line), ...htmlLinksIn(line)].find(
    one => one.targetFrom >= start && one.syntax === syntax && isIt(one.target),
  );
  return link && { from: link.targetFrom, to: link.targetFrom + link.target.length };
}

export async function linksIn({ markdown }: PluginContext, text: string): Promise<PlacedLink[]> {
  const lines = text.split(/\r?\n/);
  const placed: PlacedLink[] = [];
  for (const link of (await markdown.outline(text)).links) {
    const line = lines[link.line - 1] ?? '';
    const previous = placed.at(-1);
    const span = spanOf(link, line, previous?.line === link.line ? previous.to : 0);
    placed.push({ ...link, ...(span ?? { from: 0, to: line.length }) });
  }
  return placed;
}

export async function headingsOf({ files, markdown }: PluginContext, path: string): Promise<Heading[]> {
  const text = await files.read(path, { unsaved: true }).catch(() => '');
  return (await markdown.outline(text)).headings;
}

export async function follow(
  ctx: PluginContext,
  target: string,
  from: string,
): Promise<Destination | undefined> {
  const link = await ctx.catalog.resolve(target, from);
  if (!link) return undefined;
  const { anchor, path, item } = link;
  const lineAnchor = /^L(\d+)/.exec(anchor ?? '');
  if (!anchor || lineAnchor || !path.endsWith('.md'))
    return { ...link, line: Number(lineAnchor?.[1]) || item?.line || 1 };
  const outline = await ctx.markdown.outline(await ctx.files.read(path, { unsaved: true }).catch(() => ''));
  const found = findAnchor(outline, anchor);
  return found
    ? { ...link, heading: found.heading, line: found.line }
    : { ...link, line: 1, otherAnchors: outline.headings.map(other => other.anchor) };
}

async function similarId({ catalog }: PluginContext, name: string): Promise<string | undefined> {
  const items = await catalog.list();
  const slug = anchorOf(name);
  const named = items.find(
    ({ id, title }) => id.endsWith(`-${slug}`) || title.toLowerCase() === name.toLowerCase(),
  );
  return (
    named?.id ??
    closestMatch(
      name,
      items.map(({ id }) => id),
    )
  );
}

export async function brokenLinks(
  ctx: PluginContext,
  path: string,
  text: string,
): Promise<(PlacedLink & { message: string })[]> {
  const broken: (PlacedLink & { message: string })[] = [];
  for (const link of await linksIn(ctx, text)) {
    const { target } = link;
    // Templates and prompts link to placeholders.
    if (link.tentative || /#\{|<.*>/.test(target)) continue;
    const found = await follow(ctx, target, path);
    if (!found) {
      const name = target.split('#')[0] ?? '';
      const mayBeId = link.syntax !== 'markdown' && broken.length < MAX_SUGGESTIONS;
      const ambiguity = mayBeId && (await ambiguityOf(ctx.catalog, target));
      const meant = mayBeId && !ambiguity && (await similarId(ctx, name));
      const hint = meant ? ` Did you mean "${meant}"?` : '';
      broken.push({ ...link, message: ambiguity || `The link to "${name}" is broken.${hint}` });
    } else if (found.otherAnchors) {
      const { anchor = '', otherAnchors } = found;
      const message = `${found.path} has no heading "${anchor}".${didYouMean(anchorOf(anchor), otherAnchors)}`;
      broken.push({ ...link, message, from: link.from + Math.max(0, link.to - link.from - anchor.length) });
    }
  }
  return broken;
}
