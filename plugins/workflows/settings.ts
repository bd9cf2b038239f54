import type { PluginContext } from '../../src/api';

export interface Settings {
  runner: 'local' | 'mimir';
  agent?: string;
  concurrency: number;
  /** Seconds. */
  timeout: number;
  scriptTimeout: number;
  folders: string[];
}

export type Context = PluginContext<Settings>;
