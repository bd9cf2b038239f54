// Stands in for an agent that speaks ACP. Its prompt is a JSON list of what to do, and it ends by saying the
// answers to its permission requests.
import { createInterface } from 'node:readline';

const send = message => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const update = update => send({ method: 'session/update', params: { sessionId: 'one', update } });
const say = text => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
const options = ['allow_always', 'allow_once', 'reject_once'].map(kind => ({
  kind,
  name: kind,
  optionId: kind,
}));
let onAnswer;

async function work(steps) {
  const answers = [];
  for (const [id, step] of steps.entries()) {
    if (step.say) say(step.say);
    if (step.update) update(step.update);
    if (step.print) process.stdout.write(step.print.repeat(step.times ?? 1));
    if (step.exit) process.stderr.write('Error: out of luck\n', () => process.exit(step.exit));
    if (step.hang || step.exit || step.print) await new Promise(() => {});
    if (step.stop) return step.stop;
    if (!step.ask) continue;
    const toolCallId = `call-${id}`;
    update({ sessionUpdate: 'tool_call', toolCallId, title: 'A step', ...step.ask });
    send({
      id,
      method: 'session/request_permission',
      params: { sessionId: 'one', toolCall: { toolCallId }, options },
    });
    answers.push((await new Promise(resolve => (onAnswer = resolve))).outcome.optionId);
  }
  say(answers.join());
  return 'end_turn';
}

createInterface(process.stdin).on('line', async line => {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) onAnswer(result);
  if (method === 'initialize') send({ id, result: { protocolVersion: 1 } });
  if (method === 'session/new') send({ id, result: { sessionId: 'one' } });
  if (method === 'session/cancel') process.exit();
  if (method === 'session/prompt')
    send({ id, result: { stopReason: await work(JSON.parse(params.prompt[0].text)) } });
});
