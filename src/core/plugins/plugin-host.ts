import { inspect } from 'node:util';
import { Subject, defer, firstValueFrom, throwError, timeout } from 'rxjs';
import { inject, injectable, type DependencyContainer } from '../di';
import * as api from '../../api';
import {
  WorkbenchError,
  messageOf,
  type Manifest,
  type PluginContext,
  type PluginStatus,
  type Problem,
} from '../../api';
import { EventBus } from '../events';
import { CONTAINER, HOST, type Host } from '../host';
import { ProblemStore } from '../problems';
import { Scope } from '../scope';
import { planPlugins, type Candidate, type PlannedPlugin } from './plan';

/** Tokens in each plugin's child container. */
export const PLUGIN = 'core.plugin';
export const PLUGIN_CONTEXT = 'core.pluginContext';
export const ACTIVATION_LIMIT_MS = 'core.activationLimit';

interface Running {
  signature: string;
  scope: Scope;
  container: DependencyContainer;
  /** Settles, and never rejects, once the plugin has started or failed. */
  started: Promise<void>;
  loadMs?: number;
}

/** So that `validate` does not pass for want of a broken plugin's rules. Invalid settings are reported where they are. */
function failureOf({ package: { manifestPath: path }, status, toggle }: PlannedPlugin): Problem[] {
  if (!path || status.state !== 'failed' || toggle.fault) return [];
  const message = `Plugin "${status.id}" is switched off. ${status.reason}`;
  return [{ path, line: 1, rule: 'invalid-plugin', severity: 'error', message }];
}

/** Starts plugins when they are first needed, and stops them when the plan no longer has them. */
@injectable()
export class PluginHost {
  /** The id of each plugin as it finishes starting. */
  readonly started$ = new Subject<string>();
  private candidates: readonly Candidate[] = [];
  private plan: PlannedPlugin[] = [];
  private readonly running = new Map<string, Running>();
  private readonly failures = new Map<string, string>();
  private readonly topics = new Set<string>();
  /** The plan under which a topic's plugins have all started. Every link demands its topic. */
  private readonly satisfied = new Map<string, PlannedPlugin[]>();
  private stopping: Promise<unknown> = Promise.resolve();

  constructor(
    @inject(HOST) private readonly host: Host,
    @inject(CONTAINER) private readonly container: DependencyContainer,
    @inject(EventBus) private readonly events: EventBus,
    @inject(ProblemStore) private readonly problems: ProblemStore,
    @inject(ACTIVATION_LIMIT_MS) private readonly activationLimitMs: number,
  ) {}

  all(): readonly PlannedPlugin[] {
    return this.plan;
  }

  enabled(): PlannedPlugin[] {
    return this.plan.filter(({ status }) => status.state === 'on');
  }

  statuses(): PluginStatus[] {
    return this.plan.map(({ status }) => status);
  }

  /** The plugin whose manifest matches, preferring one that is on. */
  find(matches: (manifest: Manifest) => unknown): PlannedPlugin | undefined {
    const found = this.plan.filter(plugin => matches(plugin.package.manifest));
    return found.find(({ status }) => status.state === 'on') ?? found[0];
  }

  teamKinds(): string[] {
    const kindsOf = (source: PluginStatus['source']): string[] =>
      this.enabled().flatMap(
        plugin => (plugin.status.source === source && plugin.package.manifest.itemKinds) || [],
      );
    const builtIn = kindsOf('built-in');
    return [...new Set(kindsOf('team'))].filter(kind => !builtIn.includes(kind));
  }

  loadTimeOf(id: string): number | undefined {
    return this.running.get(id)?.loadMs;
  }

  containerOf(id: string): DependencyContainer | undefined {
    return this.running.get(id)?.container;
  }

  async configure(candidates: readonly Candidate[]): Promise<void> {
    this.candidates = candidates;
    await this.replan();
  }

  /** Starts the plugins that activate on `topic`, now and whenever one is switched on later. */
  async demand(topic: string): Promise<void> {
    if (this.satisfied.get(topic) === this.plan) return;
    // The editor has its own notice, with a button to approve.
    if (!this.topics.has(topic) && this.host.project.host !== 'editor') this.warnOfUnapproved(topic);
    this.topics.add(topic);
    const { plan } = this;
    await this.startWhere(manifest => manifest.activateOn?.includes(topic));
    this.satisfied.set(topic, plan);
  }

  /** A plugin that fails is reported and switched off; this never rejects. */
  async startWhere(matches: (manifest: Manifest) => unknown): Promise<void> {
    for (let plan; plan !== this.plan;) {
      plan = this.plan;
      const wanted = this.enabled().filter(plugin => matches(plugin.package.manifest));
      await Promise.all(wanted.map(plugin => this.start(plugin)));
    }
  }

  startTeamPlugins(): Promise<void> {
    const team = this.enabled().filter(({ status }) => status.source === 'team');
    return this.startWhere(manifest => team.some(plugin => plugin.package.manifest === manifest));
  }

  async dispose(): Promise<void> {
    await this.configure([]);
  }

  private warnOfUnapproved(topic: string): void {
    for (const {
      package: { manifest },
      status,
    } of this.plan) {
      if (status.state === 'unapproved' && manifest.activateOn?.includes(topic))
        this.host.ui.notify('warning', `Plugin "${status.id}" is left out of ${topic}. ${status.reason}`);
    }
  }

  private async replan(): Promise<void> {
    const plan = planPlugins(this.candidates, this.failures);
    const summary = (plugins: PlannedPlugin[]): string =>
      JSON.stringify(plugins.map(p => [p.status, p.signature]));
    if (summary(plan) === summary(this.plan)) return;
    const wasFailed = new Set(this.plan.map(({ status }) => `${status.id} ${status.reason}`));
    this.plan = plan;
    const areListed = this.host.listsFailures?.(this.enabled().map(plugin => plugin.package));
    for (const {
      status: { id, source, state, reason },
      toggle,
    } of plan) {
      // A built-in plugin that fails by itself is the fault of no file, and so in no list of problems.
      const isListed = areListed && (source === 'team' || toggle.fault);
      if (state === 'failed' && !isListed && !wasFailed.has(`${id} ${reason}`))
        this.host.ui.notify('warning', `Plugin "${id}" is switched off. ${reason}`);
    }
    this.problems.set(this, plan.flatMap(failureOf));
    // A failure is remembered only until the plugin changes or is toggled, which gives it another try.
    for (const signature of this.failures.keys()) {
      if (!plan.some(plugin => plugin.signature === signature)) this.failures.delete(signature);
    }
    const current = new Set(this.enabled().map(({ signature }) => signature));
    const outdated = [...this.running].filter(([, { signature }]) => !current.has(signature)).reverse();
    for (const [id] of outdated) this.running.delete(id);
    this.stopping = Promise.all([this.stopping, ...outdated.map(([, { scope }]) => this.stop(scope))]).then(
      () => {},
    );
    await this.stopping;
    await this.startWhere(manifest => manifest.activateOn?.some(topic => this.topics.has(topic)));
    this.events.plugins$.next(this.statuses());
  }

  private stop(scope: Scope): Promise<void> {
    return this.withinLimit(() => scope.dispose()).catch(error =>
      this.host.log.warn(`A plugin did not stop: ${messageOf(error)}`),
    );
  }

  private withinLimit(work: () => Promise<void>): Promise<void> {
    const late = (): Error =>
      new WorkbenchError('timeout', `it did not finish within ${this.activationLimitMs / 1000} s`);
    return firstValueFrom(
      defer(work).pipe(timeout({ first: this.activationLimitMs, with: () => throwError(late) })),
    );
  }

  private start(plugin: PlannedPlugin): Promise<void> {
    const { id } = plugin.status;
    const known = this.running.get(id);
    if (known) return known.started;
    const { requires = [], optional = [] } = plugin.package.manifest;
    // Dependencies enter `running` first, so that stopping in reverse order stops dependents first.
    const dependencies = this.enabled()
      .filter(({ status }) => requires.includes(status.id) || optional.includes(status.id))
      .map(dependency => this.start(dependency));
    const scope = new Scope(error =>
      this.host.log.error(`Plugin "${id}" failed to clean up: ${messageOf(error)}`),
    );
    const container = this.container.createChildContainer();
    container.registerInstance(PLUGIN, plugin).registerInstance(Scope, scope);
    const started = Promise.all([this.stopping, ...dependencies]).then(() => this.activate(plugin, running));
    const running: Running = { signature: plugin.signature, scope, container, started };
    this.running.set(id, running);
    return started;
  }

  private async activate(plugin: PlannedPlugin, running: Running): Promise<void> {
    if (running.scope.signal.aborted) return;
    const begin = performance.now();
    try {
      await this.withinLimit(async () => {
        const context = running.container.resolve<PluginContext>(PLUGIN_CONTEXT);
        for (const part of await plugin.package.load()) await part.activate(context, api);
      });
      running.loadMs = performance.now() - begin;
      this.started$.next(plugin.status.id);
    } catch (error) {
      if (running.scope.signal.aborted) return;
      this.host.log.debug(`Plugin "${plugin.status.id}": ${inspect(error)}`);
      this.failures.set(plugin.signature, `It failed to start: ${messageOf(error)}`);
      // Not awaited: the new plan may start plugins that are waiting for this very promise.
      void this.replan();
    }
  }
}
