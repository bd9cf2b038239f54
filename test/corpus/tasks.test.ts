import { expect, it } from 'vitest';
import { newTaskText } from '../../plugins/tasks/format/write';
import { undated } from '../plugins/tasks/support';
import { corpora, openContext } from '../support/project';

const openBeans = () => openContext({ copyFrom: `${corpora}/beans` });

it('loads all 254 tasks of Beans, and would write each of them byte for byte', async () => {
  const { project, ctx } = await openBeans();
  const items = await ctx.catalog.list('task');
  expect(items).toHaveLength(254);
  for (const { id, path, data } of items) {
    const text = project.read(path);
    const priority = /^priority:/m.test(text) ? data.priority : '';
    expect(newTaskText(id, { ...data, priority, body: `${data.body}\n`.replace(/^\n$/, '') })).toBe(text);
  }
  const { problems } = await project.run('validate');
  expect(problems.filter(({ rule }) => /^(task|yaml)/.test(rule))).toEqual([]);
});

it('changes only the one line and updated_at in each', async () => {
  const { project, ctx } = await openBeans();
  for (const [index, { id, path, data }] of (await ctx.catalog.list('task')).entries()) {
    const before = project.read(path);
    const [field, value] =
      index % 2 ? ['title', 'Renamed'] : ['status', data.status === 'todo' ? 'draft' : 'todo'];
    await project.run('task.update', { id, [field]: value });
    const after = project.read(path);
    expect(undated(after)).toBe(
      undated(before).replace(new RegExp(`^${field}: .*`, 'm'), `${field}: ${value}`),
    );
    expect(after).not.toContain(`updated_at: ${data.updatedAt}`);
  }
});
