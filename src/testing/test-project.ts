// Boots the real core on a temporary project, for the tests of built-in and team plugins alike.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  WorkbenchError,
  decodeText,
  type Fields,
  type Log,
  type PluginStatus,
  type Project,
  type Ui,
} from '../api';
import type { PaintedPage } from '../core/pages/page-painter';
import { PageService } from '../core/pages/page-service';
import type { PluginPackage } from '../core/plugins/plugin-package';
import { describeProject } from '../core/project';
import { Workbench } from '../core/workbench';
import { copyWritable, writeFiles } from './fixtures';

export interface ProjectOptions {
  /** Contents by project path. */
  files?: Record<string, string | Uint8Array>;
  /** A folder to copy in first. */
  copyFrom?: string;
  /** Which host the plugins believe they are in. The default is `cli`. */
  host?: Project['host'];
  trusted?: boolean;
  /** Scripted answers. By default nobody can be asked. */
  ui?: Partial<Ui>;
  activationLimitMs?: number;
  allowPlugins?: boolean;
}

export interface Installation {
  installFolder: string;
  builtIns: readonly PluginPackage[];
}

export class TestProject {
  /** What the user was told, and what was logged as a warning or an error. */
  readonly messages: string[] = [];
  readonly root: string;
  /** Gives a child process this project's own cache and approvals. */
  readonly env: { XDG_CACHE_HOME: string; XDG_CONFIG_HOME: string; XDG_DATA_HOME: string };
  workbench!: Workbench;
  private readonly base = realpathSync.native(mkdtempSync(join(tmpdir(), 'vwb-test-')));

  private constructor(
    private readonly installation: Installation,
    private readonly options: ProjectOptions,
  ) {
    this.root = join(this.base, 'project');
    this.env = {
      XDG_CACHE_HOME: join(this.base, 'cache'),
      XDG_CONFIG_HOME: join(this.base, 'config'),
      XDG_DATA_HOME: join(this.base, 'data'),
    };
    mkdirSync(this.root);
    if (options.copyFrom) copyWritable(options.copyFrom, this.root);
    writeFiles(this.root, options.files ?? {});
  }

  static async create(installation: Installation, options: ProjectOptions = {}): Promise<TestProject> {
    const project = new TestProject(installation, options);
    await project.reopen();
    return project;
  }

  /** Starts a fresh core on the same files and cache, as a later process would. */
  async reopen(): Promise<void> {
    await this.workbench?.dispose();
    const { installFolder, builtIns } = this.installation;
    const { host = 'cli', trusted = true, activationLimitMs, allowPlugins } = this.options;
    const record = (message: string): void => void this.messages.push(message);
    const log: Log = { debug() {}, info() {}, warn: record, error: record };
    const ui: Ui = {
      canAsk: this.options.ui !== undefined,
      notify: (_level, message) => record(message),
      confirm: async () => false,
      pick: async () => undefined,
      input: async () => undefined,
      openPage: async () => {},
      openSource: async () => {},
      showText: async () => {},
      ...this.options.ui,
    };
    const project = describeProject(this.root, { host, installFolder, isTrusted: () => trusted }, this.env);
    this.workbench = await Workbench.open(
      { project, ui, log, builtIns, allowPlugins },
      { activationLimitMs },
    );
  }

  read(path: string): string {
    return decodeText(readFileSync(join(this.root, path)));
  }

  /** Changes files as an outside program would, then lets the core notice. `null` removes one. */
  async write(files: Record<string, string | Uint8Array | null>): Promise<void> {
    writeFiles(this.root, files);
    await this.workbench.refresh();
  }

  run<Result = unknown>(action: string, input?: unknown): Promise<Result> {
    return this.workbench.actions.run(action, input);
  }

  plugins(): Promise<PluginStatus[]> {
    return this.run('plugin.list');
  }

  /** The page as the preview shows it, with all live data. */
  render(path: string, variables?: Record<string, string>): Promise<PaintedPage> {
    return this.workbench.get(PageService).render({ path, variables, withSections: true });
  }

  /** Sends an event from the page's `nth` block of a fence language or section. `form` is offered to every block. */
  async send(
    path: string,
    language: string,
    name: string,
    {
      nth = 0,
      values = {},
      form = {},
      variables,
    }: { nth?: number; values?: Fields; form?: Fields; variables?: Record<string, string> } = {},
  ): Promise<unknown> {
    const { html } = await this.render(path, variables);
    const blocks = [...html.matchAll(/data-block="([^"]*)" data-plugin="[^"]*" data-language="([^"]*)"/g)];
    const blockId = blocks.filter(match => match[2] === language)[nth]?.[1];
    if (blockId === undefined)
      throw new WorkbenchError('not-found', `The page has no working "${language}" block number ${nth}.`, {
        path,
      });
    const fields = Object.fromEntries(blocks.map(match => [match[1] ?? '', form]));
    const call = {
      surface: this.workbench.host.project.host,
      signal: new AbortController().signal,
      progress() {},
    };
    return this.workbench
      .get(PageService)
      .handle({ path, variables, withSections: true }, { blockId, name, values, fields }, call);
  }

  async dispose(): Promise<void> {
    await this.workbench.dispose();
    // A detached process may write to the cache as it exits. Unlike `rmSync`, this lists a folder again on a retry.
    await rm(this.base, { recursive: true, force: true, maxRetries: 5 });
  }
}
