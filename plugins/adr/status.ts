// Where a record states its status. Each dialect has its own place.
import { lineEndingOf, phaseOf, setFrontmatterField, type Outline } from '../../src/api';

export type Dialect = 'frontmatter' | 'bullet' | 'section';

export interface Statement {
  dialect: Dialect;
  /** All that it says, such as `superseded by [ADR-9](0009-x.md)`. */
  text: string;
  line: number;
}

/** `7. ` or `ADR-0007: ` before a title: the prefix, the digits and what follows them. */
export const NUMBERED_TITLE = /^(ADR[\s-]*)?(\d+)(\s*[.:–—-]\s+)/i;
/** `Status:`, with any emphasis. */
export const LABEL = /[*_]*Status[*_]*\s*[:：][*_]*/.source;
/** `Status: accepted` as a line, a list entry or a heading, or between other facts on one line. */
const LABELLED = new RegExp(String.raw`(?:^|\s[·•|]\s+)${LABEL}[ \t]*(.*?)(?:\s[·•|]\s|$)`, 'i');
/** A label whose value is on the next line. */
const BARE_LABEL = /^[*_]*Status[*_:：\s\\]*$/i;
/** A section that holds only the facts that other records have below their title. */
const FACTS = /^\P{L}*(meta(data)?|(document )?info(rmation)?)$/iu;
const TABLE_ROW = /^\s*\|[\s*_]*Status[\s*_:]*\|\s*([^|]*?)\s*\|\s*$/i;
/** Emphasis, a template's bracket or an emoji before the word. */
const ORNAMENT = /^[^\p{L}\p{N}]+/u;

/** Prose, line by line. */
export const linesOf = (prose: Outline['prose']): Outline['prose'] =>
  prose.flatMap(({ source, line }) =>
    source.split('\n').map((one, at) => ({ source: one, line: line + at })),
  );

export function statementIn(text: string, outline: Outline): Statement | undefined {
  const { frontmatter, prose } = outline;
  const field = frontmatter?.fields.status;
  if (frontmatter && typeof field === 'string' && field !== '')
    return { dialect: 'frontmatter', text: field, line: frontmatter.lineOf(['status']) };
  const { headings } = outline;
  const at = headings.findIndex(({ text }) => /^\P{L}*status:?$/iu.test(text));
  const [from = Infinity, to = Infinity] = [headings[at]?.line, headings[at + 1]?.line];
  const below = prose.find(({ line }) => from < line && line < to);
  if (below) {
    const [first = ''] = below.source.split('\n');
    return { dialect: 'section', text: LABELLED.exec(first)?.[1] ?? first, line: below.line };
  }
  for (const heading of headings) {
    const stated = LABELLED.exec(heading.text)?.[1];
    if (stated) return { dialect: 'section', text: stated, line: heading.line };
  }
  const lines = text.split('\n');
  const end = headings.find(({ level, text }) => level > 1 && !FACTS.test(text))?.line ?? Infinity;
  const head = linesOf(prose.filter(({ line }) => line < end));
  for (const [index, { source, line }] of head.entries()) {
    const row = TABLE_ROW.exec(lines[line - 1] ?? '')?.[1];
    const next = head[index + 1];
    // What follows an empty label may be the next fact, so it must be a usual status.
    if (next && BARE_LABEL.test(source) && phaseOf(wordOf({ text: next.source }), 'decision'))
      return { dialect: 'bullet', text: next.source, line: next.line };
    const stated = LABELLED.exec(source)?.[1] ?? row;
    if (stated !== undefined) return { dialect: 'bullet', text: stated, line };
  }
  return undefined;
}

/** The status alone, as it is written: without brackets, comments, a date or what follows "by". */
export function wordOf({ text }: Pick<Statement, 'text'>): string {
  const plain = text.replace(/<!--.*?(-->|$)/g, '').replace(ORNAMENT, '');
  const [word = ''] = plain.split(
    /\s+by\b|\s+on\s+\d|\s+[-–—]\s|\s*[[\]|(,.:*_`\p{Extended_Pictographic}]|\s+\d/iu,
  );
  return word.trim();
}

/** A record that states no status gets one beside its other facts, since log4brains and MADR 2 read no frontmatter. */
function withFirstStatus(text: string, status: string): string {
  const [head = ''] = text.split(/^## /m);
  const fact = /^([*+-] +)(?:Date|Deciders|Tags):/m.exec(head);
  if (!fact) return setFrontmatterField(text, 'status', status);
  const added = `${fact[1]}Status: ${status}${lineEndingOf(text)}`;
  return text.slice(0, fact.index) + added + text.slice(fact.index);
}

/** Replaces the status where it stands, in the record's own case. */
export function withStatus(text: string, status: string, statement: Statement | undefined): string {
  const old = statement ? wordOf(statement) : '';
  if (old.toLowerCase() === status) return text;
  const capital = status.charAt(0).toUpperCase() + status.slice(1);
  const word = /^[A-Z]{2}/.test(old) ? status.toUpperCase() : /^[A-Z]/.test(old) ? capital : status;
  if (!statement) return withFirstStatus(text, word);
  if (statement.dialect === 'frontmatter') return setFrontmatterField(text, 'status', word);
  const lines = text.split('\n');
  const line = lines[statement.line - 1] ?? '';
  // "Amends …" with no status above it is a link, which stays.
  if (/^(amend|super[sc]edes|clarif)/i.test(old))
    lines[statement.line - 1] = word + lineEndingOf(text).repeat(2) + line;
  else {
    const stated = statement.text.trim();
    // A heading's text has lost its markup, so it may not be in the line.
    const start = Math.max(0, line.lastIndexOf(stated));
    const replaced =
      /^(part(ial)?ly )?super[sc]eded by/i.test(stated) && line.includes(stated) ? stated : old;
    lines[statement.line - 1] = line.slice(0, start) + line.slice(start).replace(replaced, () => word);
  }
  return lines.join('\n');
}
