// Stands in for a coding agent. It does what a real one does first: it reads the id out of its launch message and
// asks the "vector" MCP server for the instruction. Then it prints that and stops. It calls no model.
// The one job that it can do is the task made of the RFC's section on reminders.
import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const message = process.argv[2] ?? '';
const id = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/.exec(message)?.[0];
if (!id) {
  console.error(
    'demo-agent: the launch message holds no instruction id. Start me from a button in a document.',
  );
  process.exit(2);
}
console.log(`demo-agent was told: ${message}`);

const program = process.env.VECTOR_WORKBENCH ?? 'vector-workbench';
const stdio = ['pipe', 'pipe', 'inherit'];
// On Windows the launcher is a .cmd file, which only a shell can start.
const server =
  process.platform === 'win32'
    ? spawn(`"${program}" mcp`, { shell: true, stdio })
    : spawn(program, ['mcp'], { stdio });
const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
const send = body => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...body })}\n`);

async function request(method, params) {
  send({ id: method, method, params });
  for (let line; !(line = await replies.next()).done;) {
    const reply = JSON.parse(line.value);
    if (reply.id === method && reply.error) throw new Error(reply.error.message);
    if (reply.id === method) return reply.result;
  }
  throw new Error('The MCP server closed without an answer.');
}

await request('initialize', {
  protocolVersion: '2025-06-18',
  capabilities: {},
  clientInfo: { name: 'demo-agent', version: '1' },
});
send({ method: 'notifications/initialized' });
const { content, isError } = await request('tools/call', { name: 'get_instruction', arguments: { id } });
server.stdin.end();

if (isError) {
  console.error(content[0].text);
  process.exitCode = 1;
} else {
  const withoutFrontmatter = content[0].text.replace(/^---\r?\n[^]*?\n---\r?\n/, '').trim();
  console.log(`demo-agent fetched this over MCP:\n\n${withoutFrontmatter}\n`);
  console.log(addReminders(withoutFrontmatter) ?? 'A real agent would start work now.');
}

/** It learns which file to change from the context that came with the task. */
function addReminders(instruction) {
  const task = /Its file is (\S+\.md)/.exec(instruction)?.[1];
  const source = /# Source files\n- (\S+)/.exec(instruction)?.[1];
  if (!task || !source || !instruction.includes('- [ ] Add `isDueSoon`')) return undefined;
  if (!readFileSync(source, 'utf8').includes('isDueSoon'))
    appendFileSync(
      source,
      '\nexport function isDueSoon(loan, today) {\n  return !isOverdue(loan, today) && loan.due - today < DAY_MS;\n}\n',
    );
  writeFileSync(task, readFileSync(task, 'utf8').replace('- [ ]', '- [x]'));
  return `I added isDueSoon to ${source}, and ticked the task.`;
}
