const KEYWORD =
  /^(|~|<<|[yYnN]|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF|[Tt]rue|TRUE|[Ff]alse|FALSE|[Nn]ull|NULL|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;
const NUMBER = /^[-+]?(0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][01]+|(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?)$/;
const CLOCK = /^[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?$/;
const DATE =
  /^\d{4}-\d\d?-\d\d?([Tt]\d\d?:\d\d?:\d\d?(\.\d+)?(Z|[-+]\d\d:\d\d)| \d\d?:\d\d?:\d\d?(\.\d+)?)?$/;
const NEEDS_ESCAPE = /[\p{Cc}\u2028\u2029\uFEFF\uFFFE\uFFFF\u{10000}-\u{10FFFF}]/u;
const NEEDS_QUOTES = /: | #|:$|^ | $|^[#,[\]{}&*!|>'"%@`]|^[-?]( |$)|^(---|\.\.\.)/;
const ESCAPES: Record<string, string> = { '\t': '\\t', '\n': '\\n', '\r': '\\r', '"': '\\"', '\\': '\\\\' };

function escape(character: string): string {
  if (!NEEDS_ESCAPE.test(character) || ESCAPES[character]) return ESCAPES[character] ?? character;
  const code = character.codePointAt(0) ?? 0;
  const [mark, digits] = code > 0xffff ? ['U', 8] : code > 0xff ? ['u', 4] : ['x', 2];
  return `\\${mark}${code.toString(16).toUpperCase().padStart(digits, '0')}`;
}

function readsAsAnotherType(text: string): boolean {
  const isNumber = /^[-+.\d]/.test(text) && NUMBER.test(text.replaceAll('_', ''));
  return isNumber || KEYWORD.test(text) || CLOCK.test(text) || DATE.test(text);
}

/** One line of text, quoted as the YAML 1.1 writer of Beans does it. */
export function yamlScalar(text: string): string {
  if (NEEDS_ESCAPE.test(text) || readsAsAnotherType(text)) return `"${[...text].map(escape).join('')}"`;
  return NEEDS_QUOTES.test(text) ? `'${text.replaceAll("'", "''")}'` : text;
}

export function timestamp(date = new Date()): string {
  return `${date.toISOString().slice(0, 19)}Z`;
}
