import { mkdirSync, watch } from 'node:fs';
import { filter } from 'rxjs';
import { container as globalContainer, type DependencyContainer, type InjectionToken } from './di';
import { messageOf, touches } from '../api';
import { ActionRegistry } from './actions/action-registry';
import { corePlugin } from './actions/core-plugin';
import { ApprovalStore } from './approvals';
import { Backlinks } from './catalog/backlinks';
import { ItemCatalog } from './catalog/item-catalog';
import { ItemGraphs } from './catalog/item-graph';
import { ItemStatuses } from './catalog/item-statuses';
import { Links } from './catalog/links';
import { Moves } from './catalog/moves';
import { ConfigFiles } from './config/config-files';
import { EventBus } from './events';
import { FileService } from './files/file-service';
import { FileWatcher } from './files/file-watcher';
import { FileWriter } from './files/file-writer';
import { Journal } from './files/journal';
import { Locks } from './files/locks';
import { ProjectPaths } from './files/project-paths';
import { Recovery } from './files/recovery';
import { CONTAINER, HOST, type Host } from './host';
import { BlockRegistry } from './pages/block-registry';
import { LiveLoader } from './pages/live-data';
import { PageExtensions } from './pages/page-extensions';
import { PageParser } from './pages/page-parser';
import { PageService } from './pages/page-service';
import { Publisher } from './pages/publisher';
import { createPluginContext } from './plugins/plugin-context';
import { ACTIVATION_LIMIT_MS, PLUGIN_CONTEXT, PluginHost } from './plugins/plugin-host';
import { Toggles } from './plugins/toggles';
import { ProblemStore } from './problems';
import { ProgramRunner } from './programs/program-runner';
import { SchemaChecker } from './schemas/schema-checker';
import { Scope } from './scope';
import { TEAM_FOLDER, TeamPlugins } from './team/team-plugins';

const SERVICES: (new (...dependencies: never[]) => unknown)[] = [
  ActionRegistry,
  ApprovalStore,
  Backlinks,
  BlockRegistry,
  ConfigFiles,
  EventBus,
  FileService,
  FileWatcher,
  FileWriter,
  ItemCatalog,
  ItemGraphs,
  ItemStatuses,
  Journal,
  Links,
  LiveLoader,
  Locks,
  Moves,
  PageExtensions,
  PageParser,
  PageService,
  PluginHost,
  ProblemStore,
  ProgramRunner,
  ProjectPaths,
  Publisher,
  Recovery,
  SchemaChecker,
  TeamPlugins,
  Toggles,
];

export interface WorkbenchOptions {
  /** How long a plugin may take to start. */
  activationLimitMs?: number;
}

/** The core of one project, wired for one host. */
export class Workbench {
  private readonly container: DependencyContainer = globalContainer.createChildContainer();
  private readonly scope: Scope;
  private configuring: Promise<void> = Promise.resolve();

  private constructor(
    readonly host: Host,
    options: WorkbenchOptions,
  ) {
    this.scope = new Scope(error => host.log.error(messageOf(error)));
    this.container
      .registerInstance(HOST, host)
      .registerInstance(CONTAINER, this.container)
      .registerInstance(ACTIVATION_LIMIT_MS, options.activationLimitMs ?? 10_000)
      .register(PLUGIN_CONTEXT, { useFactory: createPluginContext });
    for (const service of SERVICES) this.container.registerSingleton(service as new () => unknown);
  }

  /** Reads manifests and toggles. No plugin starts until something needs it. */
  static async open(host: Host, options: WorkbenchOptions = {}): Promise<Workbench> {
    const workbench = new Workbench(host, options);
    const { scope } = workbench;
    const watching = scope.own(workbench.get(FileWatcher)).watch(host.project.root, '');
    if (watching) scope.own(watching);
    const { file } = workbench.get(Toggles);
    scope.own(file).changed$.subscribe(() => void workbench.reconfigure());
    if (host.watch) workbench.followTeamPlugins();
    await workbench.reconfigure();
    return workbench;
  }

  get actions(): ActionRegistry {
    return this.get(ActionRegistry);
  }

  get plugins(): PluginHost {
    return this.get(PluginHost);
  }

  get events(): EventBus {
    return this.get(EventBus);
  }

  get paths(): ProjectPaths {
    return this.get(ProjectPaths);
  }

  get<T>(service: InjectionToken<T>): T {
    return this.container.resolve(service);
  }

  /** Applies the current toggles. Calls queue, so the last one decides. */
  reconfigure(): Promise<void> {
    const apply = async (): Promise<void> => {
      if (this.scope.signal.aborted) return;
      const core = {
        package: corePlugin(this),
        toggle: { enabled: true, origin: '', settings: {} },
      };
      const candidates = await this.get(Toggles).apply([
        ...this.host.builtIns,
        ...(await this.get(TeamPlugins).discover()),
      ]);
      await this.plugins.configure([core, ...candidates]);
    };
    return (this.configuring = this.configuring
      .then(apply)
      .catch(error => this.host.log.error(messageOf(error))));
  }

  /** Assumes that any file may have changed. */
  async refresh(): Promise<void> {
    this.events.files$.next({ paths: 'all' });
    await this.get(ConfigFiles).readAll();
    await this.reconfigure();
  }

  async dispose(): Promise<void> {
    await this.scope.dispose();
    await this.configuring;
    await this.plugins.dispose();
  }

  /** Their files may change, and so may their approvals, which the command line shares. */
  private followTeamPlugins(): void {
    const reconfigure = (): void => void this.reconfigure();
    this.scope.own(
      this.events.files$.pipe(filter(change => touches(change, TEAM_FOLDER))).subscribe(reconfigure),
    );
    const { folder } = this.get(ApprovalStore);
    const warn = (error: unknown): void =>
      this.host.log.warn(`Approvals from other programs will need a refresh: ${messageOf(error)}`);
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      // The editor's watcher starts seconds later, and would miss an approval that came meanwhile.
      const watcher = watch(folder, { persistent: false }, reconfigure).on('error', warn);
      this.scope.own(() => watcher.close());
    } catch (error) {
      warn(error);
    }
  }
}
