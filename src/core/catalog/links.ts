import { posix } from 'node:path';
import { inject, injectable } from '../di';
import { messageOf, type LinkResolver, type ResolvedLink } from '../../api';
import { FileService } from '../files/file-service';
import { HOST, type Host } from '../host';
import { PluginHost } from '../plugins/plugin-host';
import { Registry } from '../registry';
import { ItemCatalog } from './item-catalog';

const ITEM_ORDER = 200;
const FILE_ORDER = 300;

interface Step {
  order: number;
  find(): Promise<ResolvedLink | undefined>;
}

export function splitAnchor(link: string): { target: string; anchor?: string } {
  const at = link.indexOf('#');
  return at === -1
    ? { target: link.trim() }
    : { target: link.slice(0, at).trim(), anchor: link.slice(at + 1).trim() };
}

/** `/a` starts at the root, and `./a` and `../a` at the linking file. Such a target is only ever a path. */
function isExplicitPath(target: string): boolean {
  return /^\.{0,2}\//.test(target);
}

@injectable()
export class Links {
  readonly resolvers = new Registry<LinkResolver>();

  constructor(
    @inject(HOST) private readonly host: Host,
    @inject(PluginHost) private readonly plugins: PluginHost,
    @inject(ItemCatalog) private readonly catalog: ItemCatalog,
    @inject(FileService) private readonly files: FileService,
  ) {}

  async resolve(link: string, from = ''): Promise<ResolvedLink | undefined> {
    const { target, anchor } = splitAnchor(link);
    const found = target === '' ? from && (await this.at(from)) : await this.follow(target, from);
    return found ? { ...found, ...(anchor && { anchor }) } : undefined;
  }

  private async follow(target: string, from: string): Promise<ResolvedLink | undefined> {
    const beside = posix.join(posix.dirname(from), target);
    if (isExplicitPath(target)) return this.file(target.startsWith('/') ? posix.join('.', target) : beside);
    await this.plugins.demand('links');
    const steps: Step[] = [
      ...this.resolvers
        .all()
        .map(resolver => ({ order: resolver.order, find: () => this.ask(resolver, target, from) })),
      { order: ITEM_ORDER, find: () => this.item(target) },
      {
        order: FILE_ORDER,
        find: async () => (await this.file(posix.normalize(target))) ?? this.file(beside),
      },
    ];
    for (const step of steps.sort((a, b) => a.order - b.order)) {
      const found = await step.find();
      if (found) return found;
    }
    return undefined;
  }

  private async ask(resolver: LinkResolver, target: string, from: string): Promise<ResolvedLink | undefined> {
    try {
      const path = await resolver.resolve(target, from);
      return path === undefined ? undefined : await this.at(path);
    } catch (error) {
      this.host.log.warn(`A link resolver failed on "${target}": ${messageOf(error)}`);
      return undefined;
    }
  }

  private async at(path: string): Promise<ResolvedLink> {
    return { path, item: (await this.catalog.at(path))[0] };
  }

  private async item(keyOrId: string): Promise<ResolvedLink | undefined> {
    const [item, ...others] = await this.catalog.find(keyOrId);
    return item && others.every(({ key }) => key === item.key) ? { path: item.path, item } : undefined;
  }

  private async file(path: string): Promise<ResolvedLink | undefined> {
    const kind = await this.files.kind(path).catch(() => undefined);
    return kind && this.at(path);
  }
}
