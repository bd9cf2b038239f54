import type { MarkdownIt, StateCore, Token } from 'markdown-it';
import type { Outline } from '../../api';
import { nameHeadings } from './anchors';
import { createEngine } from './engine';
import { readStructure, splitFrontmatter } from './structure';

/** Tokens take a hundred times the memory of a table's text, so a longer text is parsed in pieces of about this size. */
const PIECE_LENGTH = 256 * 1024;
const LISTS = [
  'headings',
  'links',
  'fences',
  'checklist',
  'boxes',
  'definitions',
  'targets',
  'prose',
] as const;

let engine: MarkdownIt | undefined;

/** Inline parsing is most of the cost, and an outline needs it only where a link or a styled heading can be. */
function parseInlineWhereNeeded({ tokens, md, env }: StateCore): void {
  tokens.forEach((token, index) => {
    if (token.type !== 'inline' || !token.children) return;
    const mayMatter = tokens[index - 1]?.type === 'heading_open' ? /[[*_`<&\\~\n]/ : /\[|<a /;
    if (mayMatter.test(token.content)) md.inline.parse(token.content, md, env, token.children);
  });
}

/** A piece ends before a line that is not indented, and never inside a fence. */
function* piecesOf(body: string, md: MarkdownIt): Generator<{ tokens: Token[]; lines: number }> {
  const env = {};
  const boundary = /\n(?=\S)/g;
  for (let start = 0, length = PIECE_LENGTH; start < body.length;) {
    boundary.lastIndex = start + length;
    const end = boundary.exec(body) ? boundary.lastIndex : body.length;
    const piece = body.slice(start, end);
    const tokens = md.parse(piece, env);
    if (end < body.length && tokens.at(-1)?.type === 'fence') length *= 2;
    else {
      yield { tokens, lines: end < body.length ? piece.split('\n').length - 1 : 0 };
      [start, length] = [end, PIECE_LENGTH];
    }
  }
}

export function outline(text: string): Outline {
  if (!engine) {
    engine = createEngine();
    engine.core.ruler.at('inline', parseInlineWhereNeeded);
  }
  const { frontmatter, body } = splitFrontmatter(text);
  const {
    fenceOf: _fences,
    headingOf: _headings,
    images: _images,
    ...whole
  } = readStructure([], frontmatter);
  let line = frontmatter?.bodyLine ?? 1;
  for (const { tokens, lines } of piecesOf(body, engine)) {
    const part = readStructure(tokens, undefined, line);
    for (const name of LISTS) for (const entry of part[name]) (whole[name] as unknown[]).push(entry);
    line += lines;
  }
  let isNamed = false;
  return {
    ...whole,
    // Most parsers never ask.
    get headings() {
      if (!isNamed) nameHeadings(whole.headings);
      isNamed = true;
      return whole.headings;
    },
  };
}
