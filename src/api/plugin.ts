import type { Observable } from 'rxjs';
import type { Actions } from './actions';
import type { Cache } from './cache';
import type { Catalog, ItemsChange } from './catalog';
import type { Config, Problems, Schemas } from './config';
import type { Teardown } from './disposable';
import type { FileChange, Files } from './files';
import type { Approvals, Log, Project, Ui } from './host';
import type { Markdown } from './markdown';
import type { Blocks, Pages } from './pages';
import type { Programs } from './programs';
import type { Token } from './token';

export interface PluginStatus {
  id: string;
  source: 'built-in' | 'team';
  state: 'on' | 'off' | 'unapproved' | 'failed';
  reason?: string;
}

export interface Events {
  /** Changes on disk, ours and other programs', in batches. */
  files$: Observable<FileChange>;
  items$: Observable<ItemsChange>;
  /** The path of a config file whose content changed. */
  config$: Observable<string>;
  plugins$: Observable<PluginStatus[]>;
}

/** All that a plugin is handed. Whatever it registers here is undone when it stops. */
export interface PluginContext<Settings = Record<string, unknown>> {
  readonly id: string;
  /** Validated by the manifest's schema, with its defaults. A change restarts the plugin. */
  readonly settings: Settings;
  readonly project: Project;
  readonly actions: Actions;
  readonly approvals: Approvals;
  readonly blocks: Blocks;
  readonly cache: Cache;
  readonly catalog: Catalog;
  readonly config: Config;
  readonly events: Events;
  readonly files: Files;
  readonly log: Log;
  readonly markdown: Markdown;
  readonly pages: Pages;
  readonly problems: Problems;
  readonly programs: Programs;
  readonly schemas: Schemas;
  readonly ui: Ui;
  /** Aborted when the plugin stops. */
  readonly signal: AbortSignal;
  /** Undoes `teardown` when the plugin stops, or at once if it already has. */
  own<T extends Teardown>(teardown: T): T;
  provide<Service>(id: Token<Service>, service: Service): void;
  /** A service of this plugin, of the host, or of a plugin in `requires`. */
  use<Service>(id: Token<Service>): Service;
  /** A service of a plugin in `optional`, or undefined while that is off. Toggling it restarts this plugin. */
  useOptional<Service>(id: Token<Service>): Service | undefined;
  /** Starts every plugin with `topic` in its `activateOn`. Call it before reading your own extension point. */
  demand(topic: string): Promise<void>;
}

/** The functions and classes of this API, for a plugin that cannot import them. */
export type Api = typeof import('./library');

export interface Plugin<Settings = Record<string, unknown>> {
  /** Registers contributions and returns. Work that waits on the catalog or on actions belongs in handlers. */
  activate(ctx: PluginContext<Settings>, api: Api): void | Promise<void>;
}

export function definePlugin<Settings = Record<string, unknown>>(plugin: Plugin<Settings>): Plugin<Settings> {
  return plugin;
}
