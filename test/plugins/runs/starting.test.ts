import { existsSync, readFileSync, rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { agentsYaml, promptVault, standInAgent } from '../../support/agents';
import { repositoryIn } from '../../support/git';
import { vwb } from '../../support/programs';
import { TASK, TICK, openRuns, ownersIn, taskFile } from './support';

it('gives a task its own worktree, included files, set-up and ports, and leaves the checkout alone', async () => {
  const { project, write, work, turns, checkout, changed, ready, refusal, ok } = await openRuns({
    '.gitignore': '.env\n*.key\nbuilt\n',
    '.worktreeinclude': '\uFEFF.env\r\nnotes.txt\r\n',
    '.vector/workbench.yaml':
      'plugins:\n  runs: { setup: \'cat .env > built; echo "$VECTOR_RUN $VECTOR_PORT" >> built\' }\n',
  });
  write({ '.env': 'TOKEN=1\n', 'other.key': 'not named', 'notes.txt': 'not ignored' });
  const before = checkout();
  const [run, other] = await Promise.all([work('echo new > new.txt', 'shop-a1'), work('true')]);
  expect(run).toMatchObject({ status: 'ready', agent: 'robo', item: 'shop-a1', review: run.id });
  expect(other.status).toBe('done');
  expect(Math.abs(run.port - other.port)).toBeGreaterThanOrEqual(10);
  expect(run.worktree.startsWith(project.env.XDG_DATA_HOME)).toBe(true);
  expect(readFileSync(`${run.worktree}/built`, 'utf8')).toBe(`TOKEN=1\n${run.id} ${run.port}\n`);
  expect(['other.key', 'notes.txt'].filter(name => existsSync(`${run.worktree}/${name}`))).toEqual([]);
  expect(turns().find(turn => turn.run === run.id)).toMatchObject({
    cwd: run.worktree,
    port: String(run.port),
    prompt: expect.stringContaining('- [ ] Round it'),
  });
  expect(await changed(run.id)).toEqual(['added new.txt']);
  expect(checkout()).toEqual(before);

  expect(await ready()).toEqual([]);
  expect(await ok('item', 'list', '--ready')).toEqual([]);
  expect((await refusal('task', 'claim', 'a1')).message).toContain(`taken by ${run.id}`);
  expect((await refusal('run', 'start', 'shop-a1', '--agent', 'robo')).code).toBe('claimed');
  expect(await ok('status')).toMatchObject({ running: [], needsYou: [{ id: run.id }], ready: [] });
  expect((await ok('search', 'round the tax')).map(({ id }) => id)).toEqual(['shop-a1']);
  expect(await ok('item', 'show', run.id)).toMatchObject({ kind: 'agent-run', status: 'ready' });
});

it('lets one of several starts at once have a task', async () => {
  const { attempt, git } = await openRuns();
  const starts = [1, 2, 3].map(() =>
    attempt(['run', 'start', 'shop-a1', '--agent', 'robo', '--message', 'do: touch x']),
  );
  expect((await Promise.all(starts)).map(({ code }) => code).sort()).toEqual([0, 1, 1]);
  expect(git('worktree', 'list').split('\n')).toHaveLength(2);
});

it('names bad input, and leaves nothing behind', async () => {
  const { refusal, attempt, ok, git } = await openRuns({
    '.beans/shop-b2--later.md': taskFile('Later', '', 'blocked_by: [shop-a1]\n'),
    '.beans/shop-c3--one.md': taskFile('One'),
    '.beans/shop-c3--two.md': taskFile('Two'),
  });
  const start = (...args) => refusal('run', 'start', ...args);
  expect((await start('shop-a1', '--agent', 'robo', '--agent', 'rbo')).message).toContain(
    'Did you mean "robo"?',
  );
  expect((await start('shop-zz', '--agent', 'robo')).code).toBe('not-found');
  expect((await start('shop-b2', '--agent', 'robo')).message).toContain('blocked by shop-a1');
  expect((await start('shop-c3', '--agent', 'robo')).message).toMatch(/shared by .*one.md.*two.md/);
  expect((await start('--prompt', 'nope', '--agent', 'robo')).code).toBe('no-prompt');
  expect((await attempt(['run', 'start'])).code).toBe(2);
  expect((await refusal('run', 'show', '../../config')).code).toBe('not-found');
  git('branch', 'vector');
  expect((await start('shop-a1', '--agent', 'robo')).message).toContain('refs/heads/vector');
  expect(await ok('run', 'list', '--all')).toEqual([]);
  expect(git('worktree', 'list').split('\n')).toHaveLength(1);
});

it('offers to run in place without git or a commit, and fills in a prompt', async () => {
  const { refusal, ok, wait, read, root } = await openRuns(
    { ...promptVault, 'doc/prompts/prompts-00003-go.md': 'do: echo #{what} > made.txt\n' },
    { hasGit: false },
  );
  const args = ['run', 'start', '--agent', 'robo', '--prompt', 'prompts-00003-go', '--input', 'what=tea'];
  expect((await refusal(...args)).message).toMatch(/not in a git repository.*--here/);
  const [run] = await ok(...args, '--here');
  expect(await wait(run.id)).toEqual(expect.not.objectContaining({ worktree: expect.anything() }));
  expect(read('made.txt')).toBe('tea\n');
  repositoryIn(root);
  expect((await refusal(...args)).message).toMatch(/no commits yet.*--here/);
});

it('fails with the output of a failing set-up, and goes on once that is corrected', async () => {
  const { work, write, send, turns } = await openRuns({
    '.vector/workbench.yaml': 'plugins:\n  runs: { setup: "echo no lock file >&2; exit 3" }\n',
  });
  const run = await work('touch x');
  expect(run).toMatchObject({
    status: 'failed',
    reason: expect.stringMatching(/exited with 3.\nno lock file/),
  });
  expect(turns()).toEqual([]);
  write({ '.vector/workbench.yaml': 'plugins:\n  runs: { setup: "true" }\n' });
  expect((await send(run.id)).status).toBe('ready');
});

it('reads interrupted once its process is killed, and goes on where it was', async () => {
  const { begin, root, ok, send, turns, changed, refusal } = await openRuns();
  const run = await begin('do: echo half > half.txt; sleep 600', 'shop-a1');
  await expect.poll(() => existsSync(`${run.worktree}/half.txt`)).toBe(true);
  expect((await refusal('run', 'wait', run.id, '--timeout', '0')).code).toBe('timeout');
  expect((await refusal('run', 'merge', run.id)).code).toBe('busy');
  process.kill(ownersIn(root).get(run.id), 'SIGKILL');
  await expect.poll(() => ok('run', 'list')).toMatchObject([{ id: run.id, status: 'interrupted' }]);
  expect((await send(run.id, 'do: echo rest > rest.txt')).status).toBe('ready');
  expect(turns()[1].prompt).toMatch(/Round it[^]*cut off/);
  expect(await changed(run.id)).toEqual(['added half.txt', 'added rest.txt']);
});

it('stops a run with its work kept, and gives a message to a busy one after its turn', async () => {
  const { begin, ok, wait, changed, project } = await openRuns();
  const release = `${project.root}/../release`;
  const [slow, busy] = await Promise.all([
    begin('do: touch a; sleep 600'),
    begin(`do: touch b; until [ -e ${release} ]; do sleep 0.1; done`),
  ]);
  await expect.poll(() => existsSync(`${slow.worktree}/a`) && existsSync(`${busy.worktree}/b`)).toBe(true);
  expect((await ok('run', 'stop', slow.id)).status).toBe('stopped');
  expect(await changed(slow.id)).toEqual(['added a']);
  expect((await ok('run', 'send', busy.id, 'do: touch c')).status).toBe('running');
  const following = ok('run', 'log', busy.id, '--follow');
  await project.write({ '../release': '' });
  await wait(busy.id);
  expect(await changed(busy.id)).toEqual(['added b', 'added c']);
  expect((await following).filter(({ type }) => type === 'prompt')).toHaveLength(2);
});

it('over ACP, allows edits inside and the checks, and waits for a person on anything else', async () => {
  const { project, begin, wait, send, ok, turns, changed, refusal } = await openRuns({
    '.vector/checks.yaml': "checks:\n  unit: { run: 'touch checked' }\n",
  });
  const { id, worktree } = await begin('edit: inside.txt', '--agent', 'talker');
  expect((await wait(id)).status).toBe('ready');
  expect((await send(id, 'ask: touch checked')).status).toBe('ready');
  expect(await send(id, 'edit: ../outside.txt')).toMatchObject({
    status: 'waiting',
    question: { kind: 'edit' },
  });
  await ok('run', 'answer', id, 'deny');
  await wait(id);
  expect(existsSync(`${worktree}/../outside.txt`)).toBe(false);
  expect((await send(id, 'ask: touch asked')).question.command).toBe('touch asked');
  expect((await vwb(project, ['run', 'wait', id])).stdout).toMatch(/waiting .* touch asked\n/);
  await ok('run', 'answer', id, 'allow');
  expect(await wait(id)).toMatchObject({ status: 'ready', usage: { inputTokens: 4000, outputTokens: 800 } });
  expect((await refusal('run', 'answer', id, 'allow')).code).toBe('wrong-status');
  expect(await changed(id)).toEqual(['added asked', 'added checked', 'added inside.txt']);
  expect(new Set(turns().map(({ session }) => session)).size).toBe(1);
  expect(turns()[3].prompt).toBe('ask: touch asked');
  const types = new Set((await ok('run', 'log', id)).map(({ type }) => type));
  expect([...types]).toEqual(
    expect.arrayContaining(['prompt', 'message', 'step', 'plan', 'permission', 'status']),
  );
  await send(id, 'ask: touch never');
  expect((await ok('run', 'stop', id)).status).toBe('stopped');
});

it('gives a reason for an agent that fails or speaks broken ACP, and bounds the log of one that floods it', async () => {
  const { work, write, read, ok, begin, root } = await openRuns();
  expect(await work('touch x; echo no quota >&2; exit 4')).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('no quota'),
  });
  const { agents } = JSON.parse(read('.vector/agents.yaml'));
  write({
    '.vector/agents.yaml': agentsYaml({
      ...agents,
      broken: { command: "sh '<instruction>'", acp: `sh -c "echo '{oops'; sleep 600"` },
    }),
  });
  expect(await work('', '--agent', 'broken')).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('ACP'),
  });
  const { id } = await begin('do: yes');
  await expect
    .poll(() => existsSync(`${root}/.git/vector-workbench/runs-/${id}/events.old.jsonl`))
    .toBe(true);
  expect((await ok('run', 'stop', id)).status).toBe('stopped');
  expect(JSON.stringify(await ok('run', 'log', id)).length).toBeLessThan(6 * 2 ** 20);
});

it('keeps the work of a deleted worktree, and a damaged record costs only its own run', async () => {
  const { work, changed, ok, read, write, attempt } = await openRuns();
  const [run, other] = await Promise.all([work(`echo new > new.txt; ${TICK}`, 'shop-a1'), work('true')]);
  rmSync(run.worktree, { recursive: true });
  write({ [`.git/vector-workbench/runs-/${other.id}.json`]: '{"vers' });
  expect(await attempt(['run', 'list'])).toMatchObject({
    json: [{ id: run.id }],
    stderr: expect.stringContaining(other.id),
  });
  expect(await changed(run.id)).toEqual([`modified ${TASK}`, 'added new.txt']);
  await ok('run', 'merge', run.id);
  expect(read('new.txt')).toBe('new\n');
});

it('records launches in a terminal, and starts a task of the vault there too', async () => {
  const { ok, attempt, read } = await openRuns({
    ...promptVault,
    'doc/task/todo/task-00001-sweep.md': '---\ntitle: Sweep\nstatus: todo\n---\n\n- [ ] The floor\n',
    '.vector/agents.yaml': agentsYaml({ robo: standInAgent(), bad: standInAgent('--no-fetch --exit=2') }),
  });
  await ok('task', 'start', 'a1', '--agent', 'robo');
  await attempt(['agent', 'run', '--prompt', 'prompts-00001-build', '--agent', 'bad']);
  await ok('task', 'start', 'task-00001-sweep', '--agent', 'robo');
  expect(await ok('run', 'list')).toMatchObject([
    { status: 'done', agent: 'robo', item: 'shop-a1' },
    { status: 'failed', agent: 'bad' },
    { status: 'done', item: 'task-00001-sweep' },
  ]);
  expect(read(TASK)).toContain('status: in-progress');
  expect(read('.stand-in/runs.jsonl')).toMatch(/vwb item status task-00001-sweep done.*The floor/);
});
