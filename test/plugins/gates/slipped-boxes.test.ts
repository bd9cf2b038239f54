import { expect, it } from 'vitest';
import { outline } from '../../../src/core/markdown/outline';
import { openLoop, rfc, task, taskPath } from '../../support/loop';
import { connectMcp } from '../../support/programs';

const GATES = {
  '.vector/checks.yaml': `gates:
  - { kind: task, status: completed, require: [checklist] }
  - { kind: rfc, status: accepted, require: [checklist] }
`,
};
const openLines = text => outline(text).checklist.flatMap(({ done, line }) => (done ? [] : [line]));

it.each([
  ['```sh\nls\n\n- [ ] a\n- [x] b\n', [4]],
  ['```sh\r\nls\r\n1. [~] a\r\n> * [/] b\r\n- [] c', [3, 4, 5]],
  ['~~~\nls\n```\n- [ ] a\n\n\n', [4]],
  ['- a\n  ```\n  - [ ] b\n- [ ] c\n', [3, 4]],
  ['```sh\nls\n\n- [ ] a\n\n```yaml\n- [ ] code\n```\n- [ ] b\n', [4, 9]],
  ['-[ ] a\n-[~] b\n*[ ] c\n', [1, 2, 3]],
  ['Steps:\n    - [ ] a\n2. [-] b\n', [2, 3]],
])('counts the open boxes in %j', (text, lines) => expect(openLines(text)).toEqual(lines));

it.each([
  '```\n- [ ] a\n```',
  '> ```\n> - [ ] a\n>\n> ```\n',
  '````md\n- [ ] a\n```sh\nls\n```\n````\n',
  '```\n- [P] label\n- [-](a.md)\n- [ ]: a.md\n',
  '*[…]* and so on\n',
  '| Form |\n|---|\n| - [ ] |\n',
])('finds no box in %j', text => expect(outline(text).checklist).toEqual([]));

it('holds back a task and a document for a box below a fence that is never closed', async () => {
  const body = '```sh\nls\n\n- [~] Test it\n\n```sh\npwd\n```';
  const { project, run } = await openLoop({
    ...GATES,
    ...task('a', body),
    ...task('closed', body, { status: 'completed' }),
    ...rfc(1, body, { status: 'draft' }),
  });
  for (const id of ['shop-a', 'rfc-1'])
    await expect(run('item.status', { id, status: id === 'rfc-1' ? 'accepted' : 'done' })).rejects.toThrow(
      '1 of 1 unticked',
    );
  const { problems } = await run('validate');
  expect(problems.filter(({ rule }) => rule === 'gate')).toMatchObject([
    { path: taskPath('closed'), severity: 'warning' },
  ]);
  await (await connectMcp(project)).call('beans_complete_tasks', { beanId: 'shop-a' });
  expect(await run('item.status', { id: 'shop-a', status: 'done' })).toMatchObject({ status: 'completed' });
});
