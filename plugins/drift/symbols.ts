// Finds a symbol's lines by brackets and indentation, which serves most languages without a parser for any.

const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`/.source;
const STRING_OR_COMMENT = new RegExp(String.raw`${STRING}|/\*[^]*?(?:\*/|$)|//.*|(?<!\S)# .*`, 'g');
const TOKEN = new RegExp(String.raw`${STRING}|[\p{L}\p{N}_$]+|\S`, 'gu');
const KEYWORDS =
  'function|class|def|fn|func|fun|interface|struct|enum|trait|impl|type|module|namespace|object|record|const|let|var|val';
const STATEMENT = /^\s*(return|await|throw|new|else|if|while|for|case|yield|import)\b/;

const indentOf = (line: string): number => line.search(/\S/);

/** A line, and the same with its strings and comments blanked. */
type Line = { text: string; code: string };

function isDeclaration(name: string, code: string, next: string): boolean {
  if (!code.includes(name) || STATEMENT.test(code)) return false;
  const word = String.raw`${name.replaceAll('$', '\\$')}(?![\w$])`;
  const isFollowedBy = (start: string, rest: string): boolean => new RegExp(start + word + rest).test(code);
  return (
    isFollowedBy(String.raw`\b(?:${KEYWORDS})[\s*]+(?:\([^()]*\)\s*|\w+[.:])?`, '') ||
    isFollowedBy(String.raw`^\s*(?:[\w$]+[\s.]+){0,4}`, String.raw`\s*(?::|=(?!=))`) ||
    // A method, or a function that starts with its type. A call ends in neither a brace nor an open list.
    (isFollowedBy(String.raw`^\s*(?:[\w$<>[\],*&:?]+\s+){0,6}(?:\w+::|[*&#])?`, String.raw`\s*[<(]`) &&
      (/[{}(,]\s*$/.test(code) || /^\s*\{/.test(next)))
  );
}

/** A declaration ends where its brackets are closed and nothing is indented below it. */
function endOf(lines: readonly Line[], start: number): number {
  const indent = indentOf(lines[start]?.code ?? '');
  let depth = 0;
  for (let at = start; at < lines.length; at++) {
    const { code = '' } = lines[at] ?? {};
    if (code.trim() === '') continue;
    if (at > start && depth <= 0 && indentOf(code) <= indent && !/^\s*\{/.test(code)) return at;
    depth += (code.match(/[([{]/g)?.length ?? 0) - (code.match(/[)\]}]/g)?.length ?? 0);
  }
  return lines.length;
}

function declarationsOf(name: string, lines: readonly Line[]): Line[] {
  const found: Line[][] = [];
  for (let at = 0; at < lines.length; at++) {
    if (!isDeclaration(name, lines[at]?.code ?? '', lines[at + 1]?.code ?? '')) continue;
    let [start, end] = [at, endOf(lines, at)];
    while (/^\s*(@|#\[)/.test(lines[start - 1]?.code ?? '')) start--;
    // The comment above the next declaration is not part of this one.
    while (lines[end - 1]?.code.trim() === '') end--;
    found.push(lines.slice(start, end));
    at = end - 1;
  }
  return found.flat();
}

/** The text without the white space between its words. */
export function tokensOf(text: string): string {
  return (text.match(TOKEN) ?? []).join(' ');
}

/** The lines of every declaration of `name` or `Class.name`. Undefined if there is none. */
export function sourceOf(symbol: string, text: string): string | undefined {
  const names = symbol.replace(/\(\)$/, '').split(/\.|::/);
  if (!names.every(name => /^[\p{L}\p{N}_$]+$/u.test(name))) return undefined;
  const codes = text.replace(STRING_OR_COMMENT, blanked).split('\n');
  const all = text.split('\n').map((line, at) => ({ text: line, code: codes[at] ?? '' }));
  const lines = names.reduce((within, name) => declarationsOf(name, within), all);
  return lines.length > 0 ? lines.map(line => line.text).join('\n') : undefined;
}

/** A string leaves a mark on each of its lines, indented so that it stays with the line that opens it. */
function blanked(match: string): string {
  return /^["'`]/.test(match)
    ? `""${`\n${' '.repeat(200)}""`.repeat(match.split('\n').length - 1)}`
    : match.replace(/[^\n]/g, '');
}
