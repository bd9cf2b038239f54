import { posix } from 'node:path';
import { WorkbenchError, isRecord, type Files } from '../../../src/api';
import type { Task } from '../contract';
import { etagOf } from '../format/etag';
import { editTaskText, newTaskText, type TaskFields } from '../format/write';
import { TaskGraph } from '../model/graph';
import type { BeansCli } from './beans-cli';
import type { TaskFolder } from './folder';
import type { TaskStore } from './store';

const SET_ORDER =
  'mutation ($id: ID!, $input: UpdateBeanInput!) { updateBean(id: $id, input: $input) { id } }';
const LIST_FLAGS = { tags: 'tag', blocking: 'blocking', blockedBy: 'blocked-by' } as const;

/** Values follow `=`, so that one starting with a dash is no flag. A body goes through stdin, where it stays literal. */
function flagsFor(fields: TaskFields, before?: Task): string[] {
  const flags = (['status', 'type', 'priority'] as const).flatMap(field =>
    fields[field] === undefined ? [] : [`--${field}=${fields[field]}`],
  );
  if (fields.parent !== undefined)
    flags.push(fields.parent ? `--parent=${fields.parent}` : '--remove-parent');
  if (fields.body !== undefined) flags.push('--body=-');
  for (const field of ['tags', 'blocking', 'blockedBy'] as const) {
    const old = before?.[field] ?? [];
    const wanted = fields[field] ?? old;
    flags.push(
      ...wanted.filter(value => !old.includes(value)).map(value => `--${LIST_FLAGS[field]}=${value}`),
      ...old.filter(value => !wanted.includes(value)).map(value => `--remove-${LIST_FLAGS[field]}=${value}`),
    );
  }
  return flags;
}

/** Reads and writes through the Beans program. */
export class CliStore implements TaskStore {
  constructor(
    private readonly cli: BeansCli,
    private readonly files: Files,
    private readonly folder: TaskFolder,
  ) {}

  async graph(): Promise<TaskGraph> {
    const { folder, prefix } = await this.folder.config();
    const listed = [(await this.cli.run(['list', '--full'])) ?? []].flat();
    return new TaskGraph(await Promise.all(listed.map(json => this.taskFrom(json, folder))), prefix);
  }

  async read(path: string): Promise<Task> {
    const json = await this.cli.run(['show', '--', this.folder.idOf(path)]);
    return this.taskFrom(json, (await this.folder.config()).folder);
  }

  async create(fields: TaskFields, prefix: string | undefined): Promise<Task> {
    const flags = [...flagsFor(fields), ...(prefix === undefined ? [] : [`--prefix=${prefix}`])];
    const { folder } = await this.folder.config();
    // Only Beans knows the id that it will draw, so the guards see a placeholder that is then moved or removed.
    const [path, text] = [`${folder}/new--task.md`, newTaskText('new', fields)];
    await this.files.vet({ path, before: undefined, after: text });
    let task: Task | undefined;
    try {
      const reply = await this.cli.run(['create', ...flags, '--', fields.title ?? ''], fields.body);
      return (task = await this.taskFrom(isRecord(reply) && reply.bean, folder));
    } finally {
      await this.files.vet({ path, movedTo: task?.path, before: text, after: task && text });
    }
  }

  /** Beans takes no lock, so ours keeps at least our own writers apart. */
  edit(path: string, change: (task: Task) => TaskFields | Promise<TaskFields>): Promise<Task> {
    return this.files.withLock(`task ${path}`, async () => {
      let task = await this.read(path);
      const fields = await change(task);
      const flags = [...flagsFor(fields, task), ...(fields.title ? [`--title=${fields.title}`] : [])];
      if (flags.length > 0) {
        const before = await this.files.read(path);
        await this.files.vet({ path, before, after: editTaskText(before, fields) });
        await this.cli.run(['update', ...flags, `--if-match=${task.etag}`, '--', task.id], fields.body);
        task = await this.read(path);
      }
      if (fields.order === undefined) return task;
      const variables = { id: task.id, input: { order: fields.order, ifMatch: task.etag } };
      await this.cli.run(['graphql', `--variables=${JSON.stringify(variables)}`, SET_ORDER]);
      return this.read(path);
    });
  }

  async remove(tasks: readonly Task[]): Promise<void> {
    for (const { path } of tasks)
      await this.files.vet({ path, before: await this.files.read(path), after: undefined });
    await this.cli.run(['delete', '--force', '--', ...tasks.map(({ id }) => id)]);
  }

  async archive(_tasks: readonly Task[], isEveryClosed: boolean): Promise<void> {
    if (!isEveryClosed)
      throw new WorkbenchError('unsupported', 'The Beans program archives only all closed tasks at once.');
    await this.cli.run(['archive']);
  }

  private async taskFrom(json: unknown, folder: string): Promise<Task> {
    if (!isRecord(json) || typeof json.id !== 'string' || typeof json.path !== 'string')
      throw new WorkbenchError('cli-parse', 'Beans answered with JSON that is not a task.');
    const text = (key: string): string => String(json[key] ?? '');
    const list = (key: string): string[] => [json[key] ?? []].flat().map(String);
    const path = posix.join(folder, json.path.replaceAll('\\', '/'));
    return {
      id: json.id,
      path,
      slug: text('slug'),
      title: text('title'),
      status: text('status'),
      type: text('type') || 'task',
      priority: text('priority') || 'normal',
      tags: list('tags'),
      createdAt: text('created_at'),
      updatedAt: text('updated_at'),
      order: text('order'),
      parent: text('parent'),
      blocking: list('blocking'),
      blockedBy: list('blocked_by'),
      body: text('body'),
      // The etag that Beans reports fails its own if-match for any file that it would write differently.
      etag: etagOf(await this.files.read(path)),
    };
  }
}
