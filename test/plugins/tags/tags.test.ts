import { expect, it } from 'vitest';
import { Tags } from '../../../plugins/tags/contract';
import { memos } from '../../support/memos';
import { openContext } from '../../support/project';

it('takes known tags out of prose, and leaves paths, code and spacing alone', async () => {
  const { ctx } = await openContext({
    requires: ['tags'],
    files: { '.vector/workbench.yaml': 'plugins:\n  tags: { extra: [security] }' },
  });
  const { known, extract } = { known: ctx.use(Tags).known(), extract: text => ctx.use(Tags).extract(text) };
  expect(known).toEqual(['idea', 'question', 'bug', 'change', 'todo', 'nit', 'praise', 'security']);
  expect(await extract('/bug see src/bug.ts\n\n    if (a)  {\n        /todo\n')).toEqual({
    tags: ['bug'],
    body: 'see src/bug.ts\n\n    if (a)  {\n        /todo',
  });
  expect(
    await extract('a  b /security /nit/x /Bug /usr ` /todo ` /bug.ts\n```\n/idea\n```\n/praise'),
  ).toEqual({
    tags: ['security', 'praise'],
    body: 'a  b /nit/x /Bug /usr ` /todo ` /bug.ts\n```\n/idea\n```',
  });
});

it('counts and filters tags across kinds', async () => {
  const task = '---\ntitle: T\nstatus: todo\ntags:\n    - db\n---\n';
  const { project } = await openContext({
    files: { ...memos(['A', '', 'tags: [db, api]\n']), '.beans/x-1--t.md': task },
  });
  expect(await project.run('tag.list')).toEqual([
    { tag: 'api', count: 1 },
    { tag: 'db', count: 2 },
  ]);
  expect((await project.run('tag.list', { tags: ['db'] })).map(({ kind }) => kind)).toEqual([
    'document',
    'task',
  ]);
  expect(await project.run('tag.list', { tags: ['db', 'api'] })).toHaveLength(1);
});
