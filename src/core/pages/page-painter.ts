import { posix } from 'node:path';
import type { Token } from 'markdown-it';
import { html, messageOf, trustedHtml, type Heading, type Html, type Problem } from '../../api';
import { asWarning } from './block-registry';
import { frontmatterPanel } from './frontmatter-panel';
import type { LinkState, LiveData } from './live-data';
import type { PageBlock, ParsedPage } from './page-parser';
import { markBlocks, type PaintEnv } from './page-rules';

export interface PaintedPage {
  path: string;
  title: string;
  /** The key of the file's item, if it has one. */
  itemKey: string | undefined;
  /** What it was made from. */
  text: string;
  html: string;
  headings: Heading[];
  problems: Problem[];
}

/** Turns an image's absolute path into what the page can load. Null leaves it out. Without one, sources stay as written. */
export type ImageUrls = (absolutePath: string) => string | null;

function plainCode(source: string): Html {
  return html`<pre tabindex="0"><code>${source}</code></pre>`;
}

function problemBox(problems: readonly Omit<Problem, 'rule'>[], source = ''): Html {
  const isWarning = problems.every(({ severity }) => severity === 'warning');
  const messages = problems.map(
    ({ path, line, message }) =>
      html`<p><a href="#" data-source-line="${line}">${path}:${line}</a> ${message}</p>`,
  );
  return html`<div class="${isWarning ? 'problem warning' : 'problem'}" role="alert">${messages}${source && plainCode(source)}</div>`;
}

/** Plain JavaScript can return a promise where the types forbid one. */
function finished(markup: Html): Html {
  if (markup instanceof Promise) throw new Error('"render" cannot be async. Fetch its data in "load".');
  return markup;
}

function describeLink(target: string, link: LinkState | null): string {
  if (!link) return `Broken link: nothing is called "${target}"`;
  const name = link.item ? [link.item.title, link.item.status].filter(Boolean).join(' · ') : link.path;
  return link.lacksAnchor ? `${name} has no heading "${link.anchor}"` : name;
}

/** Renders a parsed page with whatever live data has arrived. Synchronous, and safe to call again. */
export class PagePainter {
  private readonly env: PaintEnv;
  /** What the current paint found, beyond the faults of parsing. */
  private found: Problem[] = [];

  constructor(
    private readonly parsed: ParsedPage,
    private readonly live: LiveData,
    imageUrls?: ImageUrls,
  ) {
    const { structure, blocks, tokens } = parsed;
    const firstLine = structure.frontmatter?.bodyLine ?? 1;
    const fenceIndexes = new Map(structure.fenceTokens.map((token, index) => [token, index]));
    const headingOf = new Map(
      structure.headingTokens.map((token, index) => [token, structure.headings[index]]),
    );
    const headingBlocks = new Map<Heading | undefined, PageBlock[]>();
    for (const block of blocks.filter(({ place }) => place === 'heading')) {
      headingBlocks.set(block.context.heading, [...(headingBlocks.get(block.context.heading) ?? []), block]);
    }
    const lineBlocks = new Map<number, PageBlock[]>();
    for (const block of blocks.filter(({ place }) => place === 'line'))
      lineBlocks.set(block.context.line, [...(lineBlocks.get(block.context.line) ?? []), block]);
    // A site has no source to go to, and needs lines only to find the items that are boxes.
    markBlocks(parsed.page.site ? tokens.filter(({ meta }) => meta?.mark) : tokens, firstLine);
    this.env = {
      ...parsed.env,
      firstLine,
      fence: token => {
        const index = fenceIndexes.get(token) ?? -1;
        return this.block(blocks[index], structure.fences[index]?.endLine);
      },
      anchorOf: token => headingOf.get(token)?.anchor,
      headingSections: token =>
        html`${headingBlocks.get(headingOf.get(token))?.map(block => this.block(block))}`,
      lineSections: ({ map }) =>
        html`${lineBlocks.get((map?.[0] ?? NaN) + firstLine)?.map(block => this.block(block))}`,
      linkAttributes: target => this.linkAttributes(target),
      link: (target, label) => html`<a ${this.linkAttributes(target)}>${label || target}</a>`,
      imageUrl: src => {
        const file = live.images.get(src);
        return file && (imageUrls ? imageUrls(file) : src);
      },
    };
  }

  paint(): PaintedPage {
    const { page, tokens, structure } = this.parsed;
    this.found = [];
    const { frontmatter, headings } = structure;
    // A leading `# Heading` is the title; a second one above it would only repeat it.
    const titleLength = tokens[0]?.type === 'heading_open' && tokens[0].tag === 'h1' ? 3 : 0;
    const title =
      titleLength > 0 ? this.markdown(tokens.slice(0, titleLength)) : html`<h1>${page.title}</h1>`;
    const body = this.sections('body');
    // So would a title above a README's logo or badges, which come before its heading.
    const hasTitleBelow =
      titleLength === 0 && !frontmatter && headings[0]?.level === 1 && headings[0].text === page.title;
    const content = [
      body.length > 0 || hasTitleBelow ? undefined : title,
      this.sections('header'),
      frontmatter && frontmatterPanel(frontmatter, (...link) => this.frontmatterLink(...link)),
      body,
      this.markdown(tokens.slice(titleLength)),
      this.sections('footer'),
    ];
    const { path, item, text } = page;
    const problems = [...this.parsed.problems, ...this.found].map(asWarning);
    return {
      path,
      title: page.title,
      itemKey: item?.key,
      text,
      html: html`${content}`.markup,
      headings,
      problems,
    };
  }

  private markdown(tokens: Token[]): Html {
    const { engine } = this.parsed;
    return trustedHtml(engine.renderer.render(tokens, engine.options, this.env));
  }

  private sections(place: PageBlock['place']): Html[] {
    return this.parsed.blocks.filter(block => block.place === place).map(block => this.block(block));
  }

  private frontmatterLink(target: string, label: string | undefined, tentative: boolean): Html | undefined {
    const link = this.live.links.get(target);
    // A word such as "docs" is no link merely because a folder has that name.
    const isMeant = link && link.path !== this.parsed.page.path && (link.item || /[./]/.test(target));
    return !tentative || isMeant ? this.env.link(target, label) : undefined;
  }

  private linkAttributes(target: string): Html {
    const link = this.live.links.get(target);
    if (link === undefined) return html`href="#" data-link="${target}"`;
    const { path } = this.parsed.page;
    const file = link && link.path !== path ? posix.relative(posix.dirname(`/${path}`), `/${link.path}`) : '';
    const href =
      file.split('/').map(encodeURIComponent).join('/') +
      (link?.anchor ? `#${encodeURIComponent(link.anchor)}` : '');
    const broken = (!link || link.lacksAnchor) && html` class="broken-link"`;
    return html`href="${href || '#'}" data-link="${target}" data-hover="${describeLink(target, link)}"${broken}`;
  }

  private block(block: PageBlock | undefined, endLine?: number): Html {
    const content = block && this.contentOf(block);
    if (!block || !content?.markup) return html``;
    const { context, parsed, place } = block;
    const owner =
      parsed.state === 'ready' &&
      !block.isStatic &&
      html` data-plugin="${parsed.plugin}" data-language="${context.language}"`;
    const lines = place === 'fence' && html` data-line="${context.line}" data-end-line="${endLine}"`;
    const tag = trustedHtml(place === 'heading' || place === 'line' ? 'span' : 'div');
    return html`<${tag} class="block block-${place}" data-block="${context.id}"${owner}${lines}>${content}</${tag}>`;
  }

  private contentOf({ context, parsed, source }: PageBlock): Html {
    if (parsed.state === 'broken') return problemBox(parsed.problems, source);
    if (parsed.state === 'plain')
      return html`${plainCode(source)}${parsed.note && html`<p class="block-note">${parsed.note}</p>`}`;
    const { renderer, data } = parsed;
    const report = (severity: Problem['severity'], line: number, message: string): Problem => {
      const problem = {
        path: context.page.path,
        line,
        rule: 'fence',
        severity,
        message: `${context.language}: ${message}`,
      };
      this.found.push(problem);
      return problem;
    };
    const live = this.live.blocks.get(context.id);
    if (live?.error !== undefined) return problemBox([report('error', context.line, live.error)], source);
    try {
      for (const { key, message } of (live && renderer.faults?.(data, live.value)) ?? [])
        report('warning', parsed.lineOf?.([key]) ?? context.line, message);
      const warnings = parsed.problems.length > 0 && problemBox(parsed.problems);
      return html`${finished(renderer.render(data, context, live?.value))}${warnings}`;
    } catch (thrown) {
      const message = `The plugin "${parsed.plugin}" failed: ${messageOf(thrown)}`;
      return problemBox([report('error', context.line, message)], source);
    }
  }
}
