/** Counting from the top for each of a text's many findings would be quadratic, so the last count is kept. */
let last = { text: '', lineStart: 0, line: 1 };

/** The line, from 1, that holds `offset`. */
export function lineAt(text: string, offset: number): number {
  let { lineStart, line } = last.text === text && last.lineStart <= offset ? last : { lineStart: 0, line: 1 };
  for (let at; (at = text.indexOf('\n', lineStart)) !== -1 && at < offset; lineStart = at + 1) line++;
  last = { text, lineStart, line };
  return line;
}

/** The ending of the text's first line, which added lines should copy. */
export function lineEndingOf(text: string): '\n' | '\r\n' {
  return text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
}

export function withoutBom(text: string): string {
  return text.startsWith('\uFEFF') ? text.slice(1) : text;
}

/** Where source code of any language most likely declares `name`, else where it first names it. */
export function lineOfSymbol(text: string, name: string): number | undefined {
  const numbered = /^L(\d+)/.exec(name)?.[1];
  if (numbered) return Number(numbered);
  const symbol = (name.split(/\.|::/).at(-1) ?? '').replace(/\(\)$/, '').replace(/\W/g, '\\$&');
  const word = `(?<![\\w$])${symbol}(?![\\w$])`;
  const keyword =
    'function\\*?|def|fn|func|fun|class|interface|type|enum|struct|trait|module|const|let|var|val';
  const at = [`\\b(?:${keyword}) ${word}`, `${word} ?\\(.*[{:]\\r?$`, word]
    .map(pattern => text.search(new RegExp(pattern, 'm')))
    .find(offset => offset !== -1);
  return symbol === '' || at === undefined ? undefined : lineAt(text, at);
}
