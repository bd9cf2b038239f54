import type { Token } from 'markdown-it';
import { inject, injectable } from '../di';
import { WIKILINK_TOKEN, WorkbenchError, didYouMean, type Publication } from '../../api';
import { ItemCatalog } from '../catalog/item-catalog';
import { Links } from '../catalog/links';
import { resolverOfMany } from '../catalog/many-links';
import { FileService } from '../files/file-service';
import { HOST, type Host } from '../host';
import { PluginHost } from '../plugins/plugin-host';
import { LiveData, LiveLoader } from './live-data';
import { PagePainter } from './page-painter';
import { PageParser } from './page-parser';

function wordsOf(tokens: readonly Token[]): string {
  let text = '';
  for (const { type, content, info, children } of tokens) {
    if (children?.length) text += `${wordsOf(children)}\n`;
    else if (type === WIKILINK_TOKEN) text += info || content;
    else if (type.endsWith('break') || type === 'html_inline') text += ' ';
    else text += content;
  }
  return text;
}

/** Renders the preview's pages for a static site. */
@injectable()
export class Publisher {
  constructor(
    @inject(HOST) private readonly host: Host,
    @inject(PluginHost) private readonly plugins: PluginHost,
    @inject(ItemCatalog) private readonly catalog: ItemCatalog,
    @inject(Links) private readonly links: Links,
    @inject(FileService) private readonly files: FileService,
    @inject(PageParser) private readonly parser: PageParser,
    @inject(LiveLoader) private readonly loader: LiveLoader,
  ) {}

  open(include: readonly string[]): Publication {
    // Hiding items would empty the editor's views meanwhile, and mislead an agent's other calls.
    if (this.host.project.host !== 'cli')
      throw new WorkbenchError('invalid-input', 'A site is published from the command line: vwb site OUT.');
    const hidden = this.hiddenKinds(include);
    const site = { hidden };
    const packages = this.plugins.enabled().map(plugin => plugin.package);
    const frozen = [this.catalog.freeze(hidden), this.files.freeze()];
    return {
      dispose: () => {
        this.links.frozen = undefined;
        for (const part of frozen) part.dispose();
      },
      styles: () =>
        packages.flatMap(({ manifest, viewStyle }) =>
          viewStyle ? { plugin: manifest.id, css: viewStyle.read(), isConfined: viewStyle.isConfined } : [],
        ),
      scriptOf: plugin => packages.find(({ manifest }) => manifest.id === plugin)?.viewScript,
      render: async (source, imageUrl) => {
        this.links.frozen ??= await resolverOfMany(this.links, await this.catalog.list());
        const page = await this.parser.parse({ ...source, site });
        const live = new LiveData();
        await Promise.all(this.loader.start(page, live));
        const { html, headings } = new PagePainter(page, live, imageUrl).paint();
        const plugins = page.blocks.flatMap(({ parsed, isStatic }) =>
          parsed.state === 'ready' && !isStatic ? parsed.plugin : [],
        );
        const { tokens, structure } = page;
        const { description } = structure.frontmatter?.fields ?? {};
        const own = typeof description === 'string' ? description : '';
        const first = tokens.findIndex(({ type }) => type === 'paragraph_open');
        const summary = own || wordsOf(tokens.slice(first, first + 2)).trim();
        return { summary, html, headings, plugins, text: () => `${own}\n${wordsOf(tokens)}` };
      },
    };
  }

  private hiddenKinds(include: readonly string[]): string[] {
    const all = this.plugins.all().flatMap(plugin => plugin.package.manifest.privateKinds ?? []);
    const unknown = include.find(kind => !all.includes(kind) && !this.catalog.kinds().includes(kind));
    if (unknown === undefined) return all.filter(kind => !include.includes(kind));
    const reason = `There is no kind "${unknown}".${didYouMean(unknown, all)} Those that are left out are: ${all.join(', ')}.`;
    throw new WorkbenchError('invalid-input', reason);
  }
}
