// `[[target|label]]` is how items refer to each other, so the catalog needs it whatever renders it.
import markdownIt, { type MarkdownIt, type StateBlock, type StateInline } from 'markdown-it';
import { WIKILINK_TOKEN, html, replaceSpans, wikilinkAt } from '../../api';

const MASKED_BAR = '\uFDD0';
const BEFORE_BAR = /\[(?=\[[^\n|]{1,1000}\|)/g;
const LOOK_AHEAD = 1000;

function inlineRule(state: StateInline, silent: boolean): boolean {
  if (state.src[state.pos] !== '[' || state.linkLevel > 0) return false;
  const link = wikilinkAt(state.src, state.pos);
  if (!link || link.to > state.posMax) return false;
  if (!silent) {
    const token = state.push(WIKILINK_TOKEN, '', 0);
    token.content = link.target;
    token.info = link.label;
    token.markup = state.src.slice(link.from, link.to);
    token.meta = { offset: state.pos };
  }
  state.pos = link.to;
  return true;
}

function withMaskedBars(source: string): string {
  const spans = [];
  for (const { index: from } of source.matchAll(BEFORE_BAR)) {
    const to = wikilinkAt(source, from)?.to;
    if (to) spans.push({ from, to, by: source.slice(from, to).replaceAll('|', MASKED_BAR) });
  }
  return replaceSpans(source, spans);
}

/** Few tables do. One ends at an empty line at the latest. */
function mayHoldLink(source: string, start: number): boolean {
  const ahead = source.slice(start, start + LOOK_AHEAD);
  const end = ahead.indexOf('\n\n');
  return end === -1 || ahead.slice(0, end).includes('[[');
}

/** Only the table rule sees the masked source, in which a link's bar does not end a cell. Offsets are the same. */
function keepLinksInOneCell(md: MarkdownIt): void {
  const { ruler } = markdownIt().block;
  ruler.enableOnly('table');
  const [table] = ruler.getRules('');
  if (!table) return;
  const masks = new WeakMap<StateBlock, string>();
  const rule: typeof table = (state, line, endLine, silent) => {
    const { src, tokens } = state;
    // This is asked of nearly every line, and few are followed by what could be a table's ruler.
    const next = (state.bMarks[line + 1] ?? 0) + (state.tShift[line + 1] ?? 0);
    if (src[next] !== '|' && src[next] !== ':' && (src[next] !== '-' || src[next + 1] === ' ')) return false;
    if (!mayHoldLink(src, state.bMarks[line] ?? 0)) return table(state, line, endLine, silent);
    let masked = masks.get(state);
    masked ??= withMaskedBars(src);
    masks.set(state, masked);
    const first = tokens.length;
    state.src = masked;
    const isTable = table(state, line, endLine, silent);
    state.src = src;
    for (const token of isTable && masked !== src ? tokens.slice(first) : []) {
      if (token.content.includes(MASKED_BAR)) token.content = token.content.replace(/\\?\uFDD0/g, '|');
    }
    return isTable;
  };
  md.block.ruler.at('table', rule, { alt: ['paragraph', 'reference'] });
}

export function wikilinkSyntax(md: MarkdownIt): void {
  md.inline.ruler.before('link', WIKILINK_TOKEN, inlineRule);
  keepLinksInOneCell(md);
  md.renderer.rules[WIKILINK_TOKEN] = (tokens, index) => html`${tokens[index]?.markup}`.markup;
}
