import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CHECKED, epicFiles, outcomes, pathOf } from '../plugins/runs/work-support';
import { openRig } from './support/rig';

it('works through an epic with a failing check and a conflict, and leaves the branch alone until the merge', async () => {
  const { '.vector/agents.yaml': _standIn, ...epic } = epicFiles({
    left: {},
    right: {},
    tax: {},
    total: { after: ['left', 'right'] },
    receipt: { after: ['tax'] },
  }).files;
  const { model, git, read, vwb } = await openRig(['codex'], {
    files: { ...epic, ...CHECKED, 'cart.txt': 'empty\n' },
  });
  const start = git('rev-parse', 'HEAD');
  const heads = new Set<string>();
  model.script = ({ prompt, messages }) => {
    heads.add(git('rev-parse', 'HEAD') + git('status', '--porcelain'));
    const [, task] = /Work on the task shop-(\w+)/.exec(messages.map(({ text }) => text).join('\n'));
    const [, worktree] = new RegExp(`^worktree (.*)\n.*\nbranch .*/shop-${task}-`, 'm').exec(
      git('worktree', 'list', '--porcelain'),
    );
    const write = (name, content) => [{ write: { path: join(worktree, name), content } }, { say: 'Done.' }];
    if (prompt.includes('remove the markers')) return write('cart.txt', 'left\nright\n');
    if (task === 'left' || task === 'right') return write('cart.txt', `${task}\n`);
    if (task === 'tax') return write('tax.txt', prompt.includes('tax.txt:broken') ? 'rounded\n' : 'broken\n');
    return write(`${task}.txt`, read(task === 'total' ? 'cart.txt' : 'tax.txt', worktree));
  };

  const { code, json: work, stderr } = await vwb(['--json', 'work', 'shop-epic']);
  expect(code, stderr).toBe(0);
  const { left, right, ...rest } = outcomes(work);
  expect([[left, right].sort(), rest]).toEqual([
    ['merged 1', 'merged 2'],
    { tax: 'merged 2', total: 'merged 1', receipt: 'merged 1' },
  ]);
  expect([...heads, git('rev-parse', 'HEAD') + git('status', '--porcelain')]).toEqual([start, start]);

  expect((await vwb(['run', 'merge', work.run])).code).toBe(0);
  expect([read('total.txt'), read('receipt.txt')]).toEqual(['left\nright\n', 'rounded\n']);
  expect(read(pathOf('epic'))).toContain('status: completed');
  expect(git('rev-list', '--count', '--no-merges', `${start}..HEAD`)).toBe('5');
});
