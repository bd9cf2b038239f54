import { Observable } from 'rxjs';
import type { DependencyContainer } from '../di';
import {
  WorkbenchError,
  type Disposable,
  type Files,
  type Log,
  type PluginContext,
  type Token,
} from '../../api';
import { ActionRegistry } from '../actions/action-registry';
import { ApprovalStore } from '../approvals';
import { cacheOf } from '../cache';
import { Backlinks } from '../catalog/backlinks';
import { linksWhere } from '../catalog/cached-entry';
import { ItemCatalog } from '../catalog/item-catalog';
import { ItemGraphs } from '../catalog/item-graph';
import { ItemStatuses } from '../catalog/item-statuses';
import { Links } from '../catalog/links';
import { resolverOfMany } from '../catalog/many-links';
import { Moves } from '../catalog/moves';
import { ConfigFiles } from '../config/config-files';
import { EventBus } from '../events';
import { FileService } from '../files/file-service';
import { Recovery } from '../files/recovery';
import { HOST, type Host } from '../host';
import { outlineOf } from '../markdown/lazy';
import { BlockRegistry } from '../pages/block-registry';
import { PageExtensions } from '../pages/page-extensions';
import { Publisher } from '../pages/publisher';
import { ProblemStore } from '../problems';
import { ProgramRunner } from '../programs/program-runner';
import { SchemaChecker } from '../schemas/schema-checker';
import { Scope } from '../scope';
import type { PlannedPlugin } from './plan';
import { PLUGIN, PluginHost } from './plugin-host';

function prefixed(log: Log, id: string): Log {
  const at = (level: keyof Log) => (message: string) => log[level](`[${id}] ${message}`);
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}

/** Subscriptions end with the plugin, even if it forgets to own them. */
function scoped<T>(source: Observable<T>, scope: Scope): Observable<T> {
  return new Observable<T>(subscriber => {
    const lease = scope.lend({ dispose: () => subscriber.complete() });
    subscriber.add(() => lease.dispose());
    return source.subscribe(subscriber);
  });
}

function scopedFiles(files: FileService, scope: Scope): Files {
  return {
    read: files.read.bind(files),
    readIfExists: files.readIfExists.bind(files),
    kind: files.kind.bind(files),
    children: files.children.bind(files),
    walk: files.walk.bind(files),
    absolute: files.absolute.bind(files),
    relative: files.relative.bind(files),
    update: files.update.bind(files),
    create: files.create.bind(files),
    move: files.move.bind(files),
    remove: files.remove.bind(files),
    edit: files.edit.bind(files),
    withLock: files.withLock.bind(files),
    guard: check => scope.lend(files.guard(check)),
    vet: files.vet.bind(files),
  };
}

/** With the schema's defaults filled in. */
function settingsOf(
  { package: { manifest }, toggle }: PlannedPlugin,
  schemas: SchemaChecker,
): Record<string, unknown> {
  const settings = structuredClone(toggle.settings);
  const [fault] = manifest.settings ? schemas.check(manifest.settings, settings) : [];
  if (fault) throw new WorkbenchError('invalid-settings', `Its settings are invalid: ${fault.message}`);
  return settings;
}

/** Services live in their provider's child container, and are reached only along declared requirements. */
function serviceAccess(
  container: DependencyContainer,
): Pick<PluginContext, 'provide' | 'use' | 'useOptional'> {
  const { id, requires = [], optional = [] } = container.resolve<PlannedPlugin>(PLUGIN).package.manifest;
  const { services = {} } = container.resolve<Host>(HOST);
  const plugins = container.resolve(PluginHost);
  const ownerOf = (token: string): string => token.split('.')[0] ?? '';

  function useOptional<Service>(token: Token<Service>): Service | undefined {
    const owner = ownerOf(token);
    if (owner === 'host') return services[token] as Service | undefined;
    if (![id, ...requires, ...optional].includes(owner)) {
      throw new WorkbenchError(
        'undeclared',
        `Add "${owner}" to "requires" in the manifest of "${id}" to use "${token}".`,
      );
    }
    const provider = plugins.containerOf(owner);
    return provider?.isRegistered(token) ? provider.resolve<Service>(token) : undefined;
  }

  return {
    useOptional,
    use(token) {
      const service = useOptional(token);
      if (service === undefined)
        throw new WorkbenchError('no-service', `Nothing provides the service "${token}".`);
      return service;
    },
    provide(token, service) {
      if (ownerOf(token) !== id) {
        throw new WorkbenchError(
          'undeclared',
          `A service of "${id}" must be called "${id}" or "${id}.name", not "${token}".`,
        );
      }
      container.registerInstance(token, service);
    },
  };
}

/** Builds a plugin's view of the core from its child container. Each registration is lent to the plugin's scope. */
export function createPluginContext(container: DependencyContainer): PluginContext {
  const plugin = container.resolve<PlannedPlugin>(PLUGIN);
  const { id } = plugin.status;
  const { project, ui, log } = container.resolve<Host>(HOST);
  const scope = container.resolve(Scope);
  const actions = container.resolve(ActionRegistry);
  const blocks = container.resolve(BlockRegistry);
  const catalog = container.resolve(ItemCatalog);
  const config = container.resolve(ConfigFiles);
  const events = container.resolve(EventBus);
  const extensions = container.resolve(PageExtensions);
  const links = container.resolve(Links);
  const problems = container.resolve(ProblemStore);
  const problemKeys = new Set<string>();
  scope.own(() => problemKeys.forEach(key => problems.set(key, [])));
  const lend = <T extends Disposable>(handle: T): T => ({ ...handle, ...scope.lend(handle) });

  return {
    id,
    project,
    ui,
    settings: settingsOf(plugin, container.resolve(SchemaChecker)),
    signal: scope.signal,
    log: prefixed(log, id),
    approvals: container.resolve(ApprovalStore),
    cache: cacheOf(container.resolve<Host>(HOST), id),
    programs: container.resolve(ProgramRunner),
    schemas: container.resolve(SchemaChecker),
    files: scopedFiles(container.resolve(FileService), scope),
    ...serviceAccess(container),
    own: teardown => scope.own(teardown),
    demand: topic => container.resolve(PluginHost).demand(topic),
    config: { file: definition => lend(config.file(definition)) },
    events: {
      files$: scoped(events.files$, scope),
      items$: scoped(events.items$, scope),
      config$: scoped(events.config$, scope),
      plugins$: scoped(events.plugins$, scope),
    },
    actions: {
      handle: (action, handler) => lend(actions.handle(plugin, action, handler, scope.signal)),
      run: (action, input, call) => actions.run(action, input, call),
      list: () => actions.list(),
    },
    blocks: {
      register: renderer => lend(blocks.register(plugin, renderer)),
      declared: () => blocks.declared(),
      revision: () => blocks.revision(),
      check: (path, fences) => blocks.check(path, fences),
    },
    catalog: {
      addSource: source => lend(catalog.addSource(plugin, source)),
      addSources: (paths, find) => lend(catalog.addSources(plugin, paths, find)),
      addResolver: resolver => lend(links.resolvers.add(resolver)),
      open: (item, location) => catalog.open(item, location),
      addOpener: (kind, open) => lend(catalog.openers.add({ kind, open })),
      kinds: () => catalog.kinds(),
      teamKinds: () => container.resolve(PluginHost).teamKinds(),
      blocks: () => catalog.blocks(),
      labelOf: kind => catalog.labelOf(kind),
      list: kind => catalog.list(kind),
      find: keyOrId => catalog.find(keyOrId),
      at: path => catalog.at(path),
      problems: kind => catalog.problems(kind),
      resolve: (target, from) => links.resolve(target, from),
      content: (item, options) => catalog.content(item, options),
      parse: (path, text) => catalog.parse(path, text),
      followMoves: edits => container.resolve(Moves).follow(edits),
      relink: (markdown, from, moves) => container.resolve(Moves).relink(markdown, from, moves),
      paths: () => catalog.pathFacts(),
      graph: () => container.resolve(ItemGraphs).current(),
      statusesOf: item => container.resolve(ItemStatuses).of(item),
      statusSets: () => container.resolve(ItemStatuses).sets(),
      setStatus: (item, status) => container.resolve(ItemStatuses).set(item, status),
      resolverOfMany: async () => resolverOfMany(links, await catalog.list()),
      linksWhere,
      linksTo: target => container.resolve(Backlinks).to(target),
    },
    markdown: { extend: setup => lend(extensions.markdown.add({ plugin: id, setup })), outline: outlineOf },
    pages: {
      addSection: section => lend(extensions.sections.add({ plugin: id, section })),
      refresh: () => extensions.refresh$.next(),
      publish: include => lend(container.resolve(Publisher).open(include)),
    },
    problems: {
      set(key, found) {
        if (scope.signal.aborted) return;
        problemKeys.add(`${id} ${key}`);
        problems.set(`${id} ${key}`, found);
      },
      async current() {
        // Only starting a team's plugin shows whether it can start.
        await container.resolve(PluginHost).startTeamPlugins();
        await config.readAll();
        container.resolve(Recovery).report();
        return problems.all();
      },
    },
  };
}
