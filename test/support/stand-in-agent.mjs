// Stands in for an agent CLI. It fetches its instruction from `mcp-vector` on its PATH, as a real one would, and
// appends what it saw to .stand-in/runs.jsonl in its working folder.
//   --name=N     recorded as `name`
//   --no-fetch   records its arguments only
//   --headless   reads the prompt from standard input, and prints "Answer: " and the prompt
//   --wait       keeps running until the file .stand-in/release exists
//   --exit=N     ends with this code
import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';

const words = process.argv.slice(2);
const isOption = word => /^--(name=|no-fetch$|headless$|wait$|exit=)/.test(word);
const options = Object.fromEntries(words.filter(isOption).map(word => word.slice(2).split('=')));
const args = words.filter(word => !isOption(word));

/** The SDK passes the server only a few variables, as real clients do. */
async function fetchInstruction(id) {
  const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
  const { StdioClientTransport } = await import('@modelcontextprotocol/sdk/client/stdio.js');
  const { XDG_CACHE_HOME, XDG_CONFIG_HOME } = process.env;
  const client = new Client({ name: 'stand-in', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: 'mcp-vector', env: { XDG_CACHE_HOME, XDG_CONFIG_HOME } }),
  );
  const { content, isError } = await client.callTool({ name: 'get_instruction', arguments: { id } });
  await client.close();
  return { [isError ? 'error' : 'instruction']: content[0].text };
}

const id = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/.exec(args.join(' '))?.[0];
const run = { name: options.name, args, id, cwd: process.cwd(), pid: process.pid };
if ('headless' in options) {
  run.prompt = await text(process.stdin);
  process.stdout.write(`Answer: ${run.prompt}`);
} else if (!('no-fetch' in options)) {
  Object.assign(run, await fetchInstruction(id).catch(error => ({ error: String(error) })));
  console.log(run.error ?? `The stand-in agent got an instruction of ${run.instruction.length} characters.`);
}
mkdirSync('.stand-in', { recursive: true });
appendFileSync('.stand-in/runs.jsonl', `${JSON.stringify(run)}\n`);
while ('wait' in options && existsSync('.stand-in') && !existsSync('.stand-in/release')) await setTimeout(50);
process.exitCode = Number(options.exit ?? 0);
