import { readdirSync } from 'node:fs';
import { Tasks } from '../../../plugins/tasks/contract';
import { openContext } from '../../support/project';

export const CONFIG = { '.beans.yml': 'beans:\n    prefix: shop-\n    default_type: task\n' };

export const pathOf = name => `.beans/shop-${name}--x.md`;

/** The text of a task. `fields` are YAML as written, and replace the usual ones. */
export function taskText(name, fields = {}, body = '') {
  const all = {
    title: `Task ${name}`,
    status: 'todo',
    type: 'task',
    created_at: '2026-03-01T09:30:00Z',
    updated_at: '2026-03-02T10:00:00Z',
    ...fields,
  };
  const lines = Object.entries(all).map(([key, value]) => `${key}: ${value}\n`);
  return `---\n# shop-${name}\n${lines.join('')}---\n\n${body}`;
}

/** Files for tasks with the ids `shop-<name>`. */
export function taskFiles(tasks: Record<string, Record<string, string>>) {
  const files = Object.entries(tasks).map(([name, { body, ...fields }]) => [
    pathOf(name),
    taskText(name, fields, body),
  ]);
  return { ...CONFIG, ...Object.fromEntries(files) };
}

export async function openTasks(tasks = {}, { files = {}, ...options } = {}) {
  const { project, ctx } = await openContext({
    requires: ['tasks'],
    files: { ...taskFiles(tasks), ...files },
    ...options,
  });
  const list = async (filter = {}) =>
    (await project.run('task.list', filter)).map(({ id }) => id.replace('shop-', ''));
  return { project, ctx, list, tracker: ctx.use(Tasks), names: () => readdirSync(`${project.root}/.beans`) };
}

export const undated = text => text.replace(/^updated_at: [\w:-]+/m, 'updated_at:');
