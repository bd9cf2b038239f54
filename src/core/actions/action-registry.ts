import { inject, injectable } from '../di';
import {
  WorkbenchError,
  didYouMean,
  isRecord,
  messageOf,
  type ActionCall,
  type ActionHandler,
  type ActionInfo,
  type Disposable,
  type JsonSchema,
  type Surface,
} from '../../api';
import { Recovery } from '../files/recovery';
import { HOST, type Host } from '../host';
import type { PlannedPlugin } from '../plugins/plan';
import { PluginHost } from '../plugins/plugin-host';
import { SchemaChecker } from '../schemas/schema-checker';
import { requireTrust } from './consent';

type AnyHandler = ActionHandler<unknown, unknown>;

/** Some models send a list, an object, a number or a boolean as the JSON text of it. */
function unquote(input: unknown, schema: JsonSchema | undefined): void {
  if (!isRecord(input) || !isRecord(schema?.properties)) return;
  for (const [name, property] of Object.entries(schema.properties)) {
    const value = input[name];
    const types = isRecord(property) ? [property.type ?? 'string'].flat() : ['string'];
    const isMeant =
      !types.includes('string') || (types.includes('array') && /^\s*\[\s*"/.test(String(value)));
    try {
      if (typeof value === 'string' && isMeant) input[name] = JSON.parse(value.replace(/^0+(?=\d+$)/, ''));
    } catch {
      // The schema's own message says what is wanted.
    }
  }
}

@injectable()
export class ActionRegistry {
  private readonly handlers = new Map<string, { handler: AnyHandler; stopped: AbortSignal }>();

  constructor(
    @inject(HOST) private readonly host: Host,
    @inject(PluginHost) private readonly plugins: PluginHost,
    @inject(SchemaChecker) private readonly schemas: SchemaChecker,
    @inject(Recovery) private readonly recovery: Recovery,
  ) {}

  list(surface?: Surface): ActionInfo[] {
    return this.plugins
      .enabled()
      .flatMap(({ package: { manifest } }) =>
        (manifest.actions ?? []).map(action => ({ ...action, plugin: manifest.id })),
      )
      .filter(action => !surface || action.surfaces.includes(surface));
  }

  handle<Input, Result>(
    plugin: PlannedPlugin,
    id: string,
    handler: ActionHandler<Input, Result>,
    stopped: AbortSignal,
  ): Disposable {
    if (!plugin.package.manifest.actions?.some(action => action.id === id)) {
      throw new WorkbenchError('undeclared', `Declare the action "${id}" under "actions" in plugin.json.`);
    }
    if (typeof handler?.run !== 'function')
      throw new WorkbenchError('invalid-plugin', `Handle "${id}" with an object: { run(input) { … } }.`);
    const entry = { handler: handler as AnyHandler, stopped };
    if (!stopped.aborted) this.handlers.set(id, entry);
    return { dispose: () => this.handlers.get(id) === entry && this.handlers.delete(id) };
  }

  /** For hosts: refuses an action that is not offered on `surface`. */
  describe(id: string, surface?: Surface): ActionInfo {
    const action = this.list().find(candidate => candidate.id === id);
    if (!action) {
      const owner = this.plugins.find(manifest =>
        manifest.actions?.some(declared => declared.id === id),
      )?.status;
      if (owner)
        throw new WorkbenchError('plugin-off', `"${id}" needs the plugin "${owner.id}". ${owner.reason}`);
      const hint = didYouMean(
        id,
        this.list().map(known => known.id),
      );
      throw new WorkbenchError('unknown-action', `There is no action "${id}".${hint}`);
    }
    const isOffered =
      !surface || (action.surfaces.includes(surface) && (surface !== 'preview' || action.effect === 'read'));
    if (!isOffered) {
      throw new WorkbenchError(
        'wrong-surface',
        `"${id}" is offered only through: ${action.surfaces.join(', ')}.`,
      );
    }
    return action;
  }

  handlerOf(id: string): AnyHandler | undefined {
    return this.handlers.get(id)?.handler;
  }

  async run<Result>(id: string, given: unknown = {}, call: Partial<ActionCall> = {}): Promise<Result> {
    const { project } = this.host;
    const surface = call.surface ?? project.host;
    const action = this.describe(id);
    if (action.effect === 'run') requireTrust(project);
    const input: unknown = JSON.parse(JSON.stringify(given));
    if (surface === 'mcp') unquote(input, action.input);
    const faults = action.input ? this.schemas.check(action.input, input) : [];
    if (faults.length > 0)
      throw new WorkbenchError('invalid-input', faults.map(({ message }) => message).join(' '));
    await this.plugins.startWhere(manifest => manifest.id === action.plugin);
    const entry = this.handlers.get(this.describe(id).id);
    if (!entry) {
      throw new WorkbenchError(
        'no-handler',
        `The plugin "${action.plugin}" declares "${id}" but does not handle it.`,
      );
    }
    // Before it looks at the project, which it should not find half changed.
    if (action.effect !== 'read' && !entry.handler.onlyReads?.(input)) await this.recovery.finishAll();
    // A derived signal per call, so that listeners do not pile up on the plugin's own.
    const signal = AbortSignal.any(call.signal ? [call.signal, entry.stopped] : [entry.stopped]);
    try {
      return (await entry.handler.run(input, {
        surface,
        signal,
        stdoutIsReserved: call.stdoutIsReserved,
        progress: call.progress ?? (() => {}),
      })) as Result;
    } catch (error) {
      const isTeams = this.plugins.find(manifest => manifest.id === action.plugin)?.status.source === 'team';
      if (!isTeams || signal.aborted || error instanceof WorkbenchError) throw error;
      const reason = `The plugin "${action.plugin}" failed in "${id}": ${messageOf(error)}`;
      throw new WorkbenchError('plugin-failed', reason, { cause: error });
    }
  }
}
