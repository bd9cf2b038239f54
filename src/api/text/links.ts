// Finds links in text, with the offsets that an edit needs. The Markdown parser takes its wikilinks from here too.

/** `from` and `to` are offsets into the text, `to` excluded. */
export interface TextSpan {
  from: number;
  to: number;
}

/** The span is the whole link. */
export interface TextLink extends TextSpan {
  /** `markdown` covers links, images and reference definitions. */
  syntax: 'wikilink' | 'markdown';
  /** As written, with its anchor. */
  target: string;
  /** The offset of `target`. */
  targetFrom: number;
  label: string;
}

/** Between `[[` and `]]`. A path may hold brackets after a slash, as in `app/[id]/page.tsx`. */
const INNER = /(?:\/\[\[?[^[\]\n`]{1,80}\]\]?(?=[/.])|[^[\]\n`]){1,500}/.source;
/** `[[1]](url)` is an ordinary link whose text has brackets. */
const WIKILINK = String.raw`\[\[(?<inner>${INNER})\]\](?!\()`;
const DESTINATION = /<(?<angled>[^<>\n]+)>|(?<bare>(?:\\[()]|[^\s()<]|\([^\s()]{0,200}\)){1,2000})/.source;
const CODE_OR_ESCAPE = /\\[\\`[\]]|(?<!`)(?<ticks>`+)(?!`)[^]*?(?<!`)\k<ticks>(?!`)/.source;
/** After the label of a reference definition, which may stand in a quote or a list, with its address on the next line. */
const DEFINITION = /\]:(?<=^[ \t>*+\d.)-]{0,40}\[[^^\]\n][^\]\n]{0,200}\]:)[ \t]*(?:\r?\n[ \t>]*)?/.source;
const EVERY_LINK = new RegExp(
  String.raw`${CODE_OR_ESCAPE}|${WIKILINK}|(?<open>\[)|(?:\]\(\s*|${DEFINITION})(?:${DESTINATION})(?:(?:\s+(?:"[^"\n]*"|'[^'\n]*'))?\s*\))?|(?<close>\])`,
  'dgm',
);
/** With the space before it, which in a quote may hold the next line's `>`. */
const ATTRIBUTE =
  /(?:[ \t]*\r?\n[ \t>]*|[ \t]+)(?<name>[\w:-]+)(?: ?= ?(?:"(?<double>[^"]*)"|'(?<single>[^']*)'|(?<bare>[^\s"'<>`]+?(?=\/?>|[\s"'<`]|$))))?/;
const ATTRIBUTES = new RegExp(ATTRIBUTE, 'dgy');
const HTML_TAG = new RegExp(
  String.raw`\\<|${CODE_OR_ESCAPE}|<(?:a|img|source|video|audio)(?<attributes>(?:${ATTRIBUTE.source}){1,50})`,
  'gi',
);
const WHOLE_VALUE = /^(?<address>[^<>\n]{1,2000})$/g;
/** Where the addresses are in each attribute's value. `srcset` lists several, each with a size. */
const ADDRESSES = new Map([
  ['href', WHOLE_VALUE],
  ['src', WHOLE_VALUE],
  ['poster', WHOLE_VALUE],
  ['srcset', /(?<address>[^\s,](?:\S*[^\s,])?)(?:\s[^,]*)?/g],
]);
const WIKILINK_HERE = new RegExp(WIKILINK, 'y');

function wikilinkOf(source: string, inner: string, from: number): TextLink | undefined {
  const [written = '', ...label] = inner.includes('|') ? inner.split(/\\?\|/) : [inner];
  const target = written.trim();
  if (target === '') return undefined;
  const targetFrom = from + 2 + written.indexOf(target);
  return {
    syntax: 'wikilink',
    from,
    to: from + source.length,
    target,
    targetFrom,
    label: label.join('|').trim(),
  };
}

/** The wikilink that starts exactly at `offset`, if one does. */
export function wikilinkAt(text: string, offset = 0): TextLink | undefined {
  WIKILINK_HERE.lastIndex = offset;
  const match = WIKILINK_HERE.exec(text);
  return match ? wikilinkOf(match[0], match.groups?.inner ?? '', offset) : undefined;
}

/** The links in a piece of prose, outside its code spans. For a whole file, use {@link linksInFile}. */
export function linksIn(text: string): TextLink[] {
  if (!text.includes('[')) return [];
  const links: TextLink[] = [];
  const opened: number[] = [];
  for (const { 0: source, index, groups = {}, indices } of text.matchAll(EVERY_LINK)) {
    const target = groups.angled ?? groups.bare;
    if (groups.inner) links.push(...[wikilinkOf(source, groups.inner, index) ?? []].flat());
    else if (groups.open) opened.push(index);
    else if (groups.close) opened.pop();
    else if (target) {
      const from = opened.pop();
      const [targetFrom = 0] = indices?.groups?.angled ?? indices?.groups?.bare ?? [];
      if (from === undefined) continue;
      const label = text.slice(from + 1, index);
      links.push({ syntax: 'markdown', from, to: index + source.length, target, targetFrom, label });
    }
  }
  return links.sort((a, b) => a.from - b.from);
}

/** @internal */
export type HtmlLink = TextLink & { isEmbedded: boolean };

function* addressesIn(attributes: string, offset: number): Generator<HtmlLink> {
  for (const { groups = {}, indices } of attributes.matchAll(ATTRIBUTES)) {
    const name = groups.name?.toLowerCase() ?? '';
    const pattern = ADDRESSES.get(name);
    const { double, single, bare } = indices?.groups ?? {};
    const value = double ?? single ?? bare;
    if (!pattern || !value) continue;
    for (const address of attributes.slice(...value).matchAll(pattern)) {
      const [from, target = ''] = [offset + value[0] + address.index, address.groups?.address];
      const to = from + target.length;
      yield {
        syntax: 'markdown',
        from,
        to,
        target,
        targetFrom: from,
        label: '',
        isEmbedded: name !== 'href',
      };
    }
  }
}

/** @internal As {@link htmlLinksInFile}, in a piece of prose. */
export function htmlLinksIn(text: string): HtmlLink[] {
  if (!text.includes('<')) return [];
  return [...text.matchAll(HTML_TAG)].flatMap(({ 0: tag, index, groups: { attributes } = {} }) =>
    attributes ? [...addressesIn(attributes, index + tag.length - attributes.length)] : [],
  );
}

/**
 * False if the text surely has no link, in Markdown or in HTML, so that a source need not parse it.
 * @internal
 */
export function mayHaveLinks(text: string): boolean {
  return /\[\[|\][(:]/.test(text) || htmlLinksIn(text).length > 0;
}

/** The text with each link replaced by its label, or by its target where it has none. */
export function withoutLinks(text: string): string {
  return replaceSpans(
    text,
    linksIn(text).map(({ from, to, label, target }) => ({ from, to, by: label || target })),
  );
}

/** Of two spans that overlap, the first wins. */
export function replaceSpans(text: string, spans: readonly (TextSpan & { by: string })[]): string {
  let result = '';
  let done = 0;
  for (const { from, to, by } of spans.toSorted((a, b) => a.from - b.from)) {
    if (from < done) continue;
    result += text.slice(done, from) + by;
    done = to;
  }
  return result + text.slice(done);
}

/** What {@link linksInFile} needs of an `Outline`. */
interface Prose {
  prose: readonly { source: string; line: number }[];
  definitions: readonly number[];
}

/** The links in the body of a Markdown file. Its outline says which lines are prose, so code holds none. */
export function linksInFile(text: string, { prose, definitions }: Prose): TextLink[] {
  return findInProse(text, { prose, definitions }, linksIn);
}

/**
 * The addresses in a file's HTML tags, such as `<img src>`. Our pages show those tags as text, but GitHub follows them.
 * @internal
 */
export function htmlLinksInFile(text: string, outline: Prose): TextLink[] {
  return findInProse(text, outline, htmlLinksIn);
}

function findInProse(text: string, { prose, definitions }: Prose, find: typeof linksIn): TextLink[] {
  const starts = [0, ...[...text.matchAll(/\r\n?|\n/g)].map(match => match.index + match[0].length)];
  const endsAtLabel = (line: number): boolean => /\]:\s*$/.test(text.slice(starts[line - 1], starts[line]));
  const lastLines = new Map(definitions.map(line => [line, endsAtLabel(line) ? line + 1 : line]));
  for (const { source, line } of prose) lastLines.set(line, line + source.split('\n').length - 1);
  return [...lastLines]
    .sort(([a], [b]) => a - b)
    .flatMap(([first, last]) => {
      const start = starts[first - 1] ?? text.length;
      return find(text.slice(start, starts[last])).map(link => ({
        ...link,
        from: start + link.from,
        to: start + link.to,
        targetFrom: start + link.targetFrom,
      }));
    });
}

/** Whether a Markdown link leads to a site or a program, and not into the project. */
export function isExternalLink(href: string): boolean {
  return /^([a-z][a-z0-9+.-]*:|\/\/)/i.test(href);
}

/**
 * Whether a file's links are Markdown's, under any of the extensions in use.
 * @internal
 */
export function isMarkdown(path: string): boolean {
  return /\.(mdx?|markdown)$/i.test(path);
}
