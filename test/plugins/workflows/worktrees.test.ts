import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, it } from 'vitest';
import { repositoryIn } from '../../support/git';
import { PATH, openWorkflow, statusesOf, task } from './support';

const LINES = '1\n2\n3\n4\n5\n6\n';

async function inRepository(tasks, plan) {
  const opened = await openWorkflow({ worktrees: true, tasks }, { plan });
  const { git, commit } = repositoryIn(opened.project.root);
  commit({ 'list.txt': LINES, 'old.txt': 'old' });
  const worktrees = () => git('worktree', 'list').split('\n').length - 1;
  const finishInTurn = async (...ids) => {
    const { id, ended } = await opened.workflows.start(PATH);
    await expect.poll(() => ids.every(who => opened.starts(who).length > 0)).toBe(true);
    for (const who of ids) {
      opened.release(who);
      await expect.poll(async () => statusesOf(await opened.workflows.state(id))[who]).not.toBe('running');
    }
    return ended;
  };
  return { ...opened, git, worktrees, finishInTurn };
}

it("merges parallel edits for dependents, and leaves the user's branch and index alone", async () => {
  const tasks = [task('a'), task('b'), task('c', ['a', 'b']), task('plain', ['c'], { worktree: false })];
  const plan = {
    a: { until: 'a', write: { 'list.txt': LINES.replace('1', 'one'), 'old.txt': null }, read: 'draft.txt' },
    b: { until: 'b', write: { 'list.txt': LINES.replace('6', 'six'), 'né w.txt': 'new' } },
    c: { read: 'list.txt' },
    plain: { read: 'né w.txt' },
  };
  const { project, git, worktrees, starts, outputOf, finishInTurn } = await inRepository(tasks, plan);
  await project.write({ 'draft.txt': 'uncommitted', 'staged.txt': 'staged' });
  git('add', 'staged.txt');
  const refs = git('for-each-ref');
  const run = await finishInTurn('a', 'b');
  expect(run.tasks.flatMap(({ error, worktree }) => error ?? worktree ?? [])).toEqual([]);
  expect(await Promise.all(['a', 'c', 'plain'].map(id => outputOf(run, id)))).toEqual([
    'uncommitted',
    'one\n2\n3\n4\n5\nsix\n',
    'new',
  ]);
  expect(new Set(starts().map(({ cwd }) => cwd)).size).toBe(4);
  expect(existsSync(`${project.root}/old.txt`)).toBe(false);
  expect([worktrees(), git('for-each-ref'), git('diff', '--cached', '--name-only')]).toEqual([
    0,
    refs,
    'staged.txt',
  ]);
});

it('fails a conflict by name and keeps that work, but no empty worktree', async () => {
  const tasks = [task('a'), task('b'), task('c', ['b']), task('idle', [], { maxRetries: 1 })];
  const plan = {
    a: { until: 'a', write: { 'list.txt': 'from a\n' } },
    b: { until: 'b', write: { 'list.txt': 'from b\n', 'extra.txt': 'b' } },
    idle: [{ exit: 1 }, {}],
  };
  const { project, git, worktrees, finishInTurn, resume } = await inRepository(tasks, plan);
  const run = await finishInTurn('a', 'b');
  expect(statusesOf(run)).toEqual({ a: 'completed', b: 'failed', c: 'skipped', idle: 'failed' });
  const [, branch] = /^Merge conflict in list.txt. Its work is kept on the branch (\S+),/.exec(
    run.tasks[1].error,
  );
  expect([project.read('list.txt'), existsSync(`${project.root}/extra.txt`)]).toEqual(['from a\n', false]);
  expect([worktrees(), existsSync(`${run.tasks[1].worktree}/extra.txt`)]).toEqual([1, true]);
  expect((await resume(run.id)).status).toBe('completed');
  expect([project.read('list.txt'), git('show', `${branch}:list.txt`)]).toEqual(['from b\n', 'from b']);
});

it('needs a repository, of which the project may be a folder', async () => {
  const { project, run, starts } = await openWorkflow([task('a', [], { worktree: true })], {
    plan: { a: { write: { 'made.txt': 'x' } } },
  });
  await expect(run()).rejects.toMatchObject({ code: 'no-repository' });
  repositoryIn(dirname(project.root)).commit({ '.gitignore': '/*\n!/project\n!.gitignore\n' });
  expect((await run()).status).toBe('completed');
  expect([project.read('made.txt'), starts()[0].cwd]).toEqual([
    'x',
    expect.stringMatching(/worktrees.a-\w+.project$/),
  ]);
});
