import { join } from 'node:path';
import picomatch from 'picomatch';
import { inject, injectable } from '../di';
import {
  WorkbenchError,
  messageOf,
  type Disposable,
  type FileBlocks,
  type FileSource,
  type Item,
  type PageLocation,
  type PathFacts,
  type Problem,
  type ProvidedSource,
  type SourceHandle,
} from '../../api';
import { cacheLines, cacheOf } from '../cache';
import { digest } from '../digest';
import { EventBus } from '../events';
import { FileService } from '../files/file-service';
import { FileWatcher } from '../files/file-watcher';
import { ProjectPaths } from '../files/project-paths';
import { notFound, readText } from '../files/text-io';
import { HOST, type Host } from '../host';
import type { PlannedPlugin } from '../plugins/plan';
import { PluginHost } from '../plugins/plugin-host';
import { Registry } from '../registry';
import { EntryCache } from './entry-cache';
import { FileIndex } from './file-index';
import { FileListing } from './file-listing';
import { partOf } from './parse-file';
import { BatchParser } from './parse-many';
import { Rivals } from './rivals';
import { SourceGroup } from './source-group';
import { groupsOf, providedIndex, type SourceIndex } from './source-index';

/** Config files, and the locks and drafts of writers. Team plugins and scripts in `.vector/` count as code. */
const CORE_DATA = ['.vector/*.yaml', '**/.vwb-*'];

const fileNameOf = (path: string): string =>
  path.slice(path.lastIndexOf('/') + 1, path.lastIndexOf('.')).toLowerCase();

@injectable()
export class ItemCatalog {
  readonly openers = new Registry<{ kind: string; open(item: Item): unknown }>();
  private readonly sources = new Map<SourceIndex, { order: string; source: FileSource | ProvidedSource }>();
  private readonly groups = new Map<SourceGroup, readonly string[]>();
  private knownFileIndexes: readonly FileIndex[] | undefined;
  private frozen: { hidden: readonly string[]; at: Map<string, Promise<readonly Item[]>> } | undefined;

  constructor(
    @inject(HOST) private readonly host: Host,
    @inject(PluginHost) private readonly plugins: PluginHost,
    @inject(ProjectPaths) private readonly paths: ProjectPaths,
    @inject(FileService) private readonly files: FileService,
    @inject(FileWatcher) private readonly watcher: FileWatcher,
    @inject(EventBus) private readonly events: EventBus,
  ) {
    events.files$.subscribe(change => {
      const touched = this.fileIndexes().filter(index => index.invalidate(change));
      const regrouped = [...this.groups].flatMap(([group, kinds]) => (group.invalidate(change) ? kinds : []));
      for (const kind of new Set([...touched.map(index => index.kind), ...regrouped]))
        events.items$.next({ kind });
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
    this.relistForeign();
    this.sources.set(index, { order: `${id} ${kind} ${'folder' in source ? source.folder : ''}`, source });
    this.knownFileIndexes = undefined;
    announce();
    return {
      paths: () => index.paths(),
      pathsNaming: async text => (index instanceof FileIndex ? index.pathsNaming(text) : []),
      items: () => index.items() as Promise<readonly Item<Data>[]>,
      data: () => index.data() as Promise<readonly Data[]>,
      dispose: async () => {
        if (!this.sources.delete(index)) return;
        this.knownFileIndexes = undefined;
        stop.abort();
        this.relistForeign();
        announce();
        await index.dispose();
      },
    };
  }

  addSources(
    plugin: PlannedPlugin,
    paths: readonly string[],
    find: () => Promise<readonly FileSource[]>,
  ): Disposable {
    const { id, itemKinds = [] } = plugin.package.manifest;
    const findOrWarn = (): Promise<readonly FileSource[]> =>
      find().catch(error => (this.host.log.warn(`[${id}] ${messageOf(error)}`), []));
    const group = new SourceGroup(paths, findOrWarn, source => this.addSource(plugin, source));
    this.groups.set(group, itemKinds);
    return { dispose: () => this.groups.delete(group) && group.dispose() };
  }

  async open(item: Item, location: PageLocation = {}): Promise<void> {
    const opener = this.openers.all().findLast(({ kind }) => kind === item.kind);
    if (opener) await opener.open(item);
    else if (/\.md$/i.test(item.path))
      await this.host.ui.openPage(
        item.path,
        item.endLine && !location.anchor ? { line: item.line, ...location } : location,
      );
    else if (item.path !== '') await this.host.ui.openSource(item.path, location.line ?? item.line);
    else throw new WorkbenchError('no-file', `"${item.title}" lives on a server, and has no file to open.`);
  }

  kinds(): string[] {
    return [...new Set(this.plugins.enabled().flatMap(plugin => plugin.package.manifest.itemKinds ?? []))];
  }

  labelOf(kind: string): string {
    const labels = this.plugins
      .enabled()
      .flatMap(plugin => Object.entries(plugin.package.manifest.kindLabels ?? {}));
    return new Map(labels).get(kind) ?? kind;
  }

  async list<Data>(kind?: string): Promise<readonly Item<Data>[]> {
    await this.indexOwnFiles(kind);
    const lists = await this.ask(kind, index => index.items());
    const all = lists.length === 1 && lists[0] ? lists[0] : ([] as Item[]).concat(...lists);
    return all as readonly Item<Data>[];
  }

  async find<Data>(keyOrId: string): Promise<Item<Data>[]> {
    const prefix = keyOrId.slice(0, Math.max(0, keyOrId.indexOf(':')));
    const isKey = prefix !== '' && this.plugins.find(manifest => manifest.itemKinds?.includes(prefix));
    const id = isKey ? keyOrId.slice(prefix.length + 1) : keyOrId;
    return (await this.ask(isKey ? prefix : undefined, index => index.find(id))).flat() as Item<Data>[];
  }

  at<Data>(path: string): Promise<readonly Item<Data>[]> {
    const look = async (): Promise<Item[]> => {
      const normal = this.paths.normalize(path);
      return (await this.ask(undefined, index => index.at(normal))).flat();
    };
    const items = this.frozen?.at.get(path) ?? look();
    this.frozen?.at.set(path, items);
    return items as Promise<readonly Item<Data>[]>;
  }

  /** For one pass over all pages: the `hidden` kinds have no items, and each file is looked at once. */
  freeze(hidden: readonly string[]): Disposable {
    const change = (frozen: typeof this.frozen): void => {
      this.frozen = frozen;
      for (const kind of hidden) this.events.items$.next({ kind });
    };
    change({ hidden, at: new Map() });
    return { dispose: () => change(undefined) };
  }

  async problems(kind?: string): Promise<Problem[]> {
    await this.indexOwnFiles(kind);
    return (await this.ask(kind, index => index.problems())).flat();
  }

  async blocks(): Promise<FileBlocks[]> {
    await this.indexOwnFiles(undefined);
    return (
      await this.ask(undefined, async index => (index instanceof FileIndex ? index.blocks() : []))
    ).flat();
  }

  async content(item: Item, { unsaved = false } = {}): Promise<string> {
    const { text, path } = item;
    if (text !== undefined || path === '') return text ?? '';
    // Its source has checked the path, and a search reads every item.
    const file = unsaved
      ? await this.files.read(path, { unsaved })
      : readText(`${this.paths.root}/${path}`, path);
    if (file === undefined) throw notFound(path);
    return partOf(file, item);
  }

  async parse(path: string, text: string): Promise<Item[]> {
    const normal = this.paths.normalize(path);
    const found = await this.ask(undefined, async index =>
      index instanceof FileIndex ? index.itemsIn(normal, text) : [],
    );
    return found.flat();
  }

  async sourcesOf(kind?: string): Promise<(FileSource | ProvidedSource)[]> {
    await this.startSources(kind);
    return [...this.sources.values()]
      .map(({ source }) => source)
      .filter(source => !kind || source.kind === kind);
  }

  async sourceOf({ kind, path }: Item): Promise<FileSource | ProvidedSource | undefined> {
    const provided = (await this.sourcesOf(kind)).find(source => 'list' in source);
    const holders = this.fileIndexes().filter(index => index.kind === kind && index.takes(path));
    return holders.sort((a, b) => b.source.folder.length - a.source.folder.length)[0]?.source ?? provided;
  }

  /** Finds the files of the foreign sources that have a name, without its extension and in any case. */
  async foreignFileNames(): Promise<(name: string) => string[]> {
    const lists = await this.ask(undefined, async index =>
      index instanceof FileIndex && index.source.foreign ? index.paths() : [],
    );
    const groups = lists.filter(({ length }) => length > 0).map(list => groupsOf(list, fileNameOf));
    return name => {
      const found: string[] = [];
      for (const group of groups) found.push(...(group.get(name.toLowerCase()) ?? []));
      return found;
    };
  }

  async pathFacts(): Promise<PathFacts> {
    await this.startSources();
    const indexes = this.fileIndexes();
    // A plugin that is off still has its files, and switching it must not make a check's result stale.
    const globs = [...this.host.builtIns, ...this.plugins.enabled().map(plugin => plugin.package)].flatMap(
      ({ manifest }) => manifest.dataPaths ?? [],
    );
    const isData = picomatch([...new Set([...CORE_DATA, ...globs])], { dot: true });
    // The order in which plugins started must not let a foreign source name one of our files.
    const naming = indexes
      .filter(({ source }) => source.idOf)
      .sort((a, b) => Number(a.source.foreign ?? false) - Number(b.source.foreign ?? false));
    return {
      isData: path => isData(path),
      holdsOnlyItems: folder => indexes.some(index => index.takesAllIn(folder)),
      isForeign: path =>
        indexes.some(index => index.takes(path)) &&
        indexes.every(index => index.source.foreign || !index.takes(path)),
      nameAt(path) {
        const source = naming.find(index => index.takes(path))?.source;
        return (source?.nameOf ?? source?.idOf)?.(path)?.toLowerCase();
      },
    };
  }

  /** Asks the sources in a fixed order. One that is replaced meanwhile may have answered short, so all are asked again. */
  private async ask<T>(kind: string | undefined, question: (index: SourceIndex) => Promise<T>): Promise<T[]> {
    await this.startSources(kind);
    const indexes = [...this.sources]
      .filter(([index]) => (!kind || index.kind === kind) && !this.frozen?.hidden.includes(index.kind))
      .sort(([, a], [, b]) => (a.order < b.order ? -1 : 1))
      .map(([index]) => index);
    const answers = await Promise.all(indexes.map(question));
    return indexes.every(index => this.sources.has(index)) ? answers : this.ask(kind, question);
  }

  /** Before the foreign sources are listed, since an indexed file is quickly known to be taken. */
  private async indexOwnFiles(kind: string | undefined): Promise<void> {
    await this.ask(
      kind,
      async index => index instanceof FileIndex && !index.source.foreign && index.update(),
    );
  }

  private async startSources(kind?: string): Promise<void> {
    const offers = (kinds: readonly string[] = []): boolean =>
      kind ? kinds.includes(kind) : kinds.length > 0;
    await this.plugins.startWhere(({ itemKinds }) => offers(itemKinds));
    for (const [group, kinds] of this.groups) if (offers(kinds)) await group.current();
  }

  private fileIndexes(): readonly FileIndex[] {
    return (this.knownFileIndexes ??= [...this.sources.keys()].filter(index => index instanceof FileIndex));
  }

  /** A source that comes or goes may take files from the foreign ones, or leave them some. */
  private relistForeign(): void {
    for (const index of this.fileIndexes())
      if (index.source.foreign && index.invalidate({ paths: 'all' }))
        this.events.items$.next({ kind: index.kind });
  }

  private fileIndex({ package: pkg }: PlannedPlugin, source: FileSource, signal: AbortSignal): FileIndex {
    if (!pkg.itemParser)
      throw new WorkbenchError('undeclared', 'A source of files needs an "items" module in the plugin.');
    const { kind, folder, pattern, options } = source;
    const { root, version } = this.host.project;
    const name = `${pkg.manifest.id}-${digest(JSON.stringify([kind, folder, pattern]), 8)}.jsonl`;
    const rivals = new Rivals(source, () => this.fileIndexes());
    const foreign = {
      files: this.files,
      isTaken: (path: string) => rivals.take(path),
      isFolderTaken: (path: string) => rivals.takeAllIn(path),
      startSources: () => this.startSources(),
    };
    const statuses = source.statuses?.() ?? [];
    const languages = this.plugins
      .all()
      .flatMap(plugin => plugin.package.manifest.blocks?.map(({ language }) => language) ?? [])
      .filter(language => !language.includes('-'));
    const cacheVersion = JSON.stringify([version, pkg.revision, options, statuses, languages]);
    return new FileIndex(source, {
      root,
      listing: new FileListing(source, this.paths, this.watcher, source.foreign ? foreign : undefined),
      parser: new BatchParser(
        this.host,
        pkg.itemParser,
        { root, kind, options, statuses, languages, siblings: source.siblings },
        signal,
      ),
      cache: new EntryCache(
        cacheLines(join(cacheOf(this.host, 'catalog').folder(), name), cacheVersion, this.host),
      ),
    });
  }
}
