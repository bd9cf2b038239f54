// The built programs, as real processes.
import { spawn } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';
import { cacheHome } from '../../src/core/installation';
import { dist, repository } from './project';

export const programPath = (name = 'vector-workbench') => `${dist}/bin/${name}.cjs`;

/** Each test has a cache of its own, in which its processes would compile all of our code anew. */
function shareCompiledCode({ env }) {
  if (!env?.XDG_CACHE_HOME) return;
  const shared = `${repository}node_modules/.cache/compiled-code`;
  try {
    for (const folder of [shared, cacheHome(env)]) mkdirSync(folder, { recursive: true, mode: 0o700 });
    symlinkSync(shared, join(cacheHome(env), 'code'), 'junction');
  } catch {
    // It is linked already, or the test has put something of its own there.
  }
}

/** Runs the command line in the project's root. `json` is the parsed standard output. */
export function vwb(
  project,
  args: string[],
  { stdin = '', env = {}, cwd = project.root, program = 'vector-workbench' } = {},
) {
  shareCompiledCode(project);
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
  shareCompiledCode(project);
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
