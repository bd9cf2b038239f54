// The markdown-it renderer rules of a page. All that differs between pages comes through `env`.
import type { Env, MarkdownIt, RendererRule, Token } from 'markdown-it';
import { html, isExternalLink, type Html, type RenderEnv } from '../../api';
import { targetOfHref } from '../markdown/structure';

export interface PaintEnv extends RenderEnv {
  firstLine: number;
  fence(token: Token): Html;
  anchorOf(headingOpen: Token): string | undefined;
  headingSections(headingOpen: Token): Html;
  lineSections(listItemOpen: Token): Html;
  linkAttributes(target: string): Html;
  /** Null if the image cannot be shown, and undefined until that is known. */
  imageUrl(src: string): string | null | undefined;
}

type PageRule = (token: Token, env: PaintEnv, ...rest: Parameters<RendererRule>) => string | Html;

function rule(render: PageRule): RendererRule {
  return (tokens, index, options, env: Env | undefined, renderer) =>
    String(render(tokens[index] as Token, env as PaintEnv, tokens, index, options, env, renderer));
}

/** Gives each block its source lines. Alignment becomes a class, since the page's policy forbids inline styles. */
export function markBlocks(tokens: readonly Token[], firstLine: number): void {
  for (const token of tokens) {
    if (token.nesting === -1 || token.type === 'inline' || token.hidden) continue;
    if (token.map) {
      const [line, endLine] = [token.map[0] + firstLine, token.map[1] + firstLine - 1];
      const lines: NonNullable<Token['attrs']> =
        endLine > line
          ? [
              ['data-line', line],
              ['data-end-line', endLine],
            ]
          : [['data-line', line]];
      token.attrs = token.attrs?.concat(lines) ?? lines;
    } else if (token.attrs?.[0]?.[0] === 'style') {
      token.attrs = [['class', String(token.attrs[0][1]).replace('text-align:', 'align-')]];
    }
  }
}

function isInLink(tokens: readonly Token[], index: number): boolean {
  for (let at = index - 1; at >= 0; at--) {
    const { type } = tokens[at] as Token;
    if (type === 'link_open' || type === 'link_close') return type === 'link_open';
  }
  return false;
}

export function addPageRules(md: MarkdownIt): void {
  const { rules } = md.renderer;
  rules.fence = rule((token, env) => env.fence(token));
  rules.heading_open = rule((token, env, tokens, index, options, _env, renderer) => {
    token.attrSet('id', env.anchorOf(token) ?? '');
    return renderer.renderToken(tokens, index, options);
  });
  rules.heading_close = rule((token, env, tokens, index) => {
    const opening = tokens[index - 2];
    return html`${opening && env.headingSections(opening)}`.markup + `</${token.tag}>\n`;
  });
  rules.paragraph_close = rule((_token, env, tokens, index, options, _env, renderer) => {
    const entry = tokens[index - 3];
    const sections = entry?.type === 'list_item_open' ? env.lineSections(entry).markup : '';
    return sections + renderer.renderToken(tokens, index, options);
  });
  rules.link_open = rule((token, env, tokens, index, options, _env, renderer) => {
    const href = String(token.attrGet('href') ?? '');
    if (href === '' || isExternalLink(href)) return renderer.renderToken(tokens, index, options);
    return `<a ${env.linkAttributes(targetOfHref(href)).markup}>`;
  });
  rules.image = rule((token, env, tokens, index, options, _env, renderer) => {
    const src = String(token.attrGet('src') ?? '');
    const alt = renderer.renderInlineAsText(token.children ?? [], options, env);
    if (isExternalLink(src) && !src.startsWith('data:')) {
      // Links cannot nest, and a badge should lead where its link does.
      if (isInLink(tokens, index))
        return html`<span class="image-absent" data-hover="Remote images are not loaded">${alt || src}</span>`;
      return html`<a class="image-absent" href="${src}" data-hover="Remote images are not loaded">${alt || src}</a>`;
    }
    const url = src.startsWith('data:') ? src : env.imageUrl(src);
    if (url === null)
      return html`<span class="image-absent" data-hover="No such image in the project: ${src}">${alt || src}</span>`;
    const title = token.attrGet('title');
    return html`<img ${url && html`src="${url}"`} alt="${alt}" ${title && html`title="${title}"`} />`;
  });
  // Heading anchors never hold a colon, so these cannot clash with them.
  rules.footnote_anchor_name = rule(token => `:${Number(token.meta?.id) + 1}`);
}
