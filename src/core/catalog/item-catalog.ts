import { join } from 'node:path';
import { inject, injectable } from '../di';
import {
  WorkbenchError,
  messageOf,
  type FileSource,
  type Item,
  type PageLocation,
  type Problem,
  type ProvidedSource,
  type SourceHandle,
} from '../../api';
import { digest } from '../digest';
import { EventBus } from '../events';
import { FileWatcher } from '../files/file-watcher';
import { ProjectPaths } from '../files/project-paths';
import { HOST, type Host } from '../host';
import type { PlannedPlugin } from '../plugins/plan';
import { PluginHost } from '../plugins/plugin-host';
import { Registry } from '../registry';
import { EntryCache } from './entry-cache';
import { FileIndex } from './file-index';
import { FileListing } from './file-listing';
import { BatchParser } from './parse-many';
import { providedIndex, type SourceIndex } from './source-index';

@injectable()
export class ItemCatalog {
  readonly openers = new Registry<{ kind: string; open(item: Item): unknown }>();
  private readonly sources = new Map<SourceIndex, string>();

  constructor(
    @inject(HOST) private readonly host: Host,
    @inject(PluginHost) private readonly plugins: PluginHost,
    @inject(ProjectPaths) private readonly paths: ProjectPaths,
    @inject(FileWatcher) private readonly watcher: FileWatcher,
    @inject(EventBus) private readonly events: EventBus,
  ) {
    events.files$.subscribe(change => {
      const touched = [...this.sources.keys()].filter(
        index => index instanceof FileIndex && index.invalidate(change),
      );
      for (const kind of new Set(touched.map(index => index.kind))) events.items$.next({ kind });
    });
  }

  addSource<Data>(plugin: PlannedPlugin, source: FileSource | ProvidedSource): SourceHandle<Data> {
    const { kind } = source;
    const { id, itemKinds } = plugin.package.manifest;
    if (!itemKinds?.includes(kind)) {
      throw new WorkbenchError('undeclared', `Declare the kind "${kind}" under "itemKinds" in plugin.json.`);
    }
    const announce = (): void => this.events.items$.next({ kind });
    const stop = new AbortController();
    const index =
      'list' in source
        ? providedIndex(source, announce, error => this.host.log.warn(`[${id}] ${messageOf(error)}`))
        : this.fileIndex(plugin, source, stop.signal);
    this.sources.set(index, `${id} ${kind} ${'folder' in source ? source.folder : ''}`);
    announce();
    return {
      paths: () => index.paths(),
      items: () => index.items() as Promise<readonly Item<Data>[]>,
      dispose: async () => {
        if (!this.sources.delete(index)) return;
        stop.abort();
        announce();
        await index.dispose();
      },
    };
  }

  async open(item: Item, location: PageLocation = {}): Promise<void> {
    const opener = this.openers.all().findLast(({ kind }) => kind === item.kind);
    if (opener) await opener.open(item);
    else if (item.path.endsWith('.md')) await this.host.ui.openPage(item.path, location);
    else if (item.path !== '') await this.host.ui.openSource(item.path, location.line ?? item.line);
    else throw new WorkbenchError('no-file', `"${item.title}" lives on a server, and has no file to open.`);
  }

  kinds(): string[] {
    return [...new Set(this.plugins.enabled().flatMap(plugin => plugin.package.manifest.itemKinds ?? []))];
  }

  async list<Data>(kind?: string): Promise<readonly Item<Data>[]> {
    const lists = await this.ask(kind, index => index.items());
    return (lists.length === 1 && lists[0] ? lists[0] : lists.flat()) as readonly Item<Data>[];
  }

  async find<Data>(keyOrId: string): Promise<Item<Data>[]> {
    const prefix = keyOrId.slice(0, Math.max(0, keyOrId.indexOf(':')));
    const isKey = prefix !== '' && this.plugins.find(manifest => manifest.itemKinds?.includes(prefix));
    const id = isKey ? keyOrId.slice(prefix.length + 1) : keyOrId;
    return (await this.ask(isKey ? prefix : undefined, index => index.find(id))).flat() as Item<Data>[];
  }

  async at<Data>(path: string): Promise<readonly Item<Data>[]> {
    const normal = this.paths.normalize(path);
    return (await this.ask(undefined, index => index.at(normal))).flat() as Item<Data>[];
  }

  async problems(kind?: string): Promise<Problem[]> {
    return (await this.ask(kind, index => index.problems())).flat();
  }

  /** Asks the sources in a fixed order. One that is replaced meanwhile may have answered short, so all are asked again. */
  private async ask<T>(kind: string | undefined, question: (index: SourceIndex) => Promise<T>): Promise<T[]> {
    await this.plugins.startWhere(({ itemKinds = [] }) =>
      kind ? itemKinds.includes(kind) : itemKinds.length > 0,
    );
    const indexes = [...this.sources]
      .filter(([index]) => !kind || index.kind === kind)
      .sort(([, a], [, b]) => (a < b ? -1 : 1))
      .map(([index]) => index);
    const answers = await Promise.all(indexes.map(question));
    return indexes.every(index => this.sources.has(index)) ? answers : this.ask(kind, question);
  }

  private fileIndex({ package: pkg }: PlannedPlugin, source: FileSource, signal: AbortSignal): FileIndex {
    if (!pkg.itemParser)
      throw new WorkbenchError('undeclared', 'A source of files needs an "items" module in the plugin.');
    const { kind, folder, pattern, options } = source;
    const { root, cacheFolder, version } = this.host.project;
    const name = `${pkg.manifest.id}-${digest(JSON.stringify([kind, folder, pattern]), 8)}.jsonl`;
    return new FileIndex(source, {
      root,
      log: this.host.log,
      listing: new FileListing(source, this.paths, this.watcher),
      parser: new BatchParser(this.host, pkg.itemParser, { root, kind, options }, signal),
      cache: new EntryCache(
        join(cacheFolder, 'catalog', name),
        digest(JSON.stringify([version, pkg.revision, options])),
      ),
    });
  }
}
