/** Markup that is safe to put in a page. */
export class Html {
  constructor(readonly markup: string) {}

  toString(): string {
    return this.markup;
  }
}

export type HtmlValue = Html | string | number | boolean | null | undefined | readonly HtmlValue[];

function escapeHtml(text: string): string {
  return /[&<>"']/.test(text)
    ? text.replace(/[&<>"']/g, character => ENTITIES[character] ?? character)
    : text;
}

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

function toMarkup(value: HtmlValue): string {
  if (value instanceof Html) return value.markup;
  // Joining would copy a whole page at each level that it passes through.
  if (Array.isArray(value)) return value.reduce((markup: string, part) => markup + toMarkup(part), '');
  return value === undefined || value === null || value === false ? '' : escapeHtml(String(value));
}

/** A template that escapes every value but {@link Html}. Lists are joined; null, undefined and false vanish. */
export function html(strings: TemplateStringsArray, ...values: HtmlValue[]): Html {
  let markup = strings[0] ?? '';
  for (let at = 0; at < values.length; at++) markup += toMarkup(values[at]) + strings[at + 1];
  return new Html(markup);
}

/** Marks markup as safe, where a library has already escaped it. */
export function trustedHtml(markup: string): Html {
  return new Html(markup);
}

/** Text for one line of Markdown, which then reads exactly as it was typed. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(/\s*[\r\n]\s*/g, ' ')
    .replace(/[\\`*[\]<|~]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_+|_+(?![\p{L}\p{N}_])|#+$/gu, marks =>
      marks.replace(/./g, '\\$&'),
    );
}
