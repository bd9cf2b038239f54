// Offsets in a file's own text, for edits. The outline says which lines are prose; code is never among the results.
import { linksIn, linksInFile, replaceSpans, wikilinkAt, type Outline, type TextLink } from '../../src/api';

/** `text` stands at the offset `from`. */
export interface Span {
  from: number;
  text: string;
}

export interface Replacement extends Span {
  by: string;
}

const CODE_OR_ESCAPE = /\\[\\`[\]]|(?<!`)(`+)(?!`)[^]*?(?<!`)\1(?!`)/g;
/** An unclosed comment takes the rest, so that a run of `<!--` does not cost a search each. */
const CODE_OR_COMMENT = new RegExp(`${CODE_OR_ESCAPE.source}|<!--[^]*?(?:-->|$)`, 'g');
const BRACKETS = /\[[^[\]]*\]/g;
const BRACKETS_OR_ADDRESS = new RegExp(String.raw`${BRACKETS.source}|<[^<>]*>|://\S+`, 'g');
const WORD = /[\p{L}\p{N}_/-]+/gu;
const ID_SHAPE = /-\d+-./;
const ID_OUTSIDE_BRACKETS = /-\d+-(?!(?<=\[[^[\]]{0,200})[^[\]]{0,200}\])./;

const blank = (match: string): string => '\0'.repeat(match.length);

function blankUnlessOpen(match: string): string {
  const isOpen = match.startsWith('<!--') && !match.endsWith('-->');
  return isOpen ? match.replace(CODE_OR_ESCAPE, blank) : blank(match);
}

export function matchesIn({ from, text }: Span, pattern: RegExp): Span[] {
  return [...text.matchAll(pattern)].map(match => ({ from: from + match.index, text: match[0] }));
}

/** Gives the lines from `first` to `last`, both included and counted from 1. */
export function lineCutter(text: string): (first: number, last?: number) => Span {
  const starts = [0, ...[...text.matchAll(/\r\n?|\n/g)].map(match => match.index + match[0].length)];
  return (first, last = first) => {
    const from = starts[first - 1] ?? text.length;
    return { from, text: text.slice(from, starts[last]) };
  };
}

/** Each paragraph, heading and table row, with its code spans and comments blanked out. */
export function proseOf(text: string, { prose }: Outline): Span[] {
  const cut = lineCutter(text);
  const lastLines = new Map(prose.map(({ line, source }) => [line, line + source.split('\n').length - 1]));
  return [...lastLines].map(([first, last]) => {
    const span = cut(first, last);
    return { ...span, text: span.text.replace(CODE_OR_COMMENT, blankUnlessOpen) };
  });
}

function wikilinkTargets(links: readonly TextLink[]): Span[] {
  return links
    .filter(({ syntax, target }) => syntax === 'wikilink' && !target.startsWith('#'))
    .map(({ targetFrom, target }) => ({ from: targetFrom, text: target.replace(/\s*#.*/, '') }));
}

/** The target of each wikilink, without anchor and label. */
export function wikilinksIn(text: string, outline: Outline): Span[] {
  return wikilinkTargets(linksInFile(text, outline));
}

/** As {@link wikilinksIn}, for JSON and YAML, which have no code spans. */
export function wikilinksInData(text: string): Span[] {
  return wikilinkTargets([...text.matchAll(/\[\[/g)].flatMap(({ index }) => wikilinkAt(text, index) ?? []));
}

/** Whole words that have the shape of a full id, and are not part of a file's name. */
export function idsIn(span: Span): Span[] {
  return matchesIn(span, WORD).filter(({ from, text }) => {
    const end = from - span.from + text.length;
    return ID_SHAPE.test(text) && !/^\.[a-z0-9]/i.test(span.text.slice(end, end + 2));
  });
}

/** Blanks out links, other brackets, tags and addresses. Offsets stay. */
function withoutMarkup(text: string): string {
  const links = linksIn(text).map(({ from, to }) => ({ from, to, by: '\0'.repeat(to - from) }));
  return replaceSpans(text, links).replace(BRACKETS_OR_ADDRESS, blank);
}

/** A quick test that spares most documents the work of {@link mentionsIn}. */
export function mayMention({ prose }: Outline): boolean {
  return prose.some(
    ({ source }) =>
      source.includes('-') && ID_OUTSIDE_BRACKETS.test(source) && ID_SHAPE.test(withoutMarkup(source)),
  );
}

/** Whether `span` is a part of the document's title, on a line that repeats it. A title is text, however it is escaped. */
export function isInTitle(text: string, span: Span, { frontmatter }: Outline): boolean {
  const title = frontmatter?.fields.title;
  if (typeof title !== 'string') return false;
  const plain = (part: string): string => part.replace(/[\\']/g, '');
  if (!plain(title).includes(plain(span.text))) return false;
  const [line = ''] = text.slice(text.lastIndexOf('\n', span.from) + 1).split('\n', 1);
  return plain(line).includes(plain(title));
}

/** Ids in the body that are not links yet, and that brackets would turn into links. */
export function mentionsIn(text: string, outline: Outline): Span[] {
  return proseOf(text, outline)
    .flatMap(span => idsIn({ ...span, text: withoutMarkup(span.text) }))
    .filter(span => /^\p{L}/u.test(span.text) && text[span.from + span.text.length] !== '(');
}

/** Of two replacements that overlap, the first wins. */
export function applyReplacements(text: string, replacements: readonly Replacement[]): string {
  return replaceSpans(
    text,
    replacements.map(({ from, text: old, by }) => ({ from, to: from + old.length, by })),
  );
}
