// Where a record states its status. Each dialect has its own place.
import { lineEndingOf, setFrontmatterField, type Outline } from '../../src/api';

export type Dialect = 'frontmatter' | 'bullet' | 'section';

export interface Statement {
  dialect: Dialect;
  /** All that it says, such as `superseded by [ADR-9](0009-x.md)`. */
  text: string;
  line: number;
}

const BULLET = /^\**Status\**:\**[ \t]*(.*)/i;

export function statementIn({ frontmatter, headings, prose }: Outline): Statement | undefined {
  const field = frontmatter?.fields.status;
  if (frontmatter && typeof field === 'string' && field !== '')
    return { dialect: 'frontmatter', text: field, line: frontmatter.lineOf(['status']) };
  const at = headings.findIndex(({ text }) => /^status:?$/i.test(text));
  const [from = Infinity, to = Infinity] = [headings[at]?.line, headings[at + 1]?.line];
  const below = prose.find(({ line }) => from < line && line < to);
  if (below) return { dialect: 'section', text: below.source.split('\n')[0] ?? '', line: below.line };
  for (const { source, line } of prose.filter(
    entry => entry.line < (headings.find(({ level }) => level > 1)?.line ?? Infinity),
  )) {
    const lines = source.split('\n');
    const index = lines.findIndex(one => BULLET.test(one));
    if (index !== -1)
      return { dialect: 'bullet', text: BULLET.exec(lines[index] ?? '')?.[1] ?? '', line: line + index };
  }
  return undefined;
}

/** The status alone, as it is written: without brackets, comments, a date or what follows "by". */
export function wordOf({ text }: Statement): string {
  const plain = text.replace(/<!--.*?(-->|$)/g, '').replace(/^[\s*_[]+/, '');
  const [word = ''] = plain.split(/\s+by\b|\s+on\s+\d|\s+[-–—]\s|\s*[[\]|(,.:*_]|\s+\d/i);
  return word.trim();
}

/** Replaces the status where it stands, in the record's own case. */
export function withStatus(text: string, status: string, statement: Statement | undefined): string {
  const old = statement ? wordOf(statement) : '';
  if (old.toLowerCase() === status) return text;
  const capital = status.charAt(0).toUpperCase() + status.slice(1);
  const word = /^[A-Z]{2}/.test(old) ? status.toUpperCase() : /^[A-Z]/.test(old) ? capital : status;
  if (!statement || statement.dialect === 'frontmatter') return setFrontmatterField(text, 'status', word);
  const lines = text.split('\n');
  const line = lines[statement.line - 1] ?? '';
  // "Amends …" with no status above it is a link, which stays.
  if (/^(amend|super[sc]edes|clarif)/i.test(old))
    lines[statement.line - 1] = word + lineEndingOf(text).repeat(2) + line;
  else {
    const start = line.lastIndexOf(statement.text.trim());
    const replaced = /^super[sc]eded by/i.test(statement.text) ? statement.text.trim() : old;
    lines[statement.line - 1] = line.slice(0, start) + line.slice(start).replace(replaced, () => word);
  }
  return lines.join('\n');
}
