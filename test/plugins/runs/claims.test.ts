import { renameSync } from 'node:fs';
import { expect, it } from 'vitest';
import { openRuns } from './support';

const THREADS_GATE = {
  '.vector/checks.yaml': 'gates:\n  - { kind: task, status: completed, require: [threads-resolved] }\n',
};
const COMPLETE = ['task', 'update', 'a1', '-s', 'completed'];

it("holds another worktree's claim whatever happens to its branch or path, until git forgets it", async () => {
  const { git, root, attempt, ready, refusal } = await openRuns();
  const [second, moved] = [`${root}/../second`, `${root}/../moved`];
  git('worktree', 'add', '-q', second);
  await attempt(['task', 'claim'], { cwd: second });
  expect(await ready()).toEqual([]);
  expect((await refusal('run', 'start', 'shop-a1', '--agent', 'robo')).message).toMatch(
    /claimed in the worktree .*second/,
  );
  git('worktree', 'move', second, moved);
  expect((await refusal('task', 'claim', 'a1')).message).toMatch(/claimed in the worktree .*moved/);
  git('-C', moved, 'commit', '-qam', 'Claim');
  git('-C', moved, 'switch', '-qc', 'elsewhere', 'main');
  expect(await ready()).toEqual([]);
  renameSync(moved, second);
  expect(await ready()).toEqual([]);
  git('worktree', 'prune');
  expect(await ready()).toEqual(['shop-a1']);
});

it('ends a claim when its task is set back, also on a branch made since', async () => {
  const { git, root, attempt, ready } = await openRuns();
  const cwd = `${root}/../second`;
  git('worktree', 'add', '-q', cwd);
  await attempt(['task', 'claim'], { cwd });
  git('-C', cwd, 'switch', '-qc', 'work');
  await attempt(['task', 'update', 'a1', '-s', 'todo'], { cwd });
  expect(await ready()).toEqual(['shop-a1']);
});

it("refuses a task while its run's review has an open thread, in every worktree", async () => {
  const { work, ok, attempt, refusal } = await openRuns(THREADS_GATE);
  const { id, worktree } = await work('echo new > new.txt', 'shop-a1');
  await ok('review', 'comment', id, 'new.txt:1', '/bug Wrong');
  expect((await refusal(...COMPLETE)).code).toBe('gate-refused');
  expect((await attempt(COMPLETE, { cwd: worktree })).json.error.code).toBe('gate-refused');
  await ok('run', 'discard', id);
  await ok(...COMPLETE);
});

it('refuses a task with an open thread on a line that its agent wrote in place, but not on an older line', async () => {
  const { work, ok, refusal, git } = await openRuns(THREADS_GATE);
  git('commit', '-q', '--amend', '--no-edit', '--date=2020-01-01T00:00:00');
  git('switch', '-qc', 'work');
  await work('echo eight >> tax.txt', 'shop-a1', '--here');
  const { id } = await ok('review', 'create', 'work', 'main');
  await ok('review', 'comment', id, 'tax.txt:1', '/bug Old');
  await ok('review', 'comment', id, 'tax.txt:8', '/bug New');
  expect((await refusal(...COMPLETE)).message).toContain('a review thread is unresolved ("New"');
  await ok('review', 'resolve', id, '2');
  await ok(...COMPLETE);
});

it('refuses a task with an open thread in a review that another worktree holds', async () => {
  const { git, root, ok, attempt } = await openRuns(THREADS_GATE);
  const cwd = `${root}/../second`;
  git('worktree', 'add', '-q', '-b', 'fix/shop-a1', cwd);
  const { id } = await ok('review', 'create', 'fix/shop-a1', 'main');
  await ok('review', 'comment', id, 'tax.txt:1', '/bug Wrong');
  expect((await attempt(COMPLETE, { cwd })).json.error.code).toBe('gate-refused');
  await ok('review', 'resolve', id, '1');
  expect((await attempt(COMPLETE, { cwd })).code).toBe(0);
});
