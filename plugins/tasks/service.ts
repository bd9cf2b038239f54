import { WorkbenchError, token, type PluginContext } from '../../src/api';
import { SearchIndex } from '../search-index/contract';
import { strandedBelow } from '../validation/contract';
import { claimTask, holderFinder } from './claim';
import {
  isClosed,
  type ClaimRequest,
  type NewTask,
  type Task,
  type TaskChanges,
  type TaskTracker,
} from './contract';
import { checkLinks, checkValues, fieldsFor, noSuchTask, touchesLinks } from './model/changes';
import { clashMessage, linksOf } from './model/checks';
import type { TaskGraph } from './model/graph';

import { keysToPlace } from './model/order';
import { sortTasks } from './model/sorting';
import { canHaveChildren, checkValue } from './model/vocabulary';
import type { TaskSettings } from './settings';
import { ClaimLedger } from './store/claim-ledger';
import { CONFIG_PATH } from './store/config';
import { archivePathOf } from './store/file-store';
import { TaskSearch } from './model/search';
import type { TaskFolder } from './store/folder';
import { hasUnsavedEdits, type TaskStore } from './store/store';

/** For this plugin's own parts. Others use `Tasks`. */
export const Service = token<TaskService>('tasks.service');

/** Held while links are checked and written, so that two writers cannot each add half of a cycle or draw one id. */
const STRUCTURE_LOCK = 'task structure';

const BLANK: Task = {
  ...{ id: '(new task)', slug: '', path: '', title: '', status: '', type: '', priority: '', order: '' },
  ...{ createdAt: '', updatedAt: '', parent: '', body: '', etag: '', tags: [], blocking: [], blockedBy: [] },
};

export function isDisposable({ status }: Task): boolean {
  return status === 'draft' || status === 'scrapped';
}

/** The rules of tasks, for every surface and store. */
export class TaskService implements TaskTracker {
  readonly search: TaskSearch;

  constructor(
    private readonly ctx: PluginContext<TaskSettings>,
    readonly folder: TaskFolder,
    readonly store: TaskStore,
  ) {
    this.search = new TaskSearch(ctx.use(SearchIndex), () => ctx.catalog.list('task'));
  }

  relations(): Promise<TaskGraph> {
    return this.folder.graph();
  }

  async get(id: string): Promise<Task> {
    return this.store.read(await this.pathOf(id));
  }

  async create({ prefix, tags, blocking, blockedBy, ...given }: NewTask): Promise<Task> {
    const config = await this.folder.config();
    if (given.status === undefined)
      checkValue(`default_status in ${CONFIG_PATH}`, config.defaultStatus, config.status);
    if (given.type === undefined)
      checkValue(`default_type in ${CONFIG_PATH}`, config.defaultType, config.type);
    const changes: TaskChanges = {
      ...given,
      status: given.status ?? config.defaultStatus,
      type: given.type ?? config.defaultType,
      addTags: tags,
      addBlocking: blocking,
      addBlockedBy: blockedBy,
    };
    checkValues(changes, config);
    const task = await this.ctx.files.withLock(STRUCTURE_LOCK, async () => {
      const graph = touchesLinks({ ...changes, type: undefined }) ? await this.store.graph() : undefined;
      const fields = fieldsFor(BLANK, changes, graph);
      if (graph) checkLinks(BLANK, fields, graph);
      if (!(await this.folder.isSetUp())) await this.folder.init();
      return this.store.create(fields, prefix);
    });
    this.ctx.log.info(`Created ${task.id}`);
    return task;
  }

  async update(id: string, changes: TaskChanges): Promise<Task> {
    const { ifMatch: _ifMatch, ...edits } = changes;
    const names = Object.entries(edits).flatMap(([name, value]) => (value === undefined ? [] : [name]));
    if (names.length === 0) throw new WorkbenchError('invalid-input', 'Give at least one change.');
    checkValues(changes, await this.folder.config());
    const task = touchesLinks(changes)
      ? await this.ctx.files.withLock(STRUCTURE_LOCK, () => this.updateLinks(id, changes))
      : await this.edit(id, changes);
    this.ctx.log.info(`Updated ${task.id}: ${names.join(', ')}`);
    await this.warnIfUnsaved(task);
    const warning = changes.status && (await this.strandedBelow(task));
    if (warning) this.ctx.ui.notify('warning', warning);
    return task;
  }

  /** A warning of open work below a closed task. It reads the whole catalog, so only for one that can have any. */
  async strandedBelow({ type, path }: Task): Promise<string | undefined> {
    const { catalog } = this.ctx;
    return canHaveChildren(type) ? strandedBelow(catalog, (await catalog.at(path))[0]) : undefined;
  }

  /** For programs: honours `require_if_match`. */
  async updateAsProgram(id: string, changes: TaskChanges): Promise<Task> {
    if (!changes.ifMatch && (await this.folder.config()).requireIfMatch)
      throw new WorkbenchError(
        'conflict',
        'This project requires if-match. Read the task and pass its etag.',
      );
    return this.update(id, changes);
  }

  async claim(request: ClaimRequest = {}): Promise<Task> {
    const { ctx } = this;
    const parts = { ctx, store: this.store, config: await this.folder.config() };
    const task = await claimTask(
      parts,
      request,
      request.id === undefined ? undefined : await this.pathOf(request.id),
    );
    ctx.log.info(`Claimed ${task.id}`);
    return task;
  }

  /** Those that no run and no other worktree holds. */
  unclaimed(tasks: readonly Task[]): Task[] {
    const holderOf = holderFinder(this.ctx);
    return tasks.filter(({ id }) => !holderOf(`task:${id}`));
  }

  /** `from` is the status that the caller believes the task to have. */
  async reopen(id: string, status = 'todo', from?: string): Promise<Task> {
    const task = await this.get(id);
    if (!isClosed(task) || task.status !== (from ?? task.status))
      throw new WorkbenchError(
        'conflict',
        `${task.id} is ${task.status}, not ${from ?? 'completed or scrapped'}.`,
      );
    return this.update(task.id, { status, ifMatch: task.etag });
  }

  /** Ranks a task just above another of its status, or last. */
  async place(id: string, aboveId?: string, shown?: readonly Task[]): Promise<void> {
    const graph = await this.store.graph();
    const moved = graph.get(id);
    if (!moved) throw noSuchTask(id);
    // Tasks that a filter hides keep their files as they are.
    const peers = (shown ?? graph.tasks).filter(
      task => task.status === moved.status && task.path !== moved.path,
    );
    const present = sortTasks([...peers, moved], await this.folder.config());
    const wanted = present.filter(task => task !== moved);
    const at = wanted.findIndex(task => task.id === aboveId);
    wanted.splice(at === -1 ? wanted.length : at, 0, moved);
    if (wanted.indexOf(moved) === present.indexOf(moved)) return;
    for (const [task, order] of keysToPlace(wanted, moved)) await this.update(task.id, { order });
  }

  /** Deletes all or none. Children survive without a parent. */
  delete(ids: readonly string[], force = false): Promise<Task[]> {
    return this.ctx.files.withLock(STRUCTURE_LOCK, async () => {
      const tasks = await this.getAll(ids);
      const kept = force ? undefined : tasks.find(task => !isDisposable(task));
      if (kept) {
        const reason = `${kept.id} is ${kept.status}. Only drafts and scrapped tasks are deleted, unless forced.`;
        throw new WorkbenchError('not-deletable', reason);
      }
      await this.store.remove(tasks, await this.store.graph());
      this.ctx.log.info(`Deleted ${tasks.map(({ id }) => id).join(', ')}`);
      return tasks;
    });
  }

  isArchived(task: Task): boolean {
    return this.folder.inFolder(task.path).startsWith('archive/');
  }

  /** Without ids, every closed task. Returns the tasks that moved, as they were. */
  async archive(ids?: readonly string[]): Promise<Task[]> {
    const { folder } = await this.folder.config();
    const chosen = ids?.length ? await this.getAll(ids) : (await this.store.graph()).tasks.filter(isClosed);
    const tasks = chosen.filter(task => !this.isArchived(task));
    const taken = new Set(await this.folder.paths());
    for (const task of tasks) {
      const to = archivePathOf(task, folder);
      if (!isClosed(task))
        throw new WorkbenchError('not-closed', `${task.id} is ${task.status}. Complete or scrap it first.`);
      if (taken.has(to)) throw new WorkbenchError('duplicate-id', clashMessage(task.id, [task.path, to]));
      taken.add(to);
    }
    await this.store.archive(tasks, !ids?.length);
    this.ctx.log.info(`Archived ${tasks.length}`);
    return tasks;
  }

  /** The trees and the board show the disk, so a change that went into a buffer would look lost. */
  private async warnIfUnsaved({ id, path }: Task): Promise<void> {
    const { files, project, ui } = this.ctx;
    if (project.host === 'editor' && (await hasUnsavedEdits(files, path)))
      ui.notify(
        'warning',
        `${id} has unsaved edits, so the change was made in its editor. Save it to apply both.`,
      );
  }

  private async getAll(ids: readonly string[]): Promise<Task[]> {
    const paths = new Set(await Promise.all(ids.map(id => this.pathOf(id))));
    return Promise.all([...paths].map(path => this.store.read(path)));
  }

  private async pathOf(id: string): Promise<string> {
    const paths = id === '' ? [] : await this.folder.pathsOf(id);
    const [path] = paths;
    if (path === undefined) {
      const other = (await this.ctx.catalog.find(id)).find(
        ({ role, kind }) => role === 'task' && kind !== 'task',
      );
      if (!other) throw noSuchTask(id);
      const reason = `${id} is a ${this.ctx.catalog.labelOf(other.kind)}, not a file of the task folder. Use "vwb item show" and "vwb item status", or their tools.`;
      throw new WorkbenchError('not-found', reason);
    }
    if (paths.length > 1)
      throw new WorkbenchError('duplicate-id', clashMessage(this.folder.idOf(path), paths));
    return path;
  }

  private async edit(id: string, changes: TaskChanges, graph?: TaskGraph): Promise<Task> {
    let before = '';
    const edited = await this.store.edit(await this.pathOf(id), task => {
      before = task.status;
      if (changes.ifMatch && changes.ifMatch !== task.etag) {
        const reason = `etag mismatch: provided ${changes.ifMatch}, current is ${task.etag}. Read ${task.id} again.`;
        throw new WorkbenchError('conflict', reason);
      }
      const fields = fieldsFor(task, changes, graph);
      if (graph) checkLinks(task, fields, graph);
      return fields;
    });
    if (edited.status !== before) ClaimLedger.open(this.ctx.project)?.releaseIfSetBack(edited, before);
    return edited;
  }

  /** A blocking link may be written in either task, so removing one looks in both. */
  private async updateLinks(id: string, changes: TaskChanges): Promise<Task> {
    const graph = await this.store.graph();
    const self = graph.get(id);
    // A dangling link can be removed, but a mistyped id must not pass for done.
    const written = self ? linksOf(self).map(({ target }) => target) : [];
    const unknown = [...(changes.removeBlocking ?? []), ...(changes.removeBlockedBy ?? [])].find(
      other => !graph.get(other) && !written.includes(other),
    );
    if (self && unknown !== undefined) throw noSuchTask(unknown);
    const naming = (ids: string[] | undefined, field: 'blocking' | 'blockedBy'): Task[] =>
      (ids ?? [])
        .flatMap(other => graph.get(other) ?? [])
        .filter(other => other !== self && other[field].some(target => graph.get(target) === self));
    const own = [self?.id ?? id];
    const mirrors = [
      ...naming(changes.removeBlocking, 'blockedBy').map(other => [other, { removeBlockedBy: own }] as const),
      ...naming(changes.removeBlockedBy, 'blocking').map(other => [other, { removeBlocking: own }] as const),
    ];
    const unlinked = graph.with(
      ...mirrors.map(([other, edit]) => ({ ...other, ...fieldsFor(other, edit, graph) })),
    );
    const task = await this.edit(id, changes, unlinked);
    for (const [other, edit] of mirrors)
      await this.store.edit(other.path, now => fieldsFor(now, edit, graph));
    return task;
  }
}
