import { posix } from 'node:path';
import type { Catalog, FileEdit, Files } from '../../../src/api';
import type { Task } from '../contract';
import { checkPrefix, drawId, slugOf } from '../format/names';
import { timestamp } from '../format/scalars';
import { editTaskText, newTaskText, type TaskFields } from '../format/write';
import { fieldsFor } from '../model/changes';
import { linksOf } from '../model/checks';
import type { TaskGraph } from '../model/graph';
import type { TaskFolder } from './folder';
import type { TaskStore } from './store';

export function archivePathOf(task: Task, folder: string): string {
  return posix.join(folder, 'archive', posix.basename(task.path));
}

export class FileStore implements TaskStore {
  constructor(
    private readonly files: Files,
    private readonly catalog: Catalog,
    private readonly folder: TaskFolder,
  ) {}

  graph(): Promise<TaskGraph> {
    return this.folder.graph();
  }

  async read(path: string): Promise<Task> {
    return this.folder.parse(path, await this.files.read(path, { unsaved: true }));
  }

  async create(fields: TaskFields, prefix: string | undefined): Promise<Task> {
    const config = await this.folder.config();
    checkPrefix(prefix ?? config.prefix);
    const taken = new Set((await this.folder.paths()).map(path => this.folder.idOf(path)));
    const id = drawId(prefix ?? config.prefix, config.idLength, taken);
    const path = posix.join(config.folder, `${id}--${slugOf(fields.title ?? '')}.md`);
    const now = timestamp();
    const text = newTaskText(id, { ...fields, createdAt: now, updatedAt: now });
    await this.files.create(path, text);
    return this.folder.parse(path, text);
  }

  async edit(path: string, change: (task: Task) => TaskFields | Promise<TaskFields>): Promise<Task> {
    const text = await this.files.update(path, async current => {
      const fields = await change(this.folder.parse(path, current));
      // A new rank is no work on the task, so it stays as old as it was.
      const isRankOnly = Object.entries(fields).every(
        ([key, value]) => key === 'order' || value === undefined,
      );
      return editTaskText(
        current,
        isRankOnly && fields.order ? fields : { ...fields, updatedAt: timestamp() },
      );
    });
    return this.folder.parse(path, text);
  }

  async remove(tasks: readonly Task[], graph: TaskGraph): Promise<void> {
    const ids = tasks.map(({ id }) => id);
    const isGone = (id: string): boolean => ids.includes(graph.get(id)?.id ?? '');
    const unlink = (path: string, text: string): string => {
      const task = this.folder.parse(path, text);
      const changes = {
        parent: isGone(task.parent) ? '' : undefined,
        removeBlocking: ids,
        removeBlockedBy: ids,
      };
      return editTaskText(text, fieldsFor(task, changes, graph));
    };
    const linking = graph.tasks.filter(
      task => !isGone(task.id) && linksOf(task).some(({ target }) => isGone(target)),
    );
    await this.files.edit([
      ...linking.map(({ path }): FileEdit => ({ path, change: text => text && unlink(path, text) })),
      ...tasks.map(({ path }): FileEdit => ({ path, change: () => undefined })),
    ]);
  }

  async archive(tasks: readonly Task[]): Promise<void> {
    const { folder } = await this.folder.config();
    const moves = tasks.map(task => ({ path: task.path, moveTo: archivePathOf(task, folder) }));
    await this.files.edit(await this.catalog.followMoves(moves));
  }
}
