import { expect, it } from 'vitest';
import { standInMimir } from '../../support/mimir';
import { vwb } from '../../support/programs';
import { PATH, openWorkflow, statusesOf, task, transformer } from './support';

const files = { '.vector/workbench.yaml': 'plugins: { workflows: { runner: mimir } }' };
const chain = [task('a'), task('b', ['a']), task('c', ['b'])];

async function onServer(workflow, options?) {
  const [mimir, opened] = await Promise.all([standInMimir(options), openWorkflow(workflow, { files })]);
  mimir.setFor(opened.project.env);
  /** Starts a run whose task `id` waits, and resolves once we are listening to it. */
  const heldAt = async id => {
    let release;
    mimir.fates[id] = new Promise(resolve => (release = resolve));
    const started = await opened.workflows.start(PATH);
    await expect.poll(async () => statusesOf(await opened.workflows.state(started.id))[id]).toBe('running');
    return { ...started, release };
  };
  const handOver = tasks =>
    fetch(`${mimir.url}/api/execute-workflow`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ tasks }),
    }).then(response => response.json());
  return { ...opened, mimir, heldAt, handOver };
}

it('gets the right order and scripts from a server that would get them wrong', async () => {
  const grouped = chain.map((one, n) => ({ ...one, parallelGroup: n + 1, qcRole: 'QC' }));
  const lambdas = [
    { id: 'up', script: 'function transform(i) { return i.tasks[0].workerOutput.toUpperCase() }' },
  ];
  const tasks = [transformer('loud', ['c'], undefined, { lambdaId: 'up' }), ...grouped, task('no-qc')];
  const { mimir, run, outputOf, handOver, starts } = await onServer({ tasks, lambdas });
  await handOver(grouped);
  await expect.poll(() => mimir.worked).toEqual(['c', 'b', 'a']);
  mimir.worked.length = 0;
  const result = await run();
  expect([result.status, mimir.worked, starts()]).toEqual(['completed', ['a', 'b', 'c', 'no-qc'], []]);
  await expect.poll(mimir.listeners).toBe(0);
  mimir.restart();
  expect(await outputOf(result, 'loud')).toBe('C(B(A()))');
});

it('fails a run that the server calls completed, and resumes with the outputs so far', async () => {
  const { mimir, heldAt, resume, outputOf } = await onServer(chain);
  const { id, ended, release } = await heldAt('b');
  release('throw');
  expect(await ended).toMatchObject({
    status: 'failed',
    tasks: [{ status: 'completed' }, { status: 'failed', error: 'No QC role' }, { status: 'skipped' }],
  });
  mimir.fates = {};
  expect(await outputOf(await resume(id), 'c')).toBe('c(b(a()))');
  expect(mimir.worked).toEqual(['a', 'b', 'b', 'c']);
});

it('follows a dropped stream, and copies the review and the report', async () => {
  const { mimir, heldAt, workflows } = await onServer(chain);
  const { id, ended, release } = await heldAt('a');
  mimir.dropStreams();
  await expect.poll(() => mimir.requests.filter(({ route }) => route === 'execution-stream').length).toBe(2);
  release('fail');
  expect((await ended).tasks[0]).toMatchObject({
    status: 'failed',
    attempts: 2,
    qc: { score: 20, feedback: 'Wrong' },
  });
  expect(await workflows.readDeliverable(id, 'a-FAILURE-REPORT.md')).toBe('Report');
});

it('waits for the second cancellation, and keeps what the last task made', async () => {
  const { mimir, heldAt, workflows, outputOf } = await onServer(chain);
  const { id, ended, release } = await heldAt('a');
  await workflows.cancel(id);
  await expect.poll(() => mimir.requests.at(-1).route).toBe('cancel-execution');
  release();
  const run = await ended;
  expect([run.status, statusesOf(run)]).toEqual([
    'cancelled',
    { a: 'completed', b: 'cancelled', c: 'cancelled' },
  ]);
  expect(await outputOf(run, 'a')).toBe('a()');
});

it('joins a run again that went on without us, and gives up one that the server forgot', async () => {
  const { mimir, heldAt, project } = await onServer(chain);
  const { id, ended, release } = await heldAt('b');
  await project.reopen();
  expect((await ended).status).toBe('interrupted');
  release();
  expect((await project.run('workflow.resume', { run: id })).status).toBe('completed');
  expect(mimir.worked).toEqual(['a', 'b', 'c']);

  mimir.fates.a = new Promise(() => {});
  await expect.poll(mimir.listeners).toBe(0);
  const second = project.run('workflow.run', { file: PATH });
  await expect.poll(mimir.listeners).toBe(1);
  mimir.restart();
  expect(await second).toMatchObject({ status: 'failed', error: expect.stringContaining('no longer knows') });
});

it('refuses to resume by an id that the server cannot have given', async () => {
  const { heldAt, project } = await onServer(chain);
  const { id, ended, release } = await heldAt('b');
  await project.reopen();
  await ended;
  release();
  const path = `.vector/runs/${id}/run.json`;
  await project.write({
    [path]: JSON.stringify({ ...JSON.parse(await project.read(path)), executionId: '../other' }),
  });
  expect(await project.run('workflow.resume', { run: id })).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('"executionId" in run.json'),
  });
});

it("lists the server's own runs with their true status, and safe names", async () => {
  const { mimir, workflows, run, handOver } = await onServer(chain);
  const { executionId } = await handOver([task('../../x', [], { qcRole: 'QC' }), task('throws')]);
  const ours = await run();
  const listed = Object.fromEntries((await workflows.history()).map(({ id, status }) => [id, status]));
  expect(listed).toEqual({ [ours.id]: 'completed', [executionId]: 'failed' });
  const [{ name }] = await workflows.deliverables(executionId);
  expect([name, await workflows.readDeliverable(executionId, name)]).toEqual(['x-output-1.md', '../../x()']);
  mimir.restart();
  expect(await workflows.state(executionId)).toMatchObject({ status: 'failed', completed: 1, total: 2 });
});

it('sends the token of the environment, and says when one is missing', async () => {
  const { project } = await onServer(chain, { token: 's3cret' });
  const run = env => vwb(project, ['workflow', 'run', PATH, '--json'], { env });
  const [without, withToken] = await Promise.all([
    run({ VECTOR_MIMIR_TOKEN: '' }),
    run({ VECTOR_MIMIR_TOKEN: 's3cret' }),
  ]);
  expect([without.code, without.json.error, withToken.code]).toEqual([
    1,
    expect.stringMatching(/401.*VECTOR_MIMIR_TOKEN/),
    0,
  ]);
});

it('never falls back to the local runner, or drops an approval', async () => {
  const unset = await openWorkflow(chain, { files });
  await expect(unset.run()).rejects.toMatchObject({ code: 'no-server' });
  const { mimir, run } = await onServer([task('a', [], { approval: true })]);
  await expect(run()).rejects.toThrow('needs an approval');
  expect([mimir.requests, unset.starts()]).toEqual([[], []]);
});

it("checks the server's plan", async () => {
  const { mimir, workflows } = await onServer([]);
  mimir.plan = { overview: { goal: 'Ship' }, tasks: chain };
  expect(await workflows.draft('Ship it')).toMatchObject({
    name: 'Ship it',
    tasks: [{ id: 'a' }, { id: 'b' }, { id: 'c' }],
  });
  mimir.plan = { tasks: [task('a', ['z'])] };
  await expect(workflows.draft('Ship it')).rejects.toMatchObject({ code: 'no-draft' });
});
