import { posix } from 'node:path';
import type { Catalog, Item, ItemLink, PathFacts, ResolvedLink } from '../../src/api';
import type { Citation } from './contract';

/** Ids have neither a slash nor a dot, so nearly all links are ruled out without being resolved. */
const MAY_BE_PATH = /^[^#]*[./]/;
/** What a broken link must look like to be taken for a file that has gone. */
const NAMES_A_FILE = /^[^:]*\.[a-z]\w*$/i;

function mayBeCitation({ target, tentative, type }: ItemLink): boolean {
  return type === 'cites' || (!tentative && type !== 'embeds' && MAY_BE_PATH.test(target));
}

function projectPath(path: string): string | undefined {
  const normal = posix.join('.', path.replaceAll('\\', '/')).replace(/\/$/, '');
  return normal === '.' || normal === '..' || normal.startsWith('../') ? undefined : normal;
}

/** Finds items' citations. One finder resolves each distinct link once, so it must not outlive a change. */
export class CitationFinder {
  private readonly resolved = new Map<string, Promise<ResolvedLink | undefined>>();

  /** A path from the root that leads to a plain file does so from every folder. */
  private readonly plainFiles = new Map<string, ResolvedLink>();

  private paths: Promise<PathFacts> | undefined;

  constructor(private readonly catalog: Catalog) {}

  mayCite({ files, links }: Item): boolean {
    return files.length > 0 || links.some(mayBeCitation);
  }

  async of(item: Item): Promise<Citation[]> {
    // It speaks of another project's files, whatever they are called.
    if (item.external) return [];
    const citations = item.files.flatMap((written): Citation[] => {
      const [path = '', symbol] = written.split('#');
      const pattern = projectPath(path);
      return pattern ? [{ item, pattern, written, symbol }] : [];
    });
    const folder = posix.dirname(item.path);
    for (const { target, tentative } of item.links.filter(mayBeCitation)) {
      const [written = '', symbol] = target.split('#').map(part => part.trim());
      const link = this.plainFiles.get(written) ?? (await this.resolve(written, item, folder));
      // A plain Markdown file is an item too, and can still be cited.
      if (link ? link.item && !(await this.isForeign(link.item)) : tentative || !NAMES_A_FILE.test(written))
        continue;
      const pattern = projectPath(
        link?.path ?? (/^\.\.?\//.test(written) ? `${folder}/${written}` : written),
      );
      if (pattern) citations.push({ item, pattern, written, symbol });
    }
    return citations;
  }

  private async isForeign({ role, path }: Item): Promise<boolean> {
    return role === 'note' && (await (this.paths ??= this.catalog.paths())).isForeign(path);
  }

  private async resolve(written: string, from: Item, folder: string): Promise<ResolvedLink | undefined> {
    const key = written.startsWith('/') ? written : `${folder}\n${written}`;
    if (!this.resolved.has(key)) this.resolved.set(key, this.catalog.resolve(written, from.path));
    const link = await this.resolved.get(key);
    if (link?.path === written && !link.item) this.plainFiles.set(written, link);
    return link;
  }
}
