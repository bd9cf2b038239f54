import { expect, it } from 'vitest';
import { openLoop, rfc, task } from '../../support/loop';

const open = (gate, path = '.vector/checks.yaml') =>
  openLoop({
    [path]: `gates:\n  - { ${gate}, require: [checklist] }\n`,
    ...task('a', '- [x] One', { type: 'bug' }),
    ...rfc(1, '', { status: 'draft' }),
  });

it.each([
  'kind: tsak, status: completed',
  'kind: task, status: complted',
  'kind: tasks, status: complted',
  'kind: task, type: bugs, status: dnoe',
])('holds back the items that "%s" was meant for, and no others', async gate => {
  const { run } = await open(gate);
  const detail = expect.stringMatching(/checks\.yaml:2.*Did you mean/);
  expect(await run('gate.show', { id: 'shop-a' })).toMatchObject([
    { status: 'completed', needs: [{ met: false, detail }, { name: 'checklist' }] },
  ]);
  await expect(run('item.status', { id: 'shop-a', status: 'done' })).rejects.toMatchObject({
    code: 'gate-refused',
    message: detail,
  });
  expect(await run('item.status', { id: 'shop-a', status: 'active' })).toMatchObject({ phase: 'active' });
  expect(await run('item.status', { id: 'rfc-1', status: 'accepted' })).toMatchObject({ phase: 'done' });
});

it.each([
  ['kind: ticket, status: finito', '.vector/checks.yaml', 'guards nothing'],
  ['kind: task, status: completed', '.vector/checks.yml', 'Rename it'],
  ['kind: task, status: completed', '.vector/gates.yaml', 'Rename it'],
])('does not say that no gate applies, with "%s" in %s', async (gate, path, reason) => {
  const { run } = await open(gate, path);
  await expect(run('gate.show', { id: 'shop-a' })).rejects.toMatchObject({
    code: 'checks-config',
    message: expect.stringContaining(reason),
  });
});

it('takes a valid gate for no typing error, however like another it is', async () => {
  const { project, run } = await open('kind: task, type: bug, status: completed');
  await project.write(task('b', '- [ ] One', { type: 'bugs' }));
  expect(await run('gate.show', { id: 'shop-b' })).toEqual([]);
});

it('does not call a gate idle that guards by the phase of its status', async () => {
  const { run } = await open('kind: task, status: closed');
  expect((await run('validate')).problems.filter(({ rule }) => rule === 'gate-config')).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('guards every finished status') },
  ]);
});

it('says how to write the day of "since"', async () => {
  const { run } = await open('kind: task, status: completed, since: 1.2.2027');
  expect((await run('validate')).problems.filter(({ path }) => path === '.vector/checks.yaml')).toMatchObject(
    [{ line: 2, message: '"gates.0.since" must be a day, written as YYYY-MM-DD.' }],
  );
});
