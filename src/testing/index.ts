// `vector-workbench/testing`: boots the real core, with the built-in plugins, on a temporary project.
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Fields, PluginStatus, Problem, Ui } from '../api';
import { loadBuiltIns } from '../core/plugins/built-ins';
import { TEAM_FOLDER } from '../core/team/team-plugins';
import { copyWritable } from './fixtures';
import { TestProject } from './test-project';

export interface TestOptions {
  /** Folders of plugins to copy into the project. They run without approval. */
  plugins?: (string | URL)[];
  /** Contents by project path. */
  files?: Record<string, string | Uint8Array>;
  /** Scripted answers. By default nobody can be asked. */
  ui?: Partial<Ui>;
}

export interface TemporaryProject {
  root: string;
  /** What the user was told, and what was logged as a warning or an error. */
  messages: string[];
  read(path: string): string;
  /** Changes files as an outside program would. `null` removes one. */
  write(files: Record<string, string | Uint8Array | null>): Promise<void>;
  run<Result = unknown>(action: string, input?: unknown): Promise<Result>;
  plugins(): Promise<PluginStatus[]>;
  render(path: string): Promise<{ title: string; html: string; problems: Problem[] }>;
  /** Sends an event from the page's `nth` block of a fence language, as a click or a browser part would. */
  send(
    path: string,
    language: string,
    event: string,
    options?: { nth?: number; values?: Fields; form?: Fields },
  ): Promise<unknown>;
  /** Stops the plugins and removes the project. */
  dispose(): Promise<void>;
}

export async function createProject({
  plugins = [],
  ...options
}: TestOptions = {}): Promise<TemporaryProject> {
  // The bundle of this file lies at the top of the installation.
  const installation = { installFolder: __dirname, builtIns: loadBuiltIns(__dirname) };
  const project = await TestProject.create(installation, { ...options, allowPlugins: true });
  for (const plugin of plugins) {
    const folder = resolve(plugin instanceof URL ? fileURLToPath(plugin) : plugin);
    copyWritable(folder, join(project.root, TEAM_FOLDER, basename(folder)));
  }
  await project.workbench.refresh();
  return project;
}
