import { expect, it } from 'vitest';
import { connectMcp, vwb } from '../../support/programs';
import { openProject } from '../../support/project';

const decision = (title, body) => `---\ntitle: ${title}\n---\n\n${body}\n`;
const files = {
  '.vector/document-types.yaml':
    'document-types:\n  adr: { layout: status, code-width: 1, statuses: [accepted, rejected] }\n',
  'doc/adr/accepted/adr-1-cents.md': decision(
    'Money is in cents',
    `## History\n\n${'Long ago. '.repeat(200)}\n\n## Refunds\n\nA refund is rounded down.`,
  ),
  'doc/adr/accepted/adr-2-locks.md': decision('Locks', 'Writers queue.'),
  'doc/adr/accepted/adr-3-gateway.md': decision('The refund gateway', 'It is slow.'),
  'doc/adr/rejected/adr-4-floats.md': decision('Round refunds as floats', 'No.'),
  '.vector/memory/half.md': 'Rounding a refund twice loses a cent, in tax.ts.\n',
  '.vector/memory/other.md': 'Keep syntax.ts and legacy/tax.ts small.\n',
  '.beans.yml': 'beans: { prefix: shop- }\n',
  '.beans/shop-a--round.md': '---\ntitle: Round refunds\nstatus: todo\ntype: task\n---\n\nSee [[adr-3]].\n',
  'src/tax.ts': '',
};
const reasons = ({ items }) => Object.fromEntries(items.map(({ id, why }) => [id, why]));

it('adds decisions and lessons in force that nobody linked, and says so', async () => {
  const project = await openProject({ files });
  const related = 'not linked, but related: shares words with its title';
  expect(reasons(await project.run('context.get', { target: 'shop-a' }))).toEqual({
    'shop-a': 'the item itself',
    'adr-3-gateway': 'it rests on this',
    'adr-1-cents': related,
    half: related,
  });
  expect(reasons(await project.run('context.get', { target: 'src/tax.ts' }))).toEqual({
    half: 'mentions this file',
  });
});

it('takes a question, and keeps the section that answers it when room is short', async () => {
  const project = await openProject({ files });
  const { json } = await vwb(project, [
    'context',
    'Is money rounded down in cents?',
    '--budget',
    '120',
    '--json',
  ]);
  expect(json.items[0]).toMatchObject({ id: 'adr-1-cents', why: 'matches the question', truncated: true });
  expect(json.text).toContain('A refund is rounded down.');
  expect(
    (await project.run('context.get', { target: `${'Where are unicorns? '.repeat(30)}#1` })).items.length,
  ).toBeLessThan(2);
  for (const target of ['adr-9', 'src/no such.ts'])
    await expect(project.run('context.get', { target })).rejects.toMatchObject({ code: 'not-found' });
});

it('names the likely duplicate of a new task, and still creates it', async () => {
  const project = await openProject({ files });
  const similar = [{ id: 'shop-a', title: 'Round refunds', status: 'todo' }];
  expect(await project.run('task.create', { title: 'Refund emails' })).not.toHaveProperty('similar');
  const { text } = await (
    await connectMcp(project)
  ).call('beans_create', { title: 'Rounding of a refund', type: 'task' });
  expect(JSON.parse(text)).toMatchObject({ bean: { title: 'Rounding of a refund' }, similar });
  expect((await vwb(project, ['task', 'create', 'Round the refunds'])).stdout).toMatch(
    /may be a duplicate of .*shop-a "Round refunds"/,
  );
});
