// Reads an outline off a token stream.
import type { Token } from 'markdown-it';
import {
  WIKILINK_TOKEN,
  htmlLinksIn,
  isExternalLink,
  lineAt,
  readFrontmatter,
  wikilinkAt,
  withoutBom,
  type Box,
  type Fence,
  type Frontmatter,
  type Heading,
  type Outline,
  type OutlineLink,
} from '../../api';

/** Fields that by common convention describe the file itself, and never point elsewhere. */
const UNLINKED_FIELDS = new Set([
  'id',
  'slug',
  'title',
  'description',
  'type',
  'status',
  'category',
  'tags',
  'aliases',
]);
const SLIPPED_BOX = /^[ \t]*(?:[-*+]|\d+[.)])\[([ x]?)\](?![([:])/im;
const COMMENT = /<!--[^]*?(?:-->|$)/g;
/** An address that a site generator fills in. */
const TEMPLATED = /\{[{%]|\$\{/;
const MAX_TARGET_LENGTH = 200;

export interface Structure extends Outline {
  fenceOf: Map<Token, Fence>;
  headingOf: Map<Token, Heading>;
  /** The sources of local images. */
  images: Set<string>;
}

export function splitFrontmatter(text: string): { frontmatter: Frontmatter | undefined; body: string } {
  const frontmatter = readFrontmatter(text);
  return { frontmatter, body: frontmatter ? text.slice(frontmatter.bodyOffset) : withoutBom(text) };
}

/** The link target that a relative or root-relative URL stands for. */
export function targetOfHref(href: string): string {
  let path = href.replace(/\?[^#]*/, '');
  try {
    path = decodeURIComponent(path);
  } catch {
    // A stray % is part of the name.
  }
  return /^(#|\.{0,2}\/)/.test(path) ? path : `./${path}`;
}

/** What a frontmatter value may link to: `[[a]]` for certain, and any other short text if it resolves. */
export function frontmatterTarget(
  key: string,
  value: unknown,
): { target: string; label?: string; tentative?: true } | undefined {
  // Unquoted, `[[a]]` is YAML for a list in a list.
  const nested =
    Array.isArray(value) && value.length === 1 && Array.isArray(value[0]) ? String(value[0]) : undefined;
  const text = nested === undefined ? value : `[[${nested}]]`;
  if (typeof text !== 'string' || text.length > MAX_TARGET_LENGTH) return undefined;
  const link = wikilinkAt(text);
  if (link?.to === text.length) return { target: link.target, label: link.label || undefined };
  const isCandidate =
    !UNLINKED_FIELDS.has(key) && /^\p{L}/u.test(text) && text !== 'null' && !/:\/\/|\n/.test(text);
  return isCandidate ? { target: text, tentative: true } : undefined;
}

/** A field's value as the values that are shown and linked one by one. */
export function valuesOf(key: string, value: unknown): unknown[] {
  return Array.isArray(value) && !frontmatterTarget(key, value) ? value : [value];
}

function frontmatterLinks(frontmatter: Frontmatter): OutlineLink[] {
  return Object.entries(frontmatter.fields).flatMap(([key, field]) =>
    valuesOf(key, field).flatMap((value, index): OutlineLink[] => {
      const link = frontmatterTarget(key, value);
      if (!link) return [];
      const line = frontmatter.lineOf([key, index]);
      return [
        { target: link.target, line, syntax: 'frontmatter', ...(link.tentative && { tentative: true }) },
      ];
    }),
  );
}

function plainText(inline: Token): string {
  if (!inline.children?.length) return inline.content;
  const textOf = ({ type, content, info }: Token): string => {
    if (type === WIKILINK_TOKEN) return info || content;
    if (type === 'softbreak') return ' ';
    return type === 'html_inline' ? '' : content;
  };
  return inline.children.map(textOf).join('').trim();
}

function collectLinks(inline: Token, firstLine: number, links: OutlineLink[], images: Set<string>): void {
  let line = firstLine;
  let exact = { line, offset: 0 };
  for (const child of inline.children ?? []) {
    if (child.type === 'softbreak' || child.type === 'hardbreak') line++;
    else if (child.type === WIKILINK_TOKEN) {
      // Counted in the source, since a code span hides the line breaks inside it.
      const offset = Number(child.meta?.offset);
      line = exact.line + inline.content.slice(exact.offset, offset).split('\n').length - 1;
      exact = { line, offset };
      links.push({ target: child.content, line, syntax: 'wikilink' });
    } else if (child.type === 'link_open') {
      const href = String(child.attrGet('href') ?? '');
      if (href !== '' && !isExternalLink(href))
        links.push({ target: targetOfHref(href), line, syntax: 'markdown' });
    } else if (child.type === 'image') {
      const source = String(child.attrGet('src'));
      if (isExternalLink(source)) continue;
      images.add(source);
      if (source !== '')
        links.push({ target: targetOfHref(source), line, syntax: 'markdown', type: 'embeds' });
    }
  }
}

/** Our pages show tags such as `<img>` as text, but GitHub follows them. */
function collectHtmlLinks(source: string, firstLine: number, links: OutlineLink[]): void {
  const shown = source.replace(COMMENT, comment => comment.replace(/./g, ' '));
  for (const { target, from } of htmlLinksIn(shown)) {
    if (isExternalLink(target) || TEMPLATED.test(target)) continue;
    const line = firstLine + lineAt(shown, from) - 1;
    const isEmbedded = /src=.$/i.test(shown.slice(from - 5, from));
    links.push({
      target: targetOfHref(target),
      line,
      syntax: 'markdown',
      ...(isEmbedded && { type: 'embeds' }),
    });
  }
}

/** `-[ ] a` is no list entry to Markdown, but a gate must not pass for want of a space. */
function slippedBoxes(prose: Outline['prose']): Outline['checklist'] {
  const boxes: Outline['checklist'] = [];
  for (const { source, line } of prose) {
    if (!source.includes('[') || !SLIPPED_BOX.test(source)) continue;
    for (const [index, text] of source.split('\n').entries()) {
      const [box, mark] = SLIPPED_BOX.exec(text) ?? [];
      if (box) boxes.push({ done: mark?.toLowerCase() === 'x', line: line + index });
    }
  }
  return boxes;
}

/** The headings get their anchors from `nameHeadings`. */
export function readStructure(
  tokens: readonly Token[],
  frontmatter: Frontmatter | undefined,
  firstLine = frontmatter?.bodyLine ?? 1,
): Structure {
  const links = frontmatter ? frontmatterLinks(frontmatter) : [];
  const images = new Set<string>();
  const fenceOf = new Map<Token, Fence>();
  const headingOf = new Map<Token, Heading>();
  const boxes: Box[] = [];
  const definitions: number[] = [];
  const prose: Outline['prose'] = [];
  const targets: Outline['targets'] = [];
  let line = firstLine;
  tokens.forEach((token, index) => {
    // A table cell has no map, and takes its row's line.
    if (token.map) line = token.map[0] + firstLine;
    const next = tokens[index + 1];
    if (token.type === 'inline') {
      prose.push({ source: token.content, line });
      collectLinks(token, line, links, images);
      if (token.content.includes('<')) collectHtmlLinks(token.content, line, links);
      for (const { meta } of token.children ?? [])
        if (meta?.anchor) targets.push({ anchor: String(meta.anchor), line });
    } else if (token.type === 'fence') {
      const language = /^\S*/.exec(token.info.trim())?.[0] ?? '';
      fenceOf.set(token, {
        language,
        body: token.content,
        line,
        endLine: (token.map?.[1] ?? 1) + firstLine - 1,
      });
    } else if (token.type === 'heading_open' && next) {
      const text = plainText(next);
      headingOf.set(token, {
        level: Number(token.tag[1]),
        text,
        source: next.content,
        anchor: '',
        line,
      });
    } else if (token.type === 'list_item_open' && typeof token.meta?.done === 'boolean') {
      const source = tokens[index + 2]?.content ?? '';
      const endLine = (token.map?.[1] ?? 1) + firstLine - 1;
      boxes.push({ mark: String(token.meta.mark), done: token.meta.done, source, line, endLine });
    } else if (token.type === 'reference_definition') definitions.push(line);
  });
  const [fences, headings] = [[...fenceOf.values()], [...headingOf.values()]];
  const checklist = [...boxes.map(({ done, line: at }) => ({ done, line: at })), ...slippedBoxes(prose)];
  checklist.sort((a, b) => a.line - b.line);
  return {
    frontmatter,
    links,
    checklist,
    boxes,
    definitions,
    targets,
    prose,
    fences,
    headings,
    fenceOf,
    headingOf,
    images,
  };
}
