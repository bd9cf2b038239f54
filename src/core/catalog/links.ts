import { isAbsolute, posix } from 'node:path';
import { inject, injectable } from '../di';
import { messageOf, type LinkResolver, type ResolvedLink, type ResolverOfMany } from '../../api';
import { FileService } from '../files/file-service';
import { ProjectPaths } from '../files/project-paths';
import { HOST, type Host } from '../host';
import { PluginHost } from '../plugins/plugin-host';
import { Registry } from '../registry';
import { ItemCatalog } from './item-catalog';

const ITEM_ORDER = 200;
const FILE_NAME_ORDER = 250;
const FILE_ORDER = 300;

export type Located = (ResolvedLink & { isFile?: true }) | undefined;
export type Locator = (target: string, from: string) => Located | Promise<Located>;

/** What a caller that has read the whole index knows, so that neither the sources nor the disk need be asked. */
export interface Known {
  mayBeItem(keyOrId: string): boolean;
  hasPath(path: string): boolean;
}

export function splitAnchor(link: string): { target: string; anchor?: string } {
  const at = link.indexOf('#');
  return at === -1
    ? { target: link.trim() }
    : { target: link.slice(0, at).trim(), anchor: link.slice(at + 1).trim() };
}

/** `/a` starts at the root, and `./a` and `../a` at the linking file. Such a target is only ever a path. */
export function isExplicitPath(target: string): boolean {
  return target.startsWith('/') || target.startsWith('./') || target.startsWith('../');
}

@injectable()
export class Links {
  readonly resolvers = new Registry<LinkResolver>();
  /** Set for one pass over all pages, in which nothing changes. */
  frozen: ResolverOfMany | undefined;

  constructor(
    @inject(HOST) private readonly host: Host,
    @inject(PluginHost) private readonly plugins: PluginHost,
    @inject(ItemCatalog) private readonly catalog: ItemCatalog,
    @inject(FileService) private readonly files: FileService,
    @inject(ProjectPaths) private readonly paths: ProjectPaths,
  ) {}

  async resolve(link: string, from = ''): Promise<ResolvedLink | undefined> {
    const { target, anchor } = splitAnchor(link);
    const found =
      target === '' ? from && { path: from } : await (this.frozen ?? (await this.locator()))(target, from);
    if (!found) return undefined;
    const item =
      ('item' in found && found.item) || (await this.catalog.at(found.path)).find(({ endLine }) => !endLine);
    return { path: found.path, item, ...(anchor && { anchor }) };
  }

  /** Finds where targets without an anchor lead, and parses no file unless it must. One locator serves many links. */
  async locator(known?: Known): Promise<Locator> {
    await this.plugins.demand('links');
    const item: Locator = target => (known?.mayBeItem(target) === false ? undefined : this.item(target));
    const file: Locator = (target, from) => this.file(target, from, known);
    const steps = [
      ...this.resolvers.all().map(resolver => ({ order: resolver.order, find: this.stepOf(resolver) })),
      { order: ITEM_ORDER, find: item },
      { order: FILE_NAME_ORDER, find: this.fileNames() },
      { order: FILE_ORDER, find: file },
    ].sort((a, b) => a.order - b.order);
    return async (target, from) => {
      if (isExplicitPath(target)) return file(target, from);
      for (const step of steps) {
        const found = await step.find(target, from);
        if (found) return found;
      }
      return undefined;
    };
  }

  /** Empty for the project's own files. Files with one root get the same answers from every resolver. */
  rootOf(from: string): string {
    for (const resolver of this.resolvers.all()) {
      const root = resolver.rootOf?.(from);
      if (root) return root;
    }
    return '';
  }

  private stepOf(resolver: LinkResolver): Locator {
    return async (target, from) => {
      try {
        const path = await resolver.resolve(target, from);
        return path === undefined ? undefined : { path };
      } catch (error) {
        this.host.log.warn(`A link resolver failed on "${target}": ${messageOf(error)}`);
        return undefined;
      }
    };
  }

  private async item(keyOrId: string): Promise<Located> {
    const [item, ...others] = await this.catalog.find(keyOrId);
    return item && others.every(({ key }) => key === item.key) ? { path: item.path, item } : undefined;
  }

  /** As in a wiki, `[[setup]]` means the one `setup.md` among other tools' files, unless the project has a `setup`. */
  private fileNames(): Locator {
    let lookUp: Promise<(name: string) => string[]> | undefined;
    let topNames: Promise<Set<string>> | undefined;
    return async (target, from) => {
      if (target.includes('/') || this.rootOf(from) !== '') return undefined;
      const [path, another] = (await (lookUp ??= this.catalog.foreignFileNames()))(target);
      if (path === undefined || another !== undefined) return undefined;
      topNames ??= this.files.children('').then(children => new Set(children.map(({ name }) => name)));
      return (await topNames).has(target) ? undefined : { path };
    };
  }

  private async file(target: string, from: string, known?: Known): Promise<Located> {
    // Some sources spell a relative link from the project's root.
    const fromRoot = (root = this.rootOf(from)): string =>
      posix.join('.', target.startsWith(`/${root}/`) ? '' : root, target);
    const beside = (): string => posix.join(posix.dirname(from), target);
    const candidates = target.startsWith('/')
      ? [fromRoot()]
      : isExplicitPath(target)
        ? [beside()]
        : [fromRoot(), beside()];
    // Agents name files by their absolute paths. In a document, such a link would hold on one machine only.
    if (from === '' && isAbsolute(target)) candidates.push(target);
    for (const path of candidates) {
      if (known?.hasPath(path)) return { path, isFile: true };
      if (!(await this.files.kind(path).catch(() => undefined))) continue;
      const inside = isAbsolute(path) ? this.paths.relative(path) : path;
      if (inside !== undefined) return { path: this.paths.spelling(inside) || '.', isFile: true };
    }
    return undefined;
  }
}
