// Stands in for an agent, headless or with --acp. It runs the last line of its prompt that starts with "do: " in a
// shell, and appends what it was given to the file that --log names. Over ACP, a last line that starts with "ask: "
// is run only with permission, and one that starts with "edit: " asks to write that file.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';

const { values } = parseArgs({ options: { acp: { type: 'boolean' }, log: { type: 'string' } } });

function read(prompt, session) {
  const { VECTOR_RUN: run, VECTOR_PORT: port } = process.env;
  appendFileSync(
    values.log,
    `${JSON.stringify({ prompt, session, run, port, cwd: process.cwd(), pid: process.pid })}\n`,
  );
  const [, verb, line = ''] = [...prompt.matchAll(/^(?:> )?(do|ask|edit): (.*)$/gm)].at(-1) ?? [];
  return { verb, line };
}

const shell = (line, stdio) => once(spawn(line || 'true', { shell: true, stdio }), 'exit');

async function headless() {
  const [code] = await shell(read(await text(process.stdin)).line, 'inherit');
  console.log('I did it.');
  process.exitCode = code;
}

function acp() {
  const send = message => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
  let onAnswer, onCancel;

  async function turn({ sessionId, prompt }) {
    const update = body => send({ method: 'session/update', params: { sessionId, update: body } });
    const say = words =>
      update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: words } });
    const plan = status =>
      update({ sessionUpdate: 'plan', entries: [{ content: 'Make the change', priority: 'high', status }] });
    const { verb, line } = read(prompt[0].text, sessionId);
    const toolCall =
      verb === 'edit'
        ? { toolCallId: 'step', title: `Write ${line}`, kind: 'edit', locations: [{ path: resolve(line) }] }
        : { toolCallId: 'step', title: 'Run a command', kind: 'execute', rawInput: { command: line } };
    plan('in_progress');
    say('I will start ');
    say('now.');
    update({ sessionUpdate: 'tool_call', status: 'pending', ...toolCall });
    let isAllowed = true;
    if (verb === 'ask' || verb === 'edit') {
      const options = ['allow_once', 'reject_once'].map(kind => ({ kind, name: kind, optionId: kind }));
      send({ id: 'ask', method: 'session/request_permission', params: { sessionId, toolCall, options } });
      isAllowed = (await new Promise(done => (onAnswer = done))).outcome.optionId === 'allow_once';
    }
    if (isAllowed && verb === 'edit') writeFileSync(line, 'edited\n');
    else if (isAllowed) await shell(line, ['ignore', 'ignore', 'inherit']);
    update({
      sessionUpdate: 'tool_call_update',
      toolCallId: 'step',
      status: isAllowed ? 'completed' : 'failed',
    });
    plan('completed');
    say(isAllowed ? 'I did it.' : 'I was not allowed.');
    return { stopReason: 'end_turn', usage: { inputTokens: 1000, outputTokens: 200, totalTokens: 1200 } };
  }

  const methods = {
    initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }),
    'session/new': () => ({ sessionId: `session-${process.pid}` }),
    'session/load': () => ({}),
    'session/prompt': params => Promise.race([turn(params), new Promise(done => (onCancel = done))]),
  };
  createInterface({ input: process.stdin }).on('line', async line => {
    const { id, method, params, result } = JSON.parse(line);
    if (method === 'session/cancel') onCancel?.({ stopReason: 'cancelled' });
    else if (method) send({ id, result: await methods[method](params) });
    else onAnswer(result);
  });
}

if (values.acp) acp();
else await headless();
