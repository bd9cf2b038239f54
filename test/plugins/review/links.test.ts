import { expect, it } from 'vitest';
import { REVIEW, openLoop, review, rfc, rfcPath, task, taskPath } from '../../support/loop';

const workflow = (description, promptId) => ({
  'ship.mimir-workflow': JSON.stringify({ name: 'Ship', description, tasks: [{ id: 'a', promptId }] }),
});

it('follows moves in comments and workflows, and leaves the record of what was reviewed', async () => {
  const files = (one, done) => ({
    ...review('work', {
      filePath: rfcPath(1),
      anchorText: `[[${rfcPath(1)}]]`,
      body: `"See"\n[[${one}#topic-1|it]], [a](/${done}), [b](${one}).\n\n\`\`\`suggestion\n[[${rfcPath(1)}]]\n\`\`\``,
    }),
    ...workflow(`By [[${one}]]`, 'rfc-1'),
  });
  const { project, run } = await openLoop({
    ...rfc(1, ''),
    ...task('a', '', { status: 'completed' }),
    ...files(rfcPath(1), taskPath('a')),
  });
  await run('doc.status', { id: 'rfc-1', status: 'draft' });
  await run('doc.rename', { id: 'rfc-1', slug: 'new' });
  await run('task.archive');
  const moved = files('doc/rfc/draft/rfc-001-new.md', taskPath('a').replace('/', '/archive/'));
  for (const [path, text] of Object.entries(moved)) expect(project.read(path)).toBe(text);
});

it("warns of a dead link in a workflow's description", async () => {
  const { run } = await openLoop({ ...rfc(1, ''), ...workflow('[[rfc-1]] and [[rfc-9]]', 'rfc-1') });
  expect((await run('validate')).problems.filter(({ rule }) => rule === 'broken-link')).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('"rfc-9"') },
  ]);
});

it('changes no review in a newer format', async () => {
  const text = review('work', { body: `[[${rfcPath(1)}]]` })[REVIEW].replace('"version":2', '"version":3');
  const { project, run } = await openLoop({ ...rfc(1, ''), [REVIEW]: text });
  await run('doc.status', { id: 'rfc-1', status: 'draft' });
  expect(project.read(REVIEW)).toBe(text);
});

it('warns of a dead Markdown link or image in an open thread', async () => {
  const body = '[a](gone.md) ![](/gone.png) [b](src/pay.ts) [c](../../../src/pay.ts) `[d](code.md)`';
  const { run } = await openLoop(review('work', { body }, { body: '[e](old.md)', state: 'resolved' }));
  expect((await run('validate')).problems.filter(({ path }) => path === REVIEW)).toMatchObject([
    {
      severity: 'warning',
      message: expect.stringMatching(/^The image "\/gone.png" does not exist. It is in the thread \S+\.$/),
    },
    { severity: 'warning', message: expect.stringContaining('The link to "/gone.md" is broken.') },
  ]);
});

it.each([
  [`[it](/${taskPath('a')}) [[shop-b]]`, 'warning'],
  [`[[/${taskPath('a')}]]`, 'error'],
])('counts %s for a gate, and a breach of it as %s', async (body, severity) => {
  const { run } = await openLoop({
    '.vector/checks.yaml': 'gates: [{ kind: task, status: completed, require: [threads-resolved] }]\n',
    ...task('a', '', { status: 'completed' }),
    ...task('b'),
    ...review('work', { body }),
  });
  expect((await run('validate')).problems.filter(({ rule }) => rule === 'gate')).toMatchObject([
    { severity, message: expect.stringContaining('thread is unresolved') },
  ]);
});
