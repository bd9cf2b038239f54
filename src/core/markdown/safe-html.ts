// A few tags pass, without attributes, and comments vanish. All other HTML stays text, as do `<Title>` and `Vec<T>`.
import type { MarkdownIt, StateBlock, StateInline } from 'markdown-it';

const TAG = /<(?:\/?(?:details|summary|kbd|sub|sup)|details +open|br *\/?) *>/iy;
/** A link target, as on GitHub. An id with a colon could clash with the page's own. */
const TARGET = /<a +(?:id|name)=(["']?)([\p{L}\p{N}_.-]{1,200})\1 *\/?>(?:([^<[\n]*)<\/a>)?/iuy;
const BLOCK_TAG = /^<\/?(?:details|summary)(?: +open)? *>/i;
const INTERRUPTS = { alt: ['paragraph', 'reference', 'blockquote'] };

/** Sources with no comment end left, so that a run of `<!--` does not cost a search each. */
const exhausted = new WeakSet<StateBlock | StateInline>();

function commentEnd(state: StateBlock | StateInline, start: number): number | undefined {
  if (!state.src.startsWith('<!--', start) || exhausted.has(state)) return undefined;
  const at = state.src.indexOf('-->', start + 2);
  if (at === -1) exhausted.add(state);
  return at === -1 ? undefined : at + 3;
}

function targetRule(state: StateInline, silent: boolean): boolean {
  TARGET.lastIndex = state.pos;
  const [, , anchor, text] = TARGET.exec(state.src) ?? [];
  if (!anchor || TARGET.lastIndex > state.posMax) return false;
  if (!silent) {
    Object.assign(state.push('html_inline', '', 0), {
      content: `<span id="${anchor}"></span>`,
      meta: { anchor },
    });
    if (text) state.push('text', '', 0).content = text;
  }
  state.pos = TARGET.lastIndex;
  return true;
}

function inlineRule(state: StateInline, silent: boolean): boolean {
  if (state.src[state.pos] !== '<') return false;
  if (targetRule(state, silent)) return true;
  TAG.lastIndex = state.pos;
  const tag = TAG.exec(state.src)?.[0];
  const end = tag ? state.pos + tag.length : commentEnd(state, state.pos);
  if (end === undefined || end > state.posMax) return false;
  if (tag && !silent) state.push('html_inline', '', 0).content = tag.toLowerCase();
  state.pos = end;
  return true;
}

function startOf(state: StateBlock, line: number): number {
  return (state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0);
}

function blockRule(state: StateBlock, line: number, endLine: number, silent: boolean): boolean {
  const start = startOf(state, line);
  if (state.src[start] !== '<' || (state.sCount[line] ?? 0) - state.blkIndent >= 4) return false;
  const comment = commentEnd(state, start);
  if (comment === undefined && !BLOCK_TAG.test(state.src.slice(start, state.eMarks[line]))) return false;
  let last = line;
  while (comment !== undefined && last < endLine && (state.eMarks[last] ?? 0) < comment) last++;
  if (last === endLine) return false;
  const content = state.src.slice(comment ?? start, state.eMarks[last]).trim();
  // Text after a comment on one line is an ordinary paragraph.
  if (comment !== undefined && content !== '' && last === line) return false;
  if (silent) return true;
  state.line = last + 1;
  if (content !== '')
    Object.assign(state.push('inline', '', 0), { content, map: [last, last + 1], children: [] });
  return true;
}

export function safeHtml(md: MarkdownIt): void {
  md.inline.ruler.before('html_inline', 'safe_html', inlineRule);
  md.block.ruler.before('html_block', 'safe_html', blockRule, INTERRUPTS);
}
