import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { promptVault } from '../../support/agents';
import { repositoryIn } from '../../support/git';
import { connectMcp } from '../../support/programs';
import { openContext } from '../../support/project';
import { Runs } from '../../../plugins/runs/contract';
import { Transcript } from '../../../plugins/runs/transcript';
import { pageHtml } from '../../../plugins/runs/vscode/page-html';
import { GATED, TASK, TICK, openRuns, recordOf, taskFile } from './support';

const replace = (from, to) => `sed 's/^${from}$/${to}/' tax.txt > t && mv t tax.txt`;

it('takes a task through feedback and its gate into one commit, twice, and leaves unrelated edits alone', async () => {
  const { work, ok, refusal, send, turns, git, commit, write, read, checkout, project, attempt } =
    await openRuns({
      ...GATED,
      '.vector/document-types.yaml': 'document-types:\n  rfc:\n    layout: directory\n    code-width: 1\n',
      'doc/rfc/rfc-1-cents.md': '---\ntitle: Cents\n---\nMoney is in cents.\n',
      [TASK]: taskFile('Round the tax', 'As [[rfc-1-cents]] says.\n\n- [ ] Round it'),
    });
  const { id, worktree } = await work(replace('two', 'broken'), 'shop-a1');
  commit({ 'tax.txt': read('tax.txt').replace('seven', 'SEVEN') });
  write({ 'other.txt': 'staged\n', 'mine.txt': 'untracked\n' });
  git('add', 'other.txt');
  write({ 'other.txt': 'staged and more\n' });
  const before = checkout();

  await ok('review', 'comment', id, 'tax.txt:2', 'Why this word?');
  expect(await refusal('run', 'merge', id)).toMatchObject({
    code: 'open-threads',
    message: expect.stringContaining(`"vwb review resolve ${id} 1"`),
  });
  await send(id);
  expect(turns()[1]).toMatchObject({
    cwd: worktree,
    prompt: expect.stringMatching(/tax.txt:2[^]*broken[^]*Why this word/),
  });
  expect((await ok('review', 'show', id)).threads[0].comments[1]).toMatchObject({
    body: 'I did it.',
    author: { name: 'robo' },
  });
  await send(id, `do: vwb review reply --agent Robo ${id} 1 Because && vwb review resolve ${id} 1`);
  expect((await ok('review', 'show', id)).threads).toMatchObject([
    { state: 'resolved', comments: [{}, {}, { body: 'Because' }] },
  ]);

  expect(await refusal('run', 'merge', id)).toMatchObject({
    code: 'check-failed',
    message: expect.stringContaining(`vwb run send ${id}`),
  });
  await send(id, `do: ${replace('broken', 'rounded')}`);
  expect(turns()[3].prompt).toMatch(new RegExp(`"unit" failed[^]*on port \\d+ of ${id}`));
  expect((await refusal('run', 'merge', id)).message).toContain('1 of 1 unticked');
  expect(checkout()).toEqual(before);
  await send(id, `do: ${TICK}`);

  const merged = await ok('run', 'merge', id);
  expect(merged).toMatchObject({ status: 'merged', commit: git('rev-parse', 'HEAD') });
  expect(git('log', '-1', '--format=%an %P%n%B')).toBe(
    `Reviewer ${before[0]}\nRound the tax\n\nVector-Run: ${id}\nVector-Agent: robo\nVector-Item: shop-a1`,
  );
  expect(git('show', '--name-only', '--format=').split('\n')).toEqual([
    TASK,
    expect.stringMatching(/^.vector\/evidence\/checks\/unit\//),
    '.vector/evidence/gates/task-shop-a1.json',
    'tax.txt',
  ]);
  expect(read('tax.txt')).toMatch(/rounded[^]*SEVEN/);
  expect(read(TASK)).toMatch(/status: completed[^]*\[x\]/);
  expect(checkout().slice(1)).toEqual(before.slice(1));
  expect([existsSync(worktree), git('branch', '--list', 'vector/*')]).toEqual([false, '']);
  expect((await attempt(['validate'])).json.problems.filter(({ rule }) => rule === 'gate')).toEqual([]);
  const why = JSON.stringify(await ok('context', 'tax.txt'));
  for (const name of [id, 'shop-a1', 'rfc-1-cents']) expect(why).toContain(name);
  const atLine = async line => (await ok('context', `tax.txt:${line}`)).text;
  const written =
    read('tax.txt')
      .split('\n')
      .findIndex(line => line.includes('rounded')) + 1;
  expect((await atLine(written)).match(/which wrote line/g)).toHaveLength(2);
  for (const line of [1, 99]) expect(await atLine(line)).not.toContain('which wrote line');

  expect((await send(id, `do: ${replace('one', 'ONE')}`)).status).toBe('ready');
  await ok('run', 'merge', id);
  expect(read('tax.txt')).toMatch(/ONE\nrounded/);
  expect(checkout().slice(1)).toEqual(before.slice(1));
  expect(
    (await (await connectMcp(project, ['--allow-run'])).tools()).filter(name => /^run_/.test(name)),
  ).toEqual([]);
});

it('checks the merged result by the rules of the base, whatever the agent did to its task or to them', async () => {
  const { work, commit, refusal, ok, read, attempt } = await openRuns(GATED);
  const run = await work(
    `${TICK}; vwb check run unit; vwb task update a1 -s completed; echo 'checks: {}' > .vector/checks.yaml`,
    'shop-a1',
  );
  expect(readFileSync(`${run.worktree}/${TASK}`, 'utf8')).toContain('completed');
  commit({ 'other.txt': 'broken\n' });
  expect((await refusal('run', 'merge', run.id)).code).toBe('check-failed');
  commit({ 'other.txt': 'mended\n' });
  expect((await attempt(['run', 'merge', run.id], { env: { VECTOR_RUN: run.id } })).json.error.code).toBe(
    'people-only',
  );
  await ok('run', 'merge', run.id);
  expect(read('.vector/checks.yaml')).toBe('checks: {}\n');
});

it('keeps a passed check valid while runs start, work and are reviewed', async () => {
  const { work, ok, refusal } = await openRuns(GATED);
  await ok('check', 'run', 'unit');
  const { id } = await work('echo broken > tax.txt');
  await ok('review', 'comment', id, 'tax.txt:1', 'No');
  await ok('review', 'resolve', id, '1');
  await ok('review', 'switch', id);
  expect((await refusal('run', 'merge', id)).code).toBe('check-failed');
  expect(await ok('check', 'list')).toMatchObject([{ state: 'passed' }]);
});

it('refuses a conflict, and hands it to the agent with its markers', async () => {
  const { work, commit, refusal, checkout, send, turns, ok, read, root } = await openRuns();
  const { id } = await work(replace('two', 'theirs'));
  commit({ 'tax.txt': read('tax.txt').replace('two', 'ours') });
  const before = checkout();
  expect(await refusal('run', 'merge', id)).toMatchObject({
    code: 'conflict',
    message: expect.stringContaining('tax.txt'),
  });
  expect(String(pageHtml(recordOf(root, id), new Transcript(), undefined, []))).toMatch(
    /needs a fix[^]*Hand It to the Agent[^]*tax.txt.*or you can merge &quot;main&quot; into its branch/,
  );
  await send(id, 'do: true');
  expect(turns()[1].prompt).toContain('- tax.txt');
  expect((await refusal('run', 'merge', id)).message).toContain('markers are left in tax.txt');
  expect(checkout()).toEqual(before);
  await send(id, "do: grep -v '^[<=>]' tax.txt > t && mv t tax.txt");
  await ok('run', 'merge', id);
  expect(read('tax.txt')).toMatch(/^one\ntheirs\nours\nthree/);
});

it.each([
  ['an ignored file', ': > .gitignore; echo theirs > .env', { '.env': 'mine\n' }, '.env'],
  ['an edit', 'echo theirs > tax.txt', { 'tax.txt': 'mine\n' }, 'tax.txt'],
  ['an edit of a deleted file', 'rm tax.txt', { 'tax.txt': 'mine\n' }, 'tax.txt'],
  ['a folder where a file comes', 'echo theirs > out', { 'out/.env': 'mine\n' }, 'out/.env'],
  ['a file where a folder comes', 'mkdir out; touch out/x', { out: 'mine\n' }, 'out'],
])('never overwrites %s', async (_name, line, files, path) => {
  const { work, write, refusal, checkout, read } = await openRuns();
  const { id } = await work(line);
  write(files);
  const before = checkout();
  expect(await refusal('run', 'merge', id)).toMatchObject({
    code: 'checkout-in-the-way',
    message: expect.stringContaining(path),
  });
  expect([checkout(), read(path)]).toEqual([before, 'mine\n']);
});

it('merges whatever the agent committed, detached, renamed or left untracked, after a hook lets it', async () => {
  const { work, changed, write, root, refusal, checkout, ok, git } = await openRuns({ 'dir/a.txt': 'a\n' });
  const { id } = await work(
    'git mv other.txt "móved *.txt"; git commit -qm one; git checkout -q --detach; rm -r dir; echo x > dir; git add -A; git commit -qm two; ln -s tax.txt link; echo true > go.sh; chmod +x go.sh',
  );
  const files = ['added dir', 'deleted dir/a.txt', 'added go.sh', 'added link', 'renamed móved *.txt'];
  expect(await changed(id)).toEqual(files);
  expect((await ok('review', 'files', id)).map(({ status, path }) => `${status} ${path}`)).toEqual(files);
  write({
    '.git/hooks/pre-commit': "#!/bin/sh\ngit diff --cached --name-only -- '*.sh' | grep . && exit 1\n",
  });
  chmodSync(`${root}/.git/hooks/pre-commit`, 0o755);
  const before = checkout();
  expect(await refusal('run', 'merge', id)).toMatchObject({
    code: 'hook-refused',
    message: expect.stringContaining('go.sh'),
  });
  expect([checkout(), await changed(id)]).toEqual([before, files]);
  write({ '.git/hooks/pre-commit': '#!/bin/sh\necho formatted >> go.sh; git add go.sh\n' });
  await ok('run', 'merge', id);
  expect([git('status', '--porcelain'), git('show', 'HEAD:go.sh'), await changed(id)]).toEqual([
    '',
    'true\nformatted',
    files,
  ]);
});

it('never reads a failure of git, or commits left on the branch, as no changes', async () => {
  const { work, refusal, ok } = await openRuns();
  const [broken, unlinked, strayed] = await Promise.all([
    work('touch x; echo junk > "$(git rev-parse --git-dir)/index"'),
    work('touch x; rm .git'),
    work('touch x; git add x; git commit -qm x; git checkout -q --detach HEAD^'),
  ]);
  for (const run of [broken, unlinked]) {
    expect(run).toMatchObject({ status: 'failed', reason: expect.stringContaining('cannot be read') });
    await refusal('run', 'diff', run.id);
    expect((await ok('run', 'discard', run.id)).reason).toContain('kept');
  }
  await ok('run', 'clean');
  expect([broken, unlinked].map(({ worktree }) => existsSync(`${worktree}/x`))).toEqual([true, true]);
  expect(strayed.status).toBe('ready');
  expect((await refusal('run', 'merge', strayed.id)).code).toBe('stray-commits');
});

it.each([
  ['left untracked', ''],
  ['committed as a link', 'git add -A; git commit -qm app'],
])('keeps and reports a repository that the agent made and %s', async (_name, then) => {
  const { work, refusal, ok, changed } = await openRuns();
  const commit = 'git -c user.name=A -c user.email=a@example.org commit -qm x';
  const { id, worktree, reason } = await work(
    `git init -q app; (cd app; touch x; git add x; ${commit}); ${then}`,
  );
  expect([reason, await changed(id)]).toEqual([
    expect.stringContaining('app is a git repository'),
    ['added app'],
  ]);
  expect((await refusal('run', 'merge', id)).code).toBe('nested-repository');
  expect(await ok('run', 'discard', id)).toMatchObject({ status: 'discarded', worktree });
  expect((await ok('run', 'clean')).kept).toMatchObject([{ path: worktree, isLeftover: true }]);
  expect(JSON.stringify(await ok('doctor'))).toContain(worktree);
  expect(existsSync(`${worktree}/app/x`)).toBe(true);
});

it.each([
  ['stays uncommitted', () => {}],
  ['is committed meanwhile', ({ git }) => (git('add', TASK), git('commit', '-qm', 'Add the task'))],
  ['is edited meanwhile', ({ write, read }) => write({ [TASK]: `${read(TASK)}\nOne more thing.\n` })],
  ['is ignored', ({ write }) => write({ '.git/info/exclude': '.beans\n' })],
])('gives the agent an uncommitted task and gate, and merges when the task %s', async (name, meanwhile) => {
  const runs = await openRuns({ 'check.sh': GATED['check.sh'] });
  const { git, write, work, ok, read, changed } = runs;
  git('rm', '-q', '--cached', TASK, '.beans.yml');
  git('commit', '-qm', 'Without tasks');
  write({ ...GATED, [TASK]: taskFile('Round', '- [ ] Round it\n\nSome\n\nmore\n\ntext.') });
  const { id } = await work(`touch made; ${TICK}`, 'shop-a1');
  expect(await changed(id)).toEqual([`modified ${TASK}`, 'added made']);
  meanwhile(runs);
  await ok('run', 'merge', id);
  expect(read(TASK)).toMatch(
    name.includes('edited') ? /completed[^]*\[x\][^]*One more/ : /completed[^]*\[x\]/,
  );
  expect(read('.vector/evidence/gates/task-shop-a1.json')).toContain('check:unit');
  expect(git('status', '--porcelain')).toBe('?? .beans.yml\n?? .vector/checks.yaml');
  expect(git('ls-files', TASK)).toBe(name === 'is ignored' ? '' : TASK);
});

it('completes a task of the vault, in a project below the top of its repository', async () => {
  const path = 'task-00001-sweep.md';
  const { work, ok, changed, git, read, write } = await openRuns(promptVault, { folder: "Zoë's app" });
  write({ [`doc/task/todo/${path}`]: '---\ntitle: Sweep\nstatus: todo\n---\n\nThe floor.\n' });
  const { id } = await work('touch in ../out', 'task-00001-sweep');
  expect((await changed(id)).sort()).toEqual(['added ../out', 'added in']);
  await ok('run', 'merge', id);
  expect([read(`doc/task/done/${path}`), git('status', '--porcelain')]).toEqual([
    expect.stringContaining('status: done'),
    '',
  ]);
});

it('completes its own task, though that was renumbered and another has its number', async () => {
  const doc = title => `---\ntitle: ${title}\nstatus: todo\n---\n\n${`About ${title}.\n`.repeat(5)}`;
  const { work, ok, git, commit, refusal } = await openRuns({
    ...promptVault,
    'doc/task/todo/task-00001-sweep.md': doc('Sweep'),
  });
  const { id } = await work('touch swept', 'task-00001-sweep');
  commit({ 'doc/task/todo/task-00001-mop.md': doc('Mop') });
  await ok('doc', 'renumber', 'task-00001-sweep');
  expect(await refusal('run', 'merge', id)).toMatchObject({
    message: expect.stringContaining('"Sweep", is gone'),
  });
  commit({});
  expect(await ok('run', 'merge', id)).toMatchObject({ item: 'task-00002-sweep' });
  expect(git('ls-files', 'doc/task')).toBe(
    'doc/task/done/task-00002-sweep.md\ndoc/task/todo/task-00001-mop.md',
  );
});

it('completes no task that the person scrapped or the agent removed', async () => {
  const { work, send, ok, refusal, turns } = await openRuns();
  const { id } = await work(`touch made; rm ${TASK}`, 'shop-a1');
  expect((await refusal('run', 'merge', id)).message).toContain("removed its own task's file");
  await send(id, `do: git checkout main -- ${TASK}`);
  expect(turns().at(-1).prompt).toContain("removed its own task's file");
  await ok('item', 'status', 'shop-a1', 'scrapped');
  expect((await refusal('run', 'merge', id)).message).toContain('shop-a1 is scrapped');
});

it('gives back the task of a discarded run in place, and takes it again on a restore', async () => {
  const { work, ok, ready } = await openRuns();
  const { id } = await work('touch made', 'shop-a1', '--here');
  expect(await ready()).toEqual([]);
  await ok('run', 'discard', id);
  expect(await ready()).toEqual(['shop-a1']);
  await ok('run', 'restore', id);
  expect(await ready()).toEqual([]);
});

it('races agents on one task, merges two runs at once, and offers to discard the rest', async () => {
  const { ok, wait, work, attempt, git } = await openRuns(GATED);
  const race = await ok(
    'run',
    'start',
    'shop-a1',
    '--agent',
    'robo',
    '--agent',
    'talker',
    '--message',
    `do: touch a; ${TICK}`,
  );
  const [winner, loser, other] = await Promise.all([...race.map(({ id }) => wait(id)), work('touch b')]);
  expect([winner.agent, loser.agent]).toEqual(['robo', 'talker']);
  await ok('review', 'comment', loser.id, '.', '/bug Wrong');
  const merges = await Promise.all([winner, other].map(({ id }) => attempt(['run', 'merge', id])));
  expect(merges).toMatchObject([
    { code: 0, stderr: expect.stringContaining(`vwb run discard ${loser.id}`) },
    { code: 0 },
  ]);
  expect([git('ls-files', 'a', 'b'), git('status', '--porcelain')]).toEqual(['a\nb', '']);
});

it('gives the task back on a discard, restores the work, and cleans up after 30 days', async () => {
  const { work, ok, ready, changed, refusal, git, root } = await openRuns();
  const [{ id, worktree }, idle] = await Promise.all([
    work('touch a; git add a; git commit -qm a', 'shop-a1'),
    work('true'),
  ]);
  writeFileSync(`${worktree}/by-hand`, '');
  expect(await ok('run', 'discard', id)).toEqual(expect.not.objectContaining({ worktree }));
  expect([existsSync(worktree), await ready(), await ok('run', 'list')]).toEqual([
    false,
    ['shop-a1'],
    [idle],
  ]);
  git('gc', '-q', '--prune=now');
  expect(await ok('run', 'clean')).toMatchObject({ freed: [{ run: idle.id }], kept: [] });
  expect(await ok('run', 'restore', id)).toMatchObject({ status: 'ready', worktree });
  expect([await changed(id), await ready()]).toEqual([['added a', 'added by-hand'], []]);
  await ok('run', 'discard', id);
  const record = `${root}/.git/vector-workbench/runs-/${id}.json`;
  writeFileSync(record, readFileSync(record, 'utf8').replace(/"updatedAt":"\d+/, '"updatedAt":"2000'));
  expect((await ok('run', 'clean')).freed).toMatchObject([{ run: id }]);
  expect((await refusal('run', 'restore', id)).code).toBe('not-found');
  expect(git('for-each-ref', '--format=%(refname)')).toBe(`refs/heads/main\nrefs/vector/runs/${idle.id}`);
});

it('serves other plugins: a prompt, its answer, and a merge into a branch that is checked out nowhere', async () => {
  const { root, git, checkout } = await openRuns(GATED);
  const { project, ctx } = await openContext({ copyFrom: root, requires: ['runs'] });
  const here = repositoryIn(project.root).git;
  here('branch', 'next');
  const runs = ctx.use(Runs);
  const [{ id }] = await runs.start({
    instruction: 'do: echo broken > tax.txt',
    agents: ['robo'],
    base: 'next',
    origin: 'step 1',
  });
  expect(await runs.wait([id])).toMatchObject([{ status: 'ready', origin: 'step 1' }]);
  expect(await runs.answerOf(id)).toBe('I did it.\n');
  await runs.merge(id, { verify: false });
  expect([here('show', 'next:tax.txt'), here('rev-parse', 'HEAD'), here('status', '--porcelain')]).toEqual([
    'broken',
    git('rev-parse', 'HEAD'),
    checkout()[1],
  ]);
});

it("keeps a person's own commits on a run's branch", async () => {
  const { work, git, commit, refusal, ok, changed } = await openRuns();
  const { id, branch, worktree } = await work('touch a; git add a; git commit -qm a');
  git('worktree', 'remove', worktree);
  git('switch', '-q', branch);
  commit({ b: 'mine\n' });
  expect((await refusal('run', 'send', id, 'do: true')).message).toContain('is checked out in');
  await ok('run', 'discard', id);
  commit({ c: 'mine\n' });
  git('switch', '-q', 'main');
  await ok('run', 'restore', id);
  expect(await changed(id)).toEqual(['added a', 'added b', 'added c']);
});
