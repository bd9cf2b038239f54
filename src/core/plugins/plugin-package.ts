import type { Manifest, Plugin, PluginStatus } from '../../api';

/** A module that the main thread can load, and a worker too if it has a `file`. */
export interface ModuleRef {
  file: string | undefined;
  load(): Promise<unknown>;
}

/** A plugin as found, before anything of it has run. */
export interface PluginPackage {
  manifest: Manifest;
  /** Where in the project its failure is reported. */
  manifestPath?: string;
  source: PluginStatus['source'];
  /** Changes with the plugin's content. */
  revision: string;
  /** Why it must not start. Its manifest may then hold little more than an id. */
  blocked?: { state: 'failed' | 'unapproved'; reason: string };
  /** Its entry points for this host, in the order that they activate. */
  load(): Promise<Plugin[]>;
  itemParser?: ModuleRef;
  /** The absolute path of its browser part. Ask only once the plugin has started. */
  viewScript?: string;
  /** A confined style sheet, which nobody approved, reaches only the plugin's own templates. */
  viewStyle?: { read(): string; isConfined: boolean };
}

export function defaultExport(module: unknown): unknown {
  return (module as { default?: unknown } | undefined)?.default;
}
