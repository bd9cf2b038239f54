// The styles, scripts and images that pages load. Only those that some page uses are copied.
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { dirname, extname, join, posix } from 'node:path';
import { decodeText, type Publication } from '../../src/api';
import type { Draft } from './folder';
import type { SiteData } from './view/data';

/** Embedding any other file, such as `.env`, must not publish it. */
const IMAGE = /\.(apng|avif|bmp|gif|ico|jpe?g|png|svg|webp)$/i;
const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*["'`](\.\.?\/[^"'`]+)["'`]/g;

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

export class Assets {
  private readonly images = new Map<string, string>();
  private readonly modules = new Set<string>();
  private readonly scripts = new Map<string, string | undefined>();

  constructor(
    private readonly draft: Draft,
    private readonly publication: Publication,
    private readonly installFolder: string,
  ) {}

  /** The address of an image's copy. */
  image(file: string): string | undefined {
    if (!this.images.has(file) && IMAGE.test(file) && isFile(file)) {
      const hash = createHash('sha256').update(readFileSync(file)).digest('hex').slice(0, 16);
      const address = `assets/images/${hash}${extname(file).toLowerCase()}`;
      this.draft.copy(address, file);
      this.images.set(file, address);
    }
    return this.images.get(file);
  }

  addBrowserPart(plugin: string): void {
    if (this.scripts.has(plugin)) return;
    const [file, address] = [this.publication.scriptOf(plugin), `assets/plugins/${plugin}/view.js`];
    this.scripts.set(plugin, file && address);
    if (file) this.copyModule(file, address);
  }

  finish(search: SiteData['search']): void {
    const read = (path: string): string => decodeText(readFileSync(join(this.installFolder, path)));
    const styles = this.publication.styles();
    const sheets = styles.filter(({ isConfined }) => !isConfined).map(({ css }) => css);
    this.draft.write(
      'assets/site.css',
      [read('webview/page.css'), read('plugins/site/panel.css'), ...sheets].join('\n'),
    );
    const data: SiteData = {
      scripts: Object.fromEntries(this.scripts),
      confined: styles.filter(({ isConfined }) => isConfined),
      search,
    };
    this.draft.write(
      'assets/site.js',
      `globalThis.vectorSite = ${JSON.stringify(data)};\n${read('plugins/site/panel.js')}`,
    );
  }

  /** With what it imports, and so without the rest of a team plugin's folder. */
  private copyModule(file: string, address: string): void {
    if (this.modules.has(address) || !address.startsWith('assets/') || !/\.m?js$/.test(file) || !isFile(file))
      return;
    this.modules.add(address);
    const code = decodeText(readFileSync(file));
    this.draft.write(address, code);
    for (const [, path = ''] of code.matchAll(RELATIVE_IMPORT))
      this.copyModule(join(dirname(file), path), posix.join(posix.dirname(address), path));
  }
}
