// Stands in for a Mimir server on a loopback port. It is written from notes on that server's behaviour, with its faults:
// it ignores dependencies, misorders groups, calls a run completed after a task threw, and sends a cancellation twice.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { runInNewContext } from 'node:vm';
import { onTestFinished } from 'vitest';
import { writeFiles } from '../../src/testing/fixtures';

function stagesOf(tasks) {
  const isLoose = task => task.parallelGroup === null || task.parallelGroup === undefined;
  const stages = tasks.filter(isLoose).map(task => [task]);
  const groups = new Set(tasks.filter(task => !isLoose(task)).map(task => task.parallelGroup));
  for (const group of [...groups].sort((a, b) => a - b)) {
    const members = tasks.filter(task => task.parallelGroup === group);
    stages.splice(tasks.slice(0, tasks.indexOf(members[0])).filter(isLoose).length, 0, members);
  }
  return stages;
}

function transform({ lambdaScript }, inputs) {
  if (!lambdaScript) return inputs.join('\n\n---\n\n');
  if (!lambdaScript.includes('module.exports')) return '';
  const module = { exports: undefined };
  runInNewContext(lambdaScript, { module });
  return module.exports({ tasks: inputs.map(workerOutput => ({ workerOutput })) });
}

const withDatabaseIntegers = record =>
  Object.fromEntries(
    Object.entries(record).map(([key, value]) => [
      key,
      Number.isInteger(value) ? { low: value, high: 0 } : value,
    ]),
  );

const frame = (event, data) => `event: ${event}\ndata: ${JSON.stringify(data)}\n\n`;

export async function standInMimir({ token = undefined } = {}) {
  const runs = new Map();
  const history = [];
  const mimir = {
    url: '',
    requests: [],
    /** The ids of the agent tasks that were worked on, in order. */
    worked: [],
    /** By task id: `fail`, `throw`, or a promise to wait for. */
    fates: {},
    plan: {},
    chat: ['Hello from ', 'the server.'],
    listeners: () => [...runs.values()].flatMap(run => [...run.streams]).length,
    dropStreams: () => runs.forEach(run => run.streams.forEach(stream => stream.destroy())),
    restart() {
      mimir.dropStreams();
      runs.clear();
    },
    /** Makes it the server in the user's own config, below this XDG_CONFIG_HOME. */
    setFor: ({ XDG_CONFIG_HOME }) =>
      writeFiles(XDG_CONFIG_HOME, { 'vector-workbench/config.yaml': `mimir:\n  url: ${mimir.url}/\n` }),
  };

  async function execute(run, tasks) {
    const emit = (event, data) => run.streams.forEach(stream => stream.write(frame(event, data)));
    const [outputs, results, files] = [new Map(), [], new Map()];
    const work = async task => {
      const about = { taskId: task.id, taskTitle: task.title };
      const inputs = (task.dependencies ?? []).filter(id => outputs.has(id)).map(id => outputs.get(id));
      const isAgent = task.taskType !== 'transformer';
      run.taskStatuses[task.id] = 'executing';
      emit('task-start', about);
      if (isAgent) mimir.worked.push(task.id);
      const fate = await mimir.fates[task.id];
      if (isAgent && (fate === 'throw' || !task.qcRole)) {
        run.taskStatuses[task.id] = 'failed';
        emit('task-fail', { ...about, error: 'No QC role' });
        return false;
      }
      const passed = fate !== 'fail';
      if (isAgent) {
        emit('worker-start', { ...about, attemptNumber: 2, message: 'Worker started' });
        emit('qc-complete', {
          ...about,
          passed,
          score: passed ? 90 : 20,
          gap: passed ? undefined : { feedback: 'Wrong' },
        });
      }
      outputs.set(task.id, isAgent ? `${task.id}(${inputs})` : transform(task, inputs));
      files.set(
        `${task.id}-${passed ? 'output' : 'FAILURE-REPORT'}.md`,
        passed ? `# Task Output: ${task.id}\n\n${outputs.get(task.id)}` : 'Report',
      );
      results.push({ taskId: task.id, status: passed ? 'success' : 'failure' });
      run.taskStatuses[task.id] = passed ? 'completed' : 'failed';
      emit(passed ? 'task-complete' : 'task-fail', { ...about, status: results.at(-1).status });
      return passed;
    };
    for (const stage of stagesOf(tasks))
      if (run.cancelled || (await Promise.all(stage.map(work))).includes(false)) break;
    const successful = results.filter(({ status }) => status === 'success').length;
    const failed = results.length - successful;
    Object.assign(run, { files, status: run.cancelled ? 'cancelled' : failed ? 'failed' : 'completed' });
    const { executionId, status } = run;
    history.push({
      executionId,
      status,
      tasksTotal: tasks.length,
      tasksSuccessful: successful,
      tasksFailed: failed,
      startTime: { year: {} },
      results,
    });
    emit(run.cancelled ? 'execution-cancelled' : 'execution-complete', {
      status,
      successful,
      failed,
      total: tasks.length,
      results,
    });
  }

  function chat(response) {
    response.write(': thinking\n\n');
    for (const piece of mimir.chat) {
      if (piece instanceof Error)
        return response.end(frame('error', { error: piece.message, type: 'error' }));
      response.write(`data: ${JSON.stringify({ choices: [{ delta: { content: piece } }] })}\n\n`);
    }
    response.end('data: {"choices":[{"delta":{},"finish_reason":"stop"}]}\n\ndata: [DONE]\n\n');
  }

  const server = createServer(async (request, response) => {
    const [, top, route, id, name] = request.url.split('?')[0].split('/').map(decodeURIComponent);
    const body = request.headers['content-type'] ? await json(request) : undefined;
    mimir.requests.push({ route, body });
    const send = (reply, status = 200) =>
      response.writeHead(status).end(typeof reply === 'string' ? reply : JSON.stringify(reply));
    if (top === 'v1') return chat(response);
    if (token && request.headers.authorization !== `Bearer ${token}`)
      return send({ error: 'Unauthorized' }, 401);
    if (route === 'preambles')
      return send(id ? `Preamble ${id}` : { preambles: [{ name: 'mimir-v2' }, { name: 'debug' }] });
    if (route === 'generate-plan') return send(mimir.plan);
    if (route === 'executions') {
      const past = history.find(({ executionId }) => executionId === id);
      return send(
        id
          ? { summary: past ? withDatabaseIntegers(past) : null, taskExecutions: past?.results ?? [] }
          : { executions: history },
      );
    }
    if (route === 'execute-workflow') {
      const executionId = `exec-${Date.now() + runs.size}`;
      const taskStatuses = Object.fromEntries(body.tasks.map(task => [task.id, 'pending']));
      runs.set(executionId, {
        executionId,
        status: 'running',
        taskStatuses,
        streams: new Set(),
        files: new Map(),
      });
      void execute(runs.get(executionId), body.tasks);
      return send({ success: true, executionId });
    }
    const run = runs.get(id);
    const state = run && { status: run.status, taskStatuses: run.taskStatuses };
    if (route === 'execution-stream') {
      response.write(frame('init', state ?? { status: 'pending' }));
      run?.streams.add(response);
      return response.on('close', () => run?.streams.delete(response));
    }
    if (!run) return send({ error: 'Execution not found' }, 404);
    if (route === 'execution-state') return send(state);
    if (route === 'execution-deliverables')
      return send({
        deliverables: [...run.files].map(([filename, text]) => ({ filename, size: text.length })),
      });
    if (route === 'execution-deliverable')
      return run.files.has(name) ? send(run.files.get(name)) : send({ error: 'No file' }, 404);
    if (route !== 'cancel-execution') return send('<html>Not found</html>', 404);
    if (run.status !== 'running') return send({ error: 'Not running' }, 400);
    run.cancelled = true;
    run.streams.forEach(stream =>
      stream.write(frame('execution-cancelled', { executionId: id, message: 'Cancelled' })),
    );
    send({ success: true });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  mimir.url = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => void server.close().closeAllConnections());
  return mimir;
}
