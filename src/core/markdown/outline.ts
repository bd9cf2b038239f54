import type { MarkdownIt, StateCore } from 'markdown-it';
import type { Outline } from '../../api';
import { createEngine } from './engine';
import { readStructure, splitFrontmatter } from './structure';

let engine: MarkdownIt | undefined;

/** Inline parsing is most of the cost, and an outline needs it only where a link or a styled heading can be. */
function parseInlineWhereNeeded({ tokens, md, env }: StateCore): void {
  tokens.forEach((token, index) => {
    if (token.type !== 'inline' || !token.children) return;
    const mayMatter = tokens[index - 1]?.type === 'heading_open' ? /[[*_`<&\\~\n]/ : /\[/;
    if (mayMatter.test(token.content)) md.inline.parse(token.content, md, env, token.children);
  });
}

export function outline(text: string): Outline {
  if (!engine) {
    engine = createEngine();
    engine.core.ruler.at('inline', parseInlineWhereNeeded);
  }
  const { frontmatter, body } = splitFrontmatter(text);
  const structure = readStructure(engine.parse(body, {}), frontmatter);
  const { headings, links, fences, checklist, boxes, definitions, prose } = structure;
  return { frontmatter, headings, links, fences, checklist, boxes, definitions, prose };
}
