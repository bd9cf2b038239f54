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
  type Frontmatter,
  type Outline,
  type OutlineLink,
} from '../../api';
import { boxesInFence, boxesInProse } from './slipped-boxes';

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
const COMMENT = /<!--[^]*?(?:-->|$)/g;
/** An address that a site generator fills in. */
const TEMPLATED = /\{[{%]|\$\{/;
const MAX_TARGET_LENGTH = 200;

export interface Structure extends Outline {
  /** The tokens of `fences` and of `headings`, in their order. */
  fenceTokens: Token[];
  headingTokens: Token[];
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
  const link = text.startsWith('[[') ? wikilinkAt(text) : undefined;
  if (link?.to === text.length) return { target: link.target, label: link.label || undefined };
  const isCandidate =
    !UNLINKED_FIELDS.has(key) && /^\p{L}/u.test(text) && text !== 'null' && !/:\/\/|\n/.test(text);
  return isCandidate ? { target: text, tentative: true } : undefined;
}

/** A field's value as the values that are shown and linked one by one. */
export function valuesOf(key: string, value: unknown): unknown[] {
  return Array.isArray(value) && !frontmatterTarget(key, value) ? value : [value];
}

function frontmatterLinks({ fields, lineOf }: Frontmatter): OutlineLink[] {
  const links: OutlineLink[] = [];
  for (const key in fields) {
    valuesOf(key, fields[key]).forEach((value, index) => {
      const found = frontmatterTarget(key, value);
      if (!found) return;
      const link: OutlineLink = { target: found.target, line: lineOf([key, index]), syntax: 'frontmatter' };
      if (found.tentative) link.tentative = true;
      links.push(link);
    });
  }
  return links;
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

function breaksIn(text: string, from: number, to: number): number {
  const part = text.slice(from, to);
  return part.includes('\n') ? part.split('\n').length - 1 : 0;
}

function collectLinks(inline: Token, firstLine: number, links: OutlineLink[], images: Set<string>): void {
  let line = firstLine;
  let exact = { line, offset: 0 };
  for (const child of inline.children ?? []) {
    if (child.type === 'softbreak' || child.type === 'hardbreak') line++;
    else if (child.type === WIKILINK_TOKEN) {
      // Counted in the source, since a code span hides the line breaks inside it.
      const offset = Number(child.meta?.offset);
      line = exact.line + breaksIn(inline.content, exact.offset, offset);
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
  for (const { target, from, isEmbedded } of htmlLinksIn(shown)) {
    if (isExternalLink(target) || TEMPLATED.test(target)) continue;
    const line = firstLine + lineAt(shown, from) - 1;
    links.push({
      target: targetOfHref(target),
      line,
      syntax: 'markdown',
      ...(isEmbedded && { type: 'embeds' }),
    });
  }
}

function readProse(
  inline: Token,
  line: number,
  { prose, links, images, targets, checklist }: Structure,
): void {
  const { content: source, children } = inline;
  prose.push({ source, line });
  if (children?.length) collectLinks(inline, line, links, images);
  for (const box of boxesInProse(source, line)) checklist.push(box);
  if (!source.includes('<')) return;
  collectHtmlLinks(source, line, links);
  for (const { meta } of children ?? [])
    if (meta?.anchor) targets.push({ anchor: String(meta.anchor), line });
}

/** The headings get their anchors from `nameHeadings`. */
export function readStructure(
  tokens: readonly Token[],
  frontmatter: Frontmatter | undefined,
  firstLine = frontmatter?.bodyLine ?? 1,
): Structure {
  const structure: Structure = {
    frontmatter,
    links: frontmatter ? frontmatterLinks(frontmatter) : [],
    checklist: [],
    boxes: [],
    definitions: [],
    targets: [],
    prose: [],
    fences: [],
    headings: [],
    fenceTokens: [],
    headingTokens: [],
    images: new Set(),
  };
  const { checklist } = structure;
  let line = firstLine;
  for (let index = 0, token; (token = tokens[index]); index++) {
    const { type, map, content, meta } = token;
    // A table cell has no map, and takes its row's line.
    if (map) line = map[0] + firstLine;
    if (type === 'inline') readProse(token, line, structure);
    else if (type === 'fence') {
      const language = /^\S*/.exec(token.info.trim())?.[0] ?? '';
      structure.fences.push({ language, body: content, line, endLine: (map?.[1] ?? 1) + firstLine - 1 });
      structure.fenceTokens.push(token);
      for (const box of boxesInFence(token, line)) checklist.push(box);
    } else if (type === 'heading_open') {
      const next = tokens[index + 1] ?? token;
      const level = Number(token.tag[1]);
      structure.headings.push({ level, text: plainText(next), source: next.content, anchor: '', line });
      structure.headingTokens.push(token);
    } else if (type === 'list_item_open' && typeof meta?.done === 'boolean') {
      const source = tokens[index + 2]?.content ?? '';
      const endLine = (map?.[1] ?? 1) + firstLine - 1;
      structure.boxes.push({ mark: String(meta.mark), done: meta.done, source, line, endLine });
      checklist.push({ done: meta.done, line });
    } else if (type === 'reference_definition') structure.definitions.push(line);
  }
  return structure;
}
