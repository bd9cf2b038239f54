import markdownIt, { type MarkdownIt } from 'markdown-it';
import footnotes from 'markdown-it-footnote';
import { safeHtml } from './safe-html';
import { taskLists } from './task-lists';
import { wikilinkSyntax } from './wikilink-syntax';

/** The syntax that the catalog and the preview share, so that both see the same links, headings and fences. */
export function createEngine(): MarkdownIt {
  const md = markdownIt({ html: false }).use(footnotes).use(safeHtml).use(taskLists).use(wikilinkSyntax);
  // The outline wants their lines. They are hidden tokens, which render as nothing.
  md.core.ruler.disable('strip_references');
  // To VS Code, a `command:` address is what `javascript:` is to a browser.
  const isSafe = md.validateLink.bind(md);
  md.validateLink = url => isSafe(url) && !/^\s*command:/i.test(url);
  return md;
}
