// markdown-it 15 is compiled for old browsers, and sets each field of a token through a helper. That is a third of
// the time of parsing blocks, so its block state is given a `push` that makes the same tokens directly.
import type { MarkdownIt, Token } from 'markdown-it';

export function quickTokens(md: MarkdownIt): void {
  const { State } = md.block;

  class BlockToken {
    map = null;
    children = null;
    attrs = null;
    meta = null;
    content = '';
    markup = '';
    info = '';
    block = true;
    hidden = false;

    constructor(
      readonly type: string,
      readonly tag: string,
      readonly nesting: Token['nesting'],
      readonly level: number,
    ) {}
  }
  Object.setPrototypeOf(BlockToken.prototype, new State('', md, {}, []).Token.prototype);

  md.block.State = class extends State {
    override push(type: string, tag: string, nesting: Token['nesting']): Token {
      if (nesting < 0) this.level--;
      const token = new BlockToken(type, tag, nesting, this.level) as Token;
      if (nesting > 0) this.level++;
      this.tokens.push(token);
      return token;
    }
  };
}
