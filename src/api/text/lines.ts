/** The line, from 1, that holds `offset`. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at !== -1 && at < offset; at = text.indexOf('\n', at + 1)) line++;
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
  const last = (name.split(/\.|::/).at(-1) ?? '').replace(/\(\)$/, '').replace(/\W/g, '\\$&');
  const word = `(?<![\\w$])${last}(?![\\w$])`;
  const keyword =
    'function\\*?|def|fn|func|fun|class|interface|type|enum|struct|trait|module|const|let|var|val';
  const at = [`\\b(?:${keyword}) ${word}`, `${word} ?\\(.*[{:]\\r?$`, word]
    .map(pattern => text.search(new RegExp(pattern, 'm')))
    .find(offset => offset !== -1);
  return last === '' || at === undefined ? undefined : lineAt(text, at);
}
