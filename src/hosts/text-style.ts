import { stripVTControlCharacters } from 'node:util';
import type { TextStyle } from '../api';

const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/gu;

function widthOf(cell: string): number {
  if (/^[ -~]*$/.test(cell)) return cell.length;
  const plain = stripVTControlCharacters(cell).replace(/\p{M}/gu, '');
  return [...plain].length + (plain.match(WIDE)?.length ?? 0);
}

function table(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows)
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, widthOf(cell))));
  const pad = (cell: string, column: number): string =>
    cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell));
  return rows.map(row => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** Text from a repository must not drive the terminal: only colours, tabs and line breaks get through. */
export function printable(text: string): string {
  return text.replace(/(\p{Cc})(\[[\d;]*m)?/gu, (match, control: string, colour: string = '') =>
    '\t\n\r'.includes(control) || (control === '\x1b' && colour) ? match : `\uFFFD${colour}`,
  );
}

/** What a terminal would obey, besides tabs and line breaks. */
const CONTROL = /[^\P{Cc}\t\n\r\f]|\r(?!\n|$)/gu;

/** Formats a result in `style`. If the result itself holds control characters, they are shown, and nothing is coloured. */
export function formatSafely(format: (style: TextStyle) => string, style: TextStyle): string {
  const plain = format(PLAIN_STYLE);
  const shown = plain.replace(CONTROL, control =>
    control < ' ' ? String.fromCharCode(0x2400 + control.charCodeAt(0)) : '\uFFFD',
  );
  return shown === plain && style.bold('-') !== '-' ? format(style) : shown;
}

export const PLAIN_STYLE: TextStyle = {
  table,
  bold: String,
  dim: String,
  red: String,
  green: String,
  yellow: String,
};
