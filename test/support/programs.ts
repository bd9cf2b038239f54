// The built programs, as real processes.
import { spawn } from 'node:child_process';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';
import { dist } from './project';

export const programPath = (name = 'vector-workbench') => `${dist}/bin/${name}.cjs`;

/** Runs the command line in the project's root. `json` is the parsed standard output. */
export function vwb(
  project,
  args: string[],
  { stdin = '', env = {}, cwd = project.root, program = 'vector-workbench' } = {},
) {
  const child = spawn(process.execPath, [programPath(program), ...args], {
    cwd,
    env: { ...process.env, ...project.env, ...env },
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', text => (output[name] += text));
  child.stdin.on('error', () => {}).end(stdin);
  return new Promise<{ code: number; stdout: string; stderr: string; json }>((resolve, reject) => {
    child.on('error', reject).on('close', code =>
      resolve({
        code,
        ...output,
        json: args.includes('--json') && output.stdout ? JSON.parse(output.stdout) : undefined,
      }),
    );
  });
}

/** The SDK's client, connected to `mcp-vector` over stdio. `call` gives the result's text. */
export async function connectMcp(project, args: string[] = [], env = {}) {
  const client = new Client({ name: 'test', version: '1' });
  const options = { cwd: project.root, env: { ...process.env, ...project.env, ...env } };
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [programPath('mcp-vector'), ...args],
      ...options,
    }),
  );
  onTestFinished(() => client.close());
  return {
    client,
    tools: async () => (await client.listTools()).tools.map(({ name }) => name),
    async call(name: string, input = {}) {
      const { content, isError = false } = await client.callTool({ name, arguments: input });
      return { text: content[0].text, isError };
    },
  };
}
