import { statSync } from 'node:fs';
import { basename, posix, resolve } from 'node:path';
import schema from '../../../schemas/beans.schema.json';
import {
  PHASES,
  WorkbenchError,
  type ConfigFile,
  type ConfigState,
  type PluginContext,
  type Problem,
  type SourceHandle,
} from '../../../src/api';
import { FIELD_RULE } from '../../validation/contract';
import type { Task } from '../contract';
import { checkPrefix, prefixFor, splitFileName } from '../format/names';
import { readTaskFile } from '../format/read';
import { timestamp } from '../format/scalars';
import { TaskGraph } from '../model/graph';
import { phaseOfStatus } from '../model/vocabulary';
import {
  CONFIG_PATH,
  configFrom,
  newConfigText,
  typosIn,
  type ConfigFileData,
  type TaskConfig,
} from './config';

/** The task folder as the catalog sees it, following `.beans.yml`. */
export class TaskFolder {
  private readonly file: ConfigFile<TaskConfig>;
  private readonly defaults: TaskConfig;
  private source: { config: TaskConfig; handle: SourceHandle<Task> } | undefined;
  private last: { tasks: readonly Task[]; graph: TaskGraph } | undefined;

  constructor(
    private readonly ctx: PluginContext<unknown>,
    private readonly setStatus: (id: string, status: string) => Promise<unknown>,
  ) {
    const { root } = ctx.project;
    this.defaults = configFrom({}, root);
    this.file = ctx.config.file({
      path: CONFIG_PATH,
      schema,
      interpret(data, report) {
        for (const typo of typosIn(data as ConfigFileData)) report(typo, 'warning');
        return configFrom(data as ConfigFileData, root);
      },
    });
    ctx.own(this.file.changed$.subscribe(state => this.follow(state)));
  }

  async start(): Promise<void> {
    this.follow(await this.file.read());
  }

  /** Throws if the config never was readable, or if the folder lies outside the project unapproved. */
  async config(): Promise<TaskConfig> {
    const state = await this.file.read();
    const [fault] = state.problems;
    if (fault && !state.value) throw new WorkbenchError('config', fault.message, fault);
    const { config } = this.follow(state);
    // Of these two, only listing a folder offers to approve it.
    await this.ctx.files.absolute(config.folder).catch(() => this.ctx.files.children(config.folder));
    return config;
  }

  async isSetUp(): Promise<boolean> {
    if ((await this.file.read()).exists) return true;
    return (await this.ctx.files.kind(this.defaults.folder).catch(() => 'folder')) === 'folder';
  }

  /** Never overwrites. Returns whether it wrote the config. */
  async init(prefix = prefixFor(basename(this.ctx.project.root))): Promise<boolean> {
    checkPrefix(prefix);
    const { files } = this.ctx;
    const written = await files.edit([{ path: CONFIG_PATH, change: text => text ?? newConfigText(prefix) }]);
    const { folder } = await this.config();
    // Git keeps no empty folder, and Beans fails without this one.
    if (!(await files.kind(folder)))
      await files.edit([{ path: `${folder}/.gitignore`, change: text => text ?? '.conversations/\n' }]);
    return written.length > 0;
  }

  async paths(): Promise<readonly string[]> {
    return (await this.handle()).paths();
  }

  idOf(path: string): string {
    return splitFileName(path, this.source?.config.prefix ?? '').id;
  }

  /** The files of this id, or else of this id behind the prefix. Parses none. */
  async pathsOf(id: string): Promise<string[]> {
    const named = await (await this.handle()).pathsNaming(id);
    const exact = named.filter(path => this.idOf(path) === id);
    return exact.length > 0
      ? exact
      : named.filter(path => this.idOf(path) === this.source?.config.prefix + id);
  }

  /** The file of a task that a link names without the prefix, as `k3x9` or `task:k3x9`. */
  async pathOfShortId(target: string): Promise<string | undefined> {
    const [id] = /(?<=^|^task:)[\w-]+$/.exec(target) ?? [];
    const prefix = this.source?.config.prefix;
    return id && prefix ? (await this.ctx.catalog.find(`task:${prefix}${id}`))[0]?.path : undefined;
  }

  parse(path: string, text: string): Task {
    return this.dated(readTaskFile(path, text, this.source?.config.prefix ?? '', this.source?.config).task);
  }

  /** The same object until a task changes. */
  async graph(): Promise<TaskGraph> {
    const handle = await this.handle();
    const tasks = await handle.data();
    if (handle !== this.source?.handle) return this.graph();
    if (this.last?.tasks === tasks) return this.last.graph;
    const broken = (await this.problems()).filter(({ severity }) => severity === 'error');
    const graph = new TaskGraph(
      tasks.map(task => this.dated(task)),
      this.source.config.prefix,
      new Set(broken.map(({ path }) => this.idOf(path))),
    );
    this.last = { tasks, graph };
    return graph;
  }

  /** The files that could not be read as tasks. */
  async problems(): Promise<Problem[]> {
    const problems = await this.ctx.catalog.problems('task');
    return problems.filter(({ rule }) => rule !== FIELD_RULE && rule !== 'task-value');
  }

  /** A path as Beans gives it: relative to the task folder. */
  inFolder(path: string): string {
    const folder = this.source?.config.folder ?? '';
    return path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : posix.relative(folder, path);
  }

  private async handle(): Promise<SourceHandle<Task>> {
    await this.config();
    return this.follow(await this.file.read()).handle;
  }

  private dated(task: Task): Task {
    if (task.createdAt !== '') return task;
    const time = timestamp(
      statSync(resolve(this.ctx.project.root, task.path), { throwIfNoEntry: false })?.mtime,
    );
    return { ...task, createdAt: time, updatedAt: time };
  }

  private follow({
    value: config = this.defaults,
  }: ConfigState<TaskConfig>): NonNullable<TaskFolder['source']> {
    if (this.source?.config === config) return this.source;
    void this.source?.handle.dispose();
    const { folder, prefix } = config;
    const statuses = config.status
      .map(name => ({ name, phase: phaseOfStatus(name) }))
      .sort((a, b) => PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase));
    const handle = this.ctx.catalog.addSource<Task>({
      kind: 'task',
      folder,
      pattern: '**/*.md',
      options: {
        prefix,
        vocabulary: { status: config.status, type: config.type, priority: config.priority },
      },
      idOf: path => splitFileName(path, prefix).id,
      statuses: () => [undefined, ...config.type].map(type => ({ type, role: 'task', statuses })),
      setStatus: (item, status) => this.setStatus(item.id, status),
    });
    return (this.source = { config, handle });
  }
}
