import type { StateCore, Token } from 'markdown-it';
import container from 'markdown-it-container';
import { definePlugin } from '../../src/api';

/** Obsidian's fold sign after the type is accepted, and the callout shown open. */
const QUOTE_MARKER = /^\[!([A-Za-z][\w -]*)\][+-]?(?:[ \t]+([^\n]*))?(?:\n|$)/;
const CONTAINER_MARKER = /^\s*([A-Za-z][\w-]*)(?:\s+(.*))?$/;

const TONES: Record<string, string> = {
  blue: 'note info tip hint abstract summary tldr',
  amber: 'warning caution question help faq',
  red: 'danger error bug failure fail missing',
  green: 'success check done',
  purple: 'example important',
  grey: 'quote cite',
};

/** Styles `opening` as a callout, and returns the tokens of its heading line. */
function open(state: StateCore, opening: Token, type: string, title = ''): Token[] {
  const kind = type.trim().toLowerCase().replace(/ +/g, '-');
  const tone = Object.keys(TONES).find(name => TONES[name]?.split(' ').includes(kind)) ?? 'default';
  // A container gets the class `callout` from its library.
  opening.attrSet('class', opening.tag === 'div' ? `callout-${tone}` : `callout callout-${tone}`);
  opening.attrSet('data-callout', kind);
  const token = (name: string, tag: string, nesting: -1 | 0 | 1, rest: Partial<Token> = {}): Token =>
    Object.assign(new state.Token(name, tag, nesting), rest);
  const inline = (content: string): Token =>
    token('inline', '', 0, { content, children: [], map: opening.map });
  return [
    token('callout_heading_open', 'p', 1, { attrs: [['class', 'callout-heading']] }),
    token('callout_label_open', 'span', 1, { attrs: [['class', 'callout-label']] }),
    inline(type.trim().toUpperCase()),
    token('callout_label_close', 'span', -1),
    inline(title.trim()),
    token('callout_heading_close', 'p', -1),
  ];
}

/** Runs before inline parsing, so that links in the title and the first paragraph work as anywhere else. */
function markCallouts(state: StateCore): void {
  const { tokens } = state;
  const marked: Token[] = [];
  for (let index = 0, token; (token = tokens[index]); index++) {
    marked.push(token);
    if (token.type === 'container_callout_open') {
      const [, type = '', title] = CONTAINER_MARKER.exec(token.info) ?? [];
      marked.push(...open(state, token, type, title));
    }
    if (token.type !== 'blockquote_open') continue;
    const [paragraph, inline] = tokens.slice(index + 1, index + 3);
    const marker = paragraph?.type === 'paragraph_open' && inline && QUOTE_MARKER.exec(inline.content);
    if (!marker) continue;
    inline.content = inline.content.slice(marker[0].length);
    if (inline.map) inline.map = paragraph.map = [inline.map[0] + 1, inline.map[1]];
    // A paragraph that held only the marker goes, with its three tokens.
    if (inline.content === '') index += 3;
    marked.push(...open(state, token, marker[1] ?? '', marker[2]));
  }
  state.tokens = marked;
}

export default definePlugin({
  activate({ markdown }) {
    markdown.extend(md => {
      container(md, 'callout', { validate: info => CONTAINER_MARKER.test(info) });
      md.core.ruler.before('inline', 'callouts', markCallouts);
    });
  },
});
