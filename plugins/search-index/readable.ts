import { withoutLinks } from '../../src/api';

/** A fence's marks, a rule, or the line below a table's head. */
const ONLY_MARKS = /^\s*(?:(?:`{3,}|~{3,}).*|[-=*_|:\s]*)$/;
const BLOCK_MARKS = /^\s*(?:>\s*|#{1,6}\s+|[-*+]\s+|\d+[.)]\s+|\[[ xX]\]\s+|\[!\w+\][+-]?)*/;

export const hasText = (line: string): boolean => !ONLY_MARKS.test(line);

/** One line of Markdown as a reader sees it. Underscores stay, since they are more often part of a name. */
export function readable(line: string): string {
  if (!hasText(line)) return '';
  return (line.includes('[') ? withoutLinks(line) : line)
    .replace(BLOCK_MARKS, '')
    .replace(/^\||\|\s*$/g, '')
    .replace(
      /`([^`]+)`|(?<!\w)(\*{1,2})([^*\s][^*]*)\2/g,
      (_whole, code?: string, _marks?, text: string = '') => code ?? text.replaceAll('`', ''),
    )
    .replace(/\s+/g, ' ')
    .trim();
}

/** The readable lines of a section, without its heading or its code. */
export function proseOf(markdown: string): string[] {
  return markdown
    .replace(/^#{1,6}[ \t].*/, '')
    .replace(/^ {0,3}(`{3,}|~{3,})[^]*?^ {0,3}\1/gm, '')
    .split('\n')
    .flatMap(line => readable(line) || []);
}
