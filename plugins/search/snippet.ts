// A hit shows its title and id anyway, so its snippet says something else.
import { lineAt, readFrontmatter, type Item } from '../../src/api';
import type { SearchHit } from './contract';
import type { ItemText } from './item-text';
import type { Term } from './terms';

const BEFORE = 50;
const AFTER = 110;
const MAX_TRIED = 50;
const NAMING_LINE = /^(?:(?:id|type|code|slug|title):|# )/;
const FENCE = /^(`{3,}|~{3,})[^]*?^\1/gm;

function around(text: string, index: number): string {
  const lineStart = text.lastIndexOf('\n', index) + 1;
  const start = Math.max(lineStart, index - BEFORE);
  const rest = /.*/.exec(text.slice(index, index + AFTER + 1))?.[0] ?? '';
  const before = text.slice(start, index);
  const snippet =
    (start > lineStart ? `…${before.replace(/^[!-~]* /, '')}` : before) +
    (rest.length > AFTER ? `${rest.slice(0, AFTER)}…` : rest);
  // A cut may have split a surrogate pair.
  return snippet
    .replace(/\p{Cs}/gu, '')
    .replace(/\s+/g, ' ')
    .trim();
}

/** Whether a line only says what the item is called. */
function onlyNames(line: string, { id, title }: Item): boolean {
  const value = line.replace(/^[\w-]+:\s*["']?|["']$/g, '');
  return NAMING_LINE.test(line) || value === title || value === id.replace(/.*\//, '');
}

export function hitOf(item: Item, { text, isAscii }: ItemText, terms: readonly Term[]): SearchHit {
  const { bodyOffset = 0, fields = {} } = readFrontmatter(text) ?? {};
  for (const from of [bodyOffset, 0]) {
    for (const term of terms) {
      const pattern = Object.assign(term.patternFor(isAscii), { lastIndex: from });
      for (let match, tried = 0; tried < MAX_TRIED && (match = pattern.exec(text)); tried++) {
        const snippet = around(text, match.index);
        if (onlyNames(snippet, item)) continue;
        return { item, snippet, line: item.text === undefined ? lineAt(text, match.index) : item.line };
      }
    }
  }
  const { description } = fields;
  const summary =
    typeof description === 'string' && description !== '' && description !== item.title
      ? description
      : /^[^#\s].*/m.exec(text.slice(bodyOffset).replace(FENCE, ''))?.[0];
  return { item, snippet: around(summary ?? '', 0), line: item.line };
}
