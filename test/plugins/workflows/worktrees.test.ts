import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, it } from 'vitest';
import { repositoryIn } from '../../support/git';
import { PATH, openWorkflow, statusesOf, task } from './support';

const LINES = '1\n2\n3\n4\n5\n6\n';

async function inRepository(tasks, plan, files = {}) {
  const opened = await openWorkflow({ worktrees: true, tasks }, { plan });
  const { git, commit } = repositoryIn(opened.project.root);
  commit({ 'list.txt': LINES, 'old.txt': 'old', ...files });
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
  const refs = git('for-each-ref', 'refs/heads');
  const run = await finishInTurn('a', 'b');
  expect(run.tasks.flatMap(({ error, worktree }) => error ?? worktree ?? [])).toEqual([]);
  expect(await Promise.all(['a', 'c', 'plain'].map(id => outputOf(run, id)))).toEqual([
    'uncommitted',
    'one\n2\n3\n4\n5\nsix\n',
    'new',
  ]);
  expect(new Set(starts().map(({ cwd }) => cwd)).size).toBe(4);
  expect(existsSync(`${project.root}/old.txt`)).toBe(false);
  expect([worktrees(), git('for-each-ref', 'refs/heads'), git('diff', '--cached', '--name-only')]).toEqual([
    0,
    refs,
    'staged.txt',
  ]);
});

it('fails a conflict by name and keeps that work, but no empty worktree', async () => {
  const tasks = [task('a'), task('b'), task('c', ['b']), task('idle', [], { maxRetries: 1 })];
  const plan = {
    a: { until: 'a', write: { 'list.txt': 'from a\n' } },
    b: [
      { until: 'b', write: { 'list.txt': 'from b\n', 'extra.txt': 'b' } },
      { shell: 'grep "<<<<<<<" list.txt', write: { 'list.txt': 'both\n' } },
    ],
    idle: [{ exit: 1 }, {}],
  };
  const { project, worktrees, finishInTurn, resume } = await inRepository(tasks, plan);
  const run = await finishInTurn('a', 'b');
  expect(statusesOf(run)).toEqual({ a: 'completed', b: 'failed', c: 'skipped', idle: 'failed' });
  expect(run.tasks[1].error).toContain(
    `Merge conflict in list.txt. Its work is kept in ${run.tasks[1].run},`,
  );
  expect([project.read('list.txt'), existsSync(`${project.root}/extra.txt`)]).toEqual(['from a\n', false]);
  expect([worktrees(), existsSync(`${run.tasks[1].worktree}/extra.txt`)]).toEqual([1, true]);
  expect((await resume(run.id)).status).toBe('completed');
  expect([project.read('list.txt'), project.read('extra.txt'), worktrees()]).toEqual(['both\n', 'b', 0]);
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
    expect.stringMatching(/worktrees.+run-\w+.project$/),
  ]);
});

it('overwrites no ignored file, keeps a nested repository, and takes what an agent committed', async () => {
  const commit = 'git -c user.name=A -c user.email=a@example.com commit -qm Mine';
  const plan = {
    env: { write: { '.gitignore': '', '.env': 'theirs' } },
    nested: { shell: `git init -q app && cd app && echo only > copy.txt && git add . && ${commit}` },
    detached: {
      shell: `git checkout -q --detach && echo a > a.txt && git add a.txt && ${commit} && echo b > b.txt`,
    },
  };
  const tasks = Object.keys(plan).map(id => task(id));
  const { project, run, git, runs } = await inRepository(tasks, plan, { '.gitignore': '.env\n' });
  await project.write({ '.env': 'mine' });
  git('checkout', '-q', '--detach');
  const [env, nested, detached] = (await run()).tasks;
  expect([env.error, project.read('.env')]).toEqual([expect.stringContaining('ignored .env'), 'mine']);
  expect(nested.error).toContain('app is a git repository of its own');
  expect(existsSync(`${nested.worktree}/app/copy.txt`)).toBe(true);
  expect([detached.status, project.read('a.txt'), project.read('b.txt')]).toEqual([
    'completed',
    'a\n',
    'b\n',
  ]);
  expect((await runs.changes(detached.run)).map(({ path }) => path)).toEqual(['a.txt', 'b.txt']);
});

it.each(['cancel', 'reload'])('goes on where it was after a %s, and leaves nothing', async cut => {
  const plan = {
    a: [{ shell: 'echo half > half.txt', until: 'never' }, { read: 'half.txt' }],
    'a qc': { shell: 'cat half.txt', print: 'QC VERDICT: PASS' },
  };
  const { project, workflows, starts, git, worktrees } = await inRepository(
    [task('a', [], { qcRole: 'Editor' })],
    plan,
  );
  const { id, ended } = await workflows.start(PATH);
  await expect.poll(() => existsSync(`${starts()[0]?.cwd}/half.txt`)).toBe(true);
  await (cut === 'cancel' ? workflows.cancel(id) : project.reopen());
  await ended;
  expect((await project.run('workflow.resume', { run: id })).status).toBe('completed');
  expect(starts('a')[1]).toMatchObject({
    cwd: starts()[0].cwd,
    prompt: expect.stringContaining('before you had finished'),
  });
  expect([project.read('half.txt'), worktrees(), git('branch', '--list', 'vector/*')]).toEqual([
    'half\n',
    0,
    '',
  ]);
});

it.each([true, false])(
  'claims a tracker task, and completes only through its gate (worktree: %s)',
  async worktree => {
    const bean = '.beans/shop-ab12--tax.md';
    const files = {
      '.beans.yml': 'beans:\n  prefix: shop-\n',
      [bean]: '---\ntitle: Tax\nstatus: todo\ntype: task\n---\nRound half up.\n',
      '.vector/checks.yaml':
        "checks:\n  unit: { run: grep good list.txt }\ngates:\n  - { kind: task, status: completed, require: ['check:unit'] }\n",
    };
    const tasks = [
      task('a', [], { trackerTask: 'shop-ab12', maxRetries: 1, worktree }),
      task('b', ['a'], { worktree: false }),
    ];
    const plan = {
      a: [{ until: 'go', write: { 'list.txt': 'bad\n' } }, { write: { 'list.txt': 'good\n' } }],
    };
    const { project, workflows, starts, release, resume, runs } = await inRepository(tasks, plan, files);
    const { id, ended } = await workflows.start(PATH);
    await expect.poll(() => starts().length).toBe(1);
    await expect(runs.start({ item: 'shop-ab12' })).rejects.toMatchObject({ code: 'claimed' });
    release('go');
    expect((await ended).tasks).toMatchObject([
      { error: expect.stringContaining('The check "unit" failed') },
      { status: 'skipped' },
    ]);
    expect(project.read(bean)).not.toContain('completed');
    expect(project.read('list.txt')).toBe(worktree ? LINES : 'bad\n');
    expect((await resume(id)).status).toBe('completed');
    expect(starts('a')[1].prompt).toContain('grep good list.txt');
    expect([project.read('list.txt'), project.read(bean)]).toEqual([
      'good\n',
      expect.stringContaining('status: completed'),
    ]);
  },
);

it.each([true, false])('logs a gate that could not be applied (worktree: %s)', async worktree => {
  const files = {
    '.beans.yml': 'beans:\n  prefix: shop-\n',
    '.beans/shop-ab12--tax.md': '---\ntitle: Tax\nstatus: todo\ntype: task\n---\n',
    '.vector/checks.yml': 'gates:\n  - { kind: task, status: completed, require: [checklist] }\n',
  };
  const tasks = [task('a', [], { trackerTask: 'shop-ab12', worktree })];
  const { project, workflows } = await inRepository(tasks, { a: { write: { 'list.txt': 'a\n' } } }, files);
  const { id, ended } = await workflows.start(PATH);
  expect((await ended).status).toBe('completed');
  expect(JSON.stringify(await project.run('workflow.log', { run: id }))).toContain(
    'shop-ab12 is completed, but a gate could not be applied.',
  );
});
