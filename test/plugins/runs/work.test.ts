import { expect, it } from 'vitest';
import { lookOf } from '../../../plugins/runs/vscode/looks';
import { vwb } from '../../support/programs';
import { ownersIn, recordOf, taskFile } from './support';
import { CHECKED, openWork, outcomes, pathOf } from './work-support';

const SOON = { timeout: 60_000 };

it('hands a failing check and a conflict back, and changes the branch only at the final merge', async () => {
  const edit = word =>
    `if told 'remove the markers'; then echo 'left right' > other.txt; else touch $steps/${word}; await left; await right; echo ${word} > other.txt; fi`;
  const { ok, git, read, write, checkout, subjects, step, send, ready, refusal } = await openWork(
    {
      a: { does: edit('left') },
      b: { does: edit('right') },
      c: { does: `if told 'c.txt:broken'; then echo fixed; else echo broken; fi > c.txt` },
      d: { does: 'cat other.txt c.txt > d.txt', after: ['a', 'b', 'c'] },
    },
    CHECKED,
  );
  // Neither is committed, and only the task that the work completes may end up in a commit.
  write({ [pathOf('d')]: `${read(pathOf('d'))}More words.\n`, '.vector/private.yaml': 'mine: true\n' });
  const before = checkout();
  const work = await ok('work', 'shop-epic');
  const { a, b, ...rest } = outcomes(work);
  expect([[a, b].sort(), rest]).toEqual([['merged 1', 'merged 2'], { c: 'merged 2', d: 'merged 1' }]);
  expect(work.tasks.at(-1)).toMatchObject({ id: 'shop-d', checks: ['unit'] });
  expect(git('show', `${work.branch}:d.txt`)).toBe('left right\nfixed');
  expect(subjects(`main..${work.branch}`).sort()).toEqual(['Task a', 'Task b', 'Task c', 'Task d']);
  expect(checkout()).toEqual(before);
  expect(await ready()).toEqual([]);
  expect((await ok('status')).needsYou).toMatchObject([{ id: work.run, status: 'ready' }]);

  step('whole.sh', 'echo polished >> d.txt');
  await send(work.run, 'Polish it.');
  write({ 'late.txt': 'broken\n' });
  git('add', 'late.txt');
  git('commit', '-qm', 'Break');
  expect((await refusal('run', 'merge', work.run)).code).toBe('check-failed');
  git('rm', '-q', 'late.txt');
  git('commit', '-qm', 'Mend');
  await ok('run', 'merge', work.run);
  expect(read('d.txt')).toBe('left right\nfixed\npolished\n');
  expect(read(pathOf('d'))).toMatch(/status: completed[^]*More words/);
  expect(read(pathOf('epic'))).toContain('status: completed');
  expect(
    git('log', '--format=%(trailers:key=Vector-Item,valueonly)').split(/\n+/).filter(Boolean).sort(),
  ).toEqual(['a', 'b', 'c', 'd', 'epic'].map(name => `shop-${name}`));
  expect(git('log', '--format=%ce')).not.toContain('invalid');
  expect(git('status', '--porcelain')).toBe('?? .vector/private.yaml');
  expect(git('branch', '--format=%(refname:short)')).toBe('main');
}, 180_000);

it('skips only what follows a failure, holds a change of the checks, and goes on after a person', async () => {
  const { attempt, ok, git, step, started, has, read, root } = await openWork(
    {
      bad: { does: 'echo broken > bad.txt' },
      next: { after: ['bad'] },
      sly: { does: 'echo "# all is well" >> check.sh' },
      then: { after: ['sly'] },
    },
    CHECKED,
  );
  const { code, json: work } = await attempt(['work', '--attempts', '2']);
  expect([code, outcomes(work)]).toEqual([
    1,
    { bad: 'failed 2', next: 'skipped 0', sly: 'failed 1', then: 'skipped 0' },
  ]);
  const [bad, sly] = ['shop-bad', 'shop-sly'].map(id => work.tasks.find(task => task.id === id));
  expect(sly).toMatchObject({ held: true, reason: expect.stringContaining('check.sh') });
  expect((await ok('status')).needsYou.map(({ id }) => id).sort()).toEqual(
    [work.run, bad.run, sly.run].sort(),
  );

  await ok('run', 'merge', sly.run);
  const again = (await attempt(['work', '--attempts', '1'])).json;
  expect(outcomes(again)).toEqual({ bad: 'failed 3', next: 'skipped 0', sly: 'merged 1', then: 'merged 1' });
  expect(started().filter(name => name === 'sly')).toHaveLength(1);

  expect(lookOf(recordOf(root, work.run))[0]).toBe('Partly done');

  // The failed task's work outlives the integration branch.
  await ok('run', 'merge', work.run);
  expect([has('then.txt'), has('bad.txt'), read(pathOf('epic'))]).toEqual([
    true,
    false,
    expect.stringContaining('todo'),
  ]);
  step('bad.sh', 'sed -i.bak s/broken/good/ bad.txt; rm bad.txt.bak');
  await ok('run', 'send', bad.run);
  await ok('run', 'wait', bad.run);
  await ok('run', 'merge', bad.run);
  expect(git('show', 'main:bad.txt')).toBe('good');
}, 180_000);

it('stops at its limits, pauses, and resumes after a kill without repeating merged work', async () => {
  const { attempt, ok, root, step, started, subjects, project } = await openWork({
    a: {},
    b: { does: 'echo more >> b.txt; touch $steps/turn; await go', after: ['a'] },
    c: { after: ['b'] },
  });
  const first = (await attempt(['work', '--max-runs', '1'])).json;
  expect(first).toMatchObject({ status: 'stopped', reason: 'It reached its limit of 1 run.' });
  expect(outcomes(first)).toEqual({ a: 'merged 1', b: 'skipped 0', c: 'skipped 0' });
  expect((await attempt(['work', 'shop-epic'])).json.error.message).toContain(`"vwb work ${first.run}"`);
  expect((await attempt(['work', '--max-minutes', '0.02'])).json.reason).toContain('time limit');

  const turns = () => started().filter(name => name === 'b').length;
  async function interrupt(end) {
    const before = turns();
    const working = attempt(['work']);
    await expect.poll(turns, SOON).toBe(before + 1);
    await end();
    return (await working).json.status;
  }
  const paused = await interrupt(async () => {
    expect((await vwb(project, ['status'])).stdout).toMatch(
      /1 of 3 tasks merged, 1 running\nshop-b +running/,
    );
    await ok('run', 'stop', first.run);
  });
  const killed = await interrupt(() => process.kill(ownersIn(root).get(first.run), 'SIGKILL'));
  expect([paused, killed]).toEqual(['stopped', 'interrupted']);

  step('go');
  const last = await ok('work', first.run);
  expect(outcomes(last)).toEqual({ a: 'merged 1', b: 'merged 1', c: 'merged 1' });
  expect(subjects(`main..${last.branch}`)).toEqual(['Task c', 'Task b', 'Task a']);
  expect(started().filter(name => name !== 'b')).toEqual(['a', 'c']);
}, 180_000);

it('plans tasks of any source, without containers or what someone holds', async () => {
  const { attempt, ok, refusal, read, git, begin, step, ready } = await openWork(
    {
      mine: { status: 'in-progress' },
      waits: { after: ['mine'] },
      x: { after: ['y'] },
      y: { after: ['x'] },
      run: {},
    },
    {
      '.beans/shop-later--task.md': taskFile('Later', '', 'blocked_by: [shop-epic]\n'),
      '.kiro/specs/login/tasks.md':
        '- [ ] 1. Form\n  - [ ] 1.1 Fields\n  - [ ] 1.2 Button\n- [ ]* 2. Polish\n- [ ] 3. Twin\n- [ ] 3. Twin\n',
    },
  );
  const held = await begin('Do it.', 'shop-run');
  const { json, stderr } = await attempt(['work', '--dry-run']);
  expect(json.tasks.map(({ id }) => id)).toEqual(['login/1.1', 'login/1.2']);
  expect(Object.fromEntries(json.leftOut.map(({ id, reason }) => [id, reason]))).toEqual({
    'shop-a1': 'its status is draft',
    'shop-mine': 'its status is in-progress',
    'shop-run': expect.stringContaining(`it is taken by ${held.id}`),
    'shop-waits': 'it is blocked by shop-mine',
    'shop-x': 'it is blocked by shop-y',
    'shop-y': 'it is blocked by shop-x',
    'shop-later': expect.stringContaining('it is blocked by shop-mine'),
    'login/2': 'it is optional',
    'login/3': 'several tasks have this id',
  });
  expect(stderr).toContain('No checks are configured');
  expect((await refusal('work', 'shop-epic')).code).toBe('nothing-ready');

  step('1.2.sh', 'cp 1.1.txt 1.2.txt');
  const work = await ok('work', 'login', '--jobs', '1');
  expect((await refusal('run', 'start', 'login/1.1')).code).toBe('claimed');
  await ok('run', 'discard', work.run);
  expect((await ok('item', 'list', '--ready')).map(({ id }) => id)).toContain('login/1.1');
  await ok('run', 'restore', work.run);
  await ok('run', 'merge', work.run);
  expect(read('.kiro/specs/login/tasks.md')).toMatch(
    /^- \[x\] 1\. Form\n {2}- \[x\] 1\.1.*\n {2}- \[x\] 1\.2/,
  );
  expect([git('status', '--porcelain'), await ready()]).toEqual(['', ['shop-epic']]);
}, 180_000);

it('completes tasks that git ignores, and commits none of them', async () => {
  const { ok, git, read, commit } = await openWork({ a: {}, b: { after: ['a'] } });
  git('rm', '-rq', '--cached', '.beans');
  commit({ '.gitignore': '.beans/\n' });
  await ok('run', 'merge', (await ok('work', 'shop-epic')).run);
  expect(['a', 'b', 'epic'].map(name => read(pathOf(name)).includes('completed'))).toEqual([
    true,
    true,
    true,
  ]);
  expect(git('ls-files')).not.toContain('.beans/');
}, 180_000);

it('plans around a task that cannot be read, and names the checks that each merge runs', async () => {
  const { attempt, write } = await openWork(
    { a: {}, waits: { after: ['torn'] } },
    {
      [pathOf('torn')]: '---\ntitle: [Torn\nparent: shop-epic\n---\n',
      '.kiro/specs/login/tasks.md': '- [ ] 1. Form\n- [ ] 2. Button\n',
    },
  );
  const gate = needs => ({
    '.vector/checks.yaml': `checks: { unit: { run: 'true' }, lint: { run: 'true' } }\ngates: [{ kind: task, status: completed, require: [${needs}] }]\n`,
  });
  const plan = (...args) => attempt(['work', '--dry-run', ...args]);
  write(gate("'check:unit'"));
  const { json, stderr } = await plan('shop-epic');
  expect(json.leftOut).toEqual([
    { id: 'shop-torn', reason: `${pathOf('torn')} cannot be read` },
    { id: 'shop-waits', reason: 'it is blocked by shop-torn, which cannot be read' },
  ]);
  expect(stderr).toContain('Checks: unit. A task has 3 attempts. Only the final merge runs lint.');
  expect(stderr).not.toContain('--jobs 1');
  write(gate('checklist'));
  expect((await plan('login')).stderr).toMatch(/tasks.md wait only .*--jobs 1[^]*requires no check/);
});

it('holds a change to what a check starts through npm or make', async () => {
  const scripts = { test: 'npm run unit', unit: 'bash -e unit.sh && make lint' };
  const manifest = more => JSON.stringify({ scripts: { ...scripts, ...more } });
  const { attempt } = await openWork(
    {
      nested: { does: `echo '${manifest({ unit: 'true' })}' > package.json` },
      hook: { does: `echo '${manifest({ pretest: 'true' })}' > package.json` },
      script: { does: 'echo true > unit.sh' },
      recipe: { does: 'echo lint: > Makefile' },
      fair: { does: `echo '${manifest({ start: 'true' })}' > package.json` },
    },
    {
      '.vector/checks.yaml': "checks: { unit: { run: 'true || npm test' } }\n",
      'package.json': manifest({}),
      'unit.sh': 'false\n',
      Makefile: 'lint:\n\tfalse\n',
    },
  );
  const { tasks } = (await attempt(['work', '--jobs', '5'])).json;
  expect(Object.fromEntries(tasks.map(task => [task.id, task.held ?? task.reason ?? task.status]))).toEqual({
    'shop-nested': true,
    'shop-hook': true,
    'shop-script': true,
    'shop-recipe': true,
    'shop-fair': 'merged',
  });
}, 180_000);

it('takes a task as merged that an earlier one completed, if its own agent adds nothing and its gate is met', async () => {
  const complete = name => `sed -i.old s/todo/completed/ ${pathOf(name)}; rm ${pathOf(name)}.old`;
  const { attempt } = await openWork(
    {
      a: { does: `echo a > a.txt; ${complete('b')}; ${complete('c')}; echo '- [ ] Open' >> ${pathOf('c')}` },
      b: { does: 'true', after: ['a'] },
      c: { does: 'true', after: ['b'] },
    },
    {
      ...CHECKED,
      '.vector/checks.yaml': CHECKED['.vector/checks.yaml'].replace("['check", "[checklist, 'check"),
    },
  );
  const first = (await attempt(['work', 'shop-epic', '--max-runs', '2'])).json;
  expect(outcomes(first)).toEqual({ a: 'merged 1', b: 'merged 1', c: 'skipped 0' });
  const last = (await attempt(['work', 'shop-epic'])).json;
  expect(outcomes(last)).toEqual({ a: 'merged 1', b: 'merged 1', c: 'failed 1' });
  expect(last.tasks[1].reason).toContain("Another task's commit");
}, 120_000);

it("merges a list's step that needs no change but its tick", async () => {
  const list = '.kiro/specs/login/tasks.md';
  const { ok, step, git } = await openWork({}, { [list]: '- [ ] 1. Run the tests\n' });
  step('1.sh', `if told 'tick its own box'; then echo '- [x] 1. Run the tests' > ${list}; fi`);
  const { tasks, branch } = await ok('work', 'login');
  expect(tasks).toMatchObject([{ id: 'login/1', status: 'merged' }]);
  expect(git('diff', '--name-only', 'main', branch)).toBe(list);
}, 120_000);
