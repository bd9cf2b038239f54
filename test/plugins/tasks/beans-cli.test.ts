import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { etagOf } from '../../../plugins/tasks/format/etag';
import { openTasks, pathOf } from './support';

const standIn = fileURLToPath(new URL('stand-in-beans.cjs', import.meta.url));

async function openWithBeans(settings = {}, { tasks = {}, approve = true, ...options } = {}) {
  const toggles = JSON.stringify({
    plugins: { tasks: { store: 'beans-cli', cliPath: standIn, ...settings } },
  });
  const opened = await openTasks(tasks, {
    files: { '.vector/workbench.yaml': toggles, '.beans/calls.jsonl': '' },
    ...options,
  });
  if (approve) await opened.project.run('task.approve-cli');
  const calls = () =>
    opened.project
      .read('.beans/calls.jsonl')
      .split('\n')
      .slice(0, -1)
      .map(line => JSON.parse(line));
  return { ...opened, calls };
}

it('reads and writes through the program, with text as text', async () => {
  const { project, tracker, list, calls } = await openWithBeans();
  expect(await list()).toEqual([]);
  const fields = { title: '--help $(touch x)', body: 'a\\nb' };
  expect(await tracker.create({ ...fields, tags: ['-a'] })).toMatchObject({
    ...fields,
    id: 'shop-0',
    tags: ['-a'],
  });
  await project.write({});
  const etag = etagOf(project.read(pathOf('0')));
  const changes = { addTags: ['b'], removeTags: ['-a'], order: 'V', ifMatch: etag };
  expect(await tracker.update('0', changes)).toMatchObject({ tags: ['b'], order: 'V' });
  expect(calls().find(([command]) => command === 'update')).toContain(`--if-match=${etag}`);
  expect(await tracker.claim()).toMatchObject({ status: 'in-progress' });
  await project.run('task.delete', { ids: ['0'], force: true });
  expect(await list()).toEqual([]);
});

it.each([
  ['hang', 'cli-timeout', { cliTimeout: 0.3 }],
  ['garble', 'cli-parse', {}],
  ['crash', 'cli-failed', {}],
  ['', 'cli-not-found', { cliPath: './no-such-program' }],
])('reports "%s" as %s, and does not fall back to the files', async (mode, code, settings) => {
  const { project, list } = await openWithBeans(settings, { tasks: { a: {} } });
  await project.write({ '.beans/mode': mode });
  await expect(list()).rejects.toMatchObject({ code });
});

it("passes on the program's own refusal", async () => {
  const { tracker } = await openWithBeans({}, { tasks: { a: {} } });
  await expect(tracker.get('a')).rejects.toMatchObject({
    code: 'not-found',
    message: 'Beans refused: no such bean',
  });
});

it('runs nothing unapproved, in Restricted Mode, or to render or validate', async () => {
  await expect((await openWithBeans({}, { approve: false })).list()).rejects.toMatchObject({
    code: 'unapproved',
  });
  await expect((await openWithBeans({}, { trusted: false })).list()).rejects.toMatchObject({
    code: 'untrusted',
  });
  const { project, calls } = await openWithBeans({}, { tasks: { a: {} } });
  expect((await project.render(pathOf('a'))).html).toContain('Ready');
  await project.run('validate');
  expect(calls()).toEqual([]);
});
