import type { MarkdownIt, StateCore, StateInline, Token } from 'markdown-it';
import type { Heading, Outline } from '../../api';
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
  let isHeading = false;
  for (const { type, content, children } of tokens) {
    if (type === 'inline' && children) {
      const mayMatter = isHeading
        ? /[[*_`<&\\~\n]/.test(content)
        : content.includes('[') || content.includes('<a ');
      if (mayMatter) md.inline.parse(content, md, env, children);
    }
    isHeading = type === 'heading_open';
  }
}

/** Up to a character at which one of the engine's other rules can start or end. */
const PLAIN_TEXT = /[^\n!&*<[\\\]^_`~]+/y;

/** markdown-it's own rule goes by character, and stops at many signs that only other plugins use. */
function plainText(state: StateInline, silent: boolean): boolean {
  PLAIN_TEXT.lastIndex = state.pos;
  if (!PLAIN_TEXT.test(state.src)) return false;
  const end = Math.min(PLAIN_TEXT.lastIndex, state.posMax);
  if (!silent) state.pending += state.src.slice(state.pos, end);
  state.pos = end;
  return true;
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

/** Gives the headings their anchors on first use, since most parsers never ask. */
class LazyAnchors {
  /** Own and enumerable, so that an outline spreads. A getter for each would give each a shape of its own. */
  static readonly #getter: PropertyDescriptor = {
    enumerable: true,
    get(this: LazyAnchors) {
      if (!this.#isNamed) nameHeadings(this.#headings);
      this.#isNamed = true;
      return this.#headings;
    },
  };

  declare readonly headings: Heading[];
  readonly #headings: Heading[];
  #isNamed = false;

  constructor(headings: Heading[]) {
    this.#headings = headings;
    Object.defineProperty(this, 'headings', LazyAnchors.#getter);
  }

  get bareHeadings(): Heading[] {
    return this.#headings;
  }
}

export function outline(text: string): Outline {
  if (!engine) {
    engine = createEngine();
    engine.core.ruler.at('inline', parseInlineWhereNeeded);
    engine.inline.ruler.at('text', plainText);
  }
  const { frontmatter, body } = splitFrontmatter(text);
  let whole: Outline | undefined;
  let line = frontmatter?.bodyLine ?? 1;
  for (const { tokens, lines } of piecesOf(body, engine)) {
    const part = readStructure(tokens, whole ? undefined : frontmatter, line);
    if (whole)
      for (const name of LISTS) for (const entry of part[name]) (whole[name] as unknown[]).push(entry);
    whole ??= part;
    line += lines;
  }
  const { headings, links, fences, checklist, boxes, definitions, targets, prose } =
    whole ?? readStructure([], frontmatter);
  return Object.assign(new LazyAnchors(headings), {
    frontmatter,
    links,
    fences,
    checklist,
    boxes,
    definitions,
    targets,
    prose,
  });
}
