import { posix } from 'node:path';
import type { Env, MarkdownIt, Token } from 'markdown-it';
import { inject, injectable } from '../di';
import {
  html,
  messageOf,
  type BlockContext,
  type BlockRenderer,
  type Heading,
  type Html,
  type Item,
  type Page,
  type PageSection,
  type Problem,
} from '../../api';
import { ItemCatalog } from '../catalog/item-catalog';
import { digest } from '../digest';
import { FileService } from '../files/file-service';
import { HOST, type Host } from '../host';
import { nameHeadings } from '../markdown/anchors';
import { readStructure, splitFrontmatter, type Structure } from '../markdown/structure';
import { PluginHost } from '../plugins/plugin-host';
import { BlockRegistry, type ParsedFence } from './block-registry';
import { InertValues } from './inert-values';
import { PageExtensions } from './page-extensions';
import { addPageRules } from './page-rules';

/** A fence or a section, ready to load and render. */
export interface PageBlock {
  context: BlockContext;
  place: PageSection['place'] | 'fence' | 'line';
  parsed: ParsedFence;
  source: string;
  /** It is drawn by its `publish`, and has no browser part. */
  isStatic?: boolean;
}

export interface ParsedPage {
  page: Page;
  engine: MarkdownIt;
  tokens: Token[];
  env: Env;
  structure: Structure;
  /** Fences in the order of the text, then sections. */
  blocks: PageBlock[];
  problems: Problem[];
}

export interface PageRequest {
  path: string;
  variables?: Readonly<Record<string, string>>;
  /** Sections belong to the preview, not to the file's content. A `body` is that content, so it is always there. */
  withSections?: boolean;
  site?: Page['site'];
  /** These stand for the file's own, for an item that is no Markdown file. */
  text?: string;
  item?: Item;
}

function restoreTokens(tokens: readonly Token[], inert: InertValues, engine: MarkdownIt): void {
  for (const token of tokens) {
    if (token.type === 'fence') continue;
    for (const key of ['content', 'info', 'markup'] as const) token[key] = inert.restore(token[key]);
    for (const attribute of token.attrs ?? []) {
      const value = inert.restore(String(attribute[1]));
      const isUrl = value !== attribute[1] && ['href', 'src'].includes(attribute[0]);
      attribute[1] = isUrl ? (engine.validateLink(value) ? engine.normalizeLink(value) : '') : value;
    }
    restoreTokens(token.children ?? [], inert, engine);
  }
}

function asRenderer(section: PageSection): BlockRenderer {
  return {
    language: section.id,
    load: section.load && ((_data, block) => section.load?.(block)),
    render: (_data, block, live) => section.render(block, live),
    handle: section.handle && ((_data, event) => section.handle?.(event)),
    publish: section.publish && ((_data, block) => section.publish?.(block) ?? html``),
  };
}

function asPublished(block: PageBlock): PageBlock {
  const { parsed } = block;
  if (parsed.state !== 'ready' || !parsed.renderer.publish) return block;
  const renderer: BlockRenderer = {
    language: parsed.renderer.language,
    load: (data, context) => parsed.renderer.publish?.(data, context),
    render: (_data, _context, markup) => markup as Html,
  };
  return { ...block, parsed: { ...parsed, renderer }, isStatic: true };
}

/** Reads a file into tokens and blocks. Nothing here waits for the index or runs a plugin's `load`. */
@injectable()
export class PageParser {
  private engine: Promise<MarkdownIt> | undefined;

  constructor(
    @inject(HOST) private readonly host: Host,
    @inject(FileService) private readonly files: FileService,
    @inject(PluginHost) private readonly plugins: PluginHost,
    @inject(BlockRegistry) private readonly registry: BlockRegistry,
    @inject(PageExtensions) private readonly extensions: PageExtensions,
    @inject(ItemCatalog) private readonly catalog: ItemCatalog,
  ) {
    extensions.markdown.changed$.subscribe(() => (this.engine = undefined));
  }

  async parse({ path, variables, withSections, site, ...given }: PageRequest): Promise<ParsedPage> {
    const text = given.text ?? (await this.files.read(path, { unsaved: true }));
    await this.plugins.demand('pages');
    const [engine, items] = await Promise.all([(this.engine ??= this.buildEngine()), this.catalog.at(path)]);
    const item = given.item ?? items.find(({ endLine }) => !endLine);
    const named: Page = { path, text, item, site, title: item?.title ?? posix.basename(path) };
    const sections = this.sectionsFor(named, section => withSections || (site && section.publish));
    const { frontmatter, body } = splitFrontmatter(
      sections.some(({ section }) => section.place === 'body') ? '' : text,
    );

    const inert = new InertValues();
    const env: Env = {};
    const tokens = engine.parse(variables ? inert.hideVariables(body, variables) : body, env);
    if (!inert.isEmpty) restoreTokens(tokens, inert, engine);
    const structure = readStructure(tokens, frontmatter);
    nameHeadings(structure.headings);
    const ownTitle = frontmatter?.fields.title;
    const title =
      (typeof ownTitle === 'string' && ownTitle) || item?.title || structure.headings[0]?.text || named.title;
    const page = { ...named, title };

    await this.registry.prepare(structure.fences);
    const blocks = [
      ...this.fenceBlocks(page, structure, inert),
      ...(withSections ? this.lineBlocks(page, items) : []),
      ...sections.flatMap(({ plugin, section }) =>
        this.sectionBlocks(page, structure.headings, plugin, section),
      ),
    ].map(block => (site ? asPublished(block) : block));
    const problems = blocks.flatMap(({ parsed }) => parsed.problems);
    return { page, engine, tokens, env, structure, blocks, problems };
  }

  private fenceBlocks(page: Page, { fences, headings }: Structure, inert: InertValues): PageBlock[] {
    const repeats = new Map<string, number>();
    let headingIndex = -1;
    return fences.map(fence => {
      const { language, line } = fence;
      const source = inert.restore(fence.body);
      const name = digest(`${language}\n${source}`, 12);
      repeats.set(name, (repeats.get(name) ?? 0) + 1);
      while ((headings[headingIndex + 1]?.line ?? Infinity) < line) headingIndex++;
      const context = {
        id: `${name}-${repeats.get(name)}`,
        language,
        line,
        page,
        heading: headings[headingIndex],
      };
      return { context, source, place: 'fence', parsed: this.registry.parse(page.path, fence, inert) };
    });
  }

  private sectionBlocks(
    page: Page,
    headings: readonly Heading[],
    plugin: string,
    section: PageSection,
  ): PageBlock[] {
    const { id, place } = section;
    const parsed: ParsedFence = {
      state: 'ready',
      plugin,
      renderer: asRenderer(section),
      data: undefined,
      problems: [],
    };
    return (place === 'heading' ? headings : [undefined]).map(heading => {
      const context = {
        id: heading ? `${id}#${heading.anchor}` : id,
        language: id,
        line: heading?.line ?? 1,
        page,
        heading,
      };
      return { context, place, parsed, source: '' };
    });
  }

  private lineBlocks(page: Page, items: readonly Item[]): PageBlock[] {
    const sections = this.extensions.sections.all().filter(({ section }) => section.inTaskLines);
    return items
      .filter(({ endLine }) => endLine)
      .flatMap(item => {
        const own = { ...page, item };
        return sections
          .filter(({ plugin, section }) => this.guarded(plugin, () => section.appliesTo(own)))
          .flatMap(({ plugin, section }) =>
            this.sectionBlocks(own, [], plugin, { ...section, place: 'header' }),
          )
          .map((block): PageBlock => {
            const context = { ...block.context, id: `${block.context.id}#${item.id}`, line: item.line };
            return { ...block, context, place: 'line' };
          });
      });
  }

  private sectionsFor(
    page: Page,
    isWanted: (section: PageSection) => unknown,
  ): { plugin: string; section: PageSection }[] {
    return this.extensions.sections
      .all()
      .filter(({ section }) => !section.inTaskLines && (isWanted(section) || section.place === 'body'))
      .filter(({ plugin, section }) => this.guarded(plugin, () => section.appliesTo(page)))
      .sort((a, b) => (a.section.id < b.section.id ? -1 : 1));
  }

  private async buildEngine(): Promise<MarkdownIt> {
    const engine = (await import('../markdown/engine')).createEngine().use(addPageRules);
    const extensions = this.extensions.markdown.all().sort((a, b) => a.plugin.localeCompare(b.plugin));
    for (const { plugin, setup } of extensions) this.guarded(plugin, () => setup(engine));
    return engine;
  }

  private guarded<T>(plugin: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.host.log.error(`Plugin "${plugin}" failed on a page: ${messageOf(error)}`);
      return undefined;
    }
  }
}
