// Our MCP server as one launch gets it. src/hosts/mcp/launch.ts reads these variables.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { codeOf, messageOf, type PluginContext } from '../../src/api';
import { Gates } from '../gates/contract';
import type { AgentJob, ServerCommand } from './contract';
import { SERVER_COMMAND, SERVER_NAME } from './known-clis';
import { IS_WINDOWS } from './shell/shells';

/** Agents start servers with few variables, and these say where our approvals and caches are. */
const FOLDER_VARIABLES = ['XDG_CACHE_HOME', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME'];

export interface ServerRequest {
  root: string;
  job: AgentJob;
  prompt: string;
  /** The commands of the approved checks. */
  checks?: readonly string[];
  env?: Record<string, string>;
}

/** In the order of the prompt, since the server may not have room for all. One-word names count only in backticks. */
function toolsNamedIn(prompt: string, { actions }: PluginContext): string[] {
  const words = new Set(prompt.match(/\w+/g));
  return actions
    .list()
    .filter(({ surfaces }) => surfaces.includes('mcp'))
    .map(({ id, tool }) => tool ?? id.replace(/[.-]/g, '_'))
    .filter(name => (name.includes('_') && words.has(name)) || prompt.includes(`\`${name}\``))
    .sort((a, b) => prompt.indexOf(a) - prompt.indexOf(b));
}

export async function serverFor(
  ctx: PluginContext,
  { root, job, prompt, checks = [], env = {} }: ServerRequest,
): Promise<ServerCommand> {
  const { folder } = await ctx.project.launchers();
  const hashOf = (command: string): string => createHash('sha256').update(command).digest('hex').slice(0, 16);
  const variables = [
    ...FOLDER_VARIABLES.map(name => [name, process.env[name]]),
    ...Object.entries(env).filter(([name]) => name.startsWith('VECTOR_')),
    ['VECTOR_WORKBENCH_JOB', job],
    ['VECTOR_WORKBENCH_TOOLS', toolsNamedIn(prompt, ctx).join()],
    ['VECTOR_WORKBENCH_APPROVED', checks.map(hashOf).join()],
  ];
  return {
    name: SERVER_NAME,
    command: join(folder, IS_WINDOWS ? `${SERVER_COMMAND}.cmd` : SERVER_COMMAND),
    args: ['--root', root],
    env: Object.fromEntries(variables.filter(([, value]) => value)),
  };
}

export async function serverFault(ctx: PluginContext): Promise<string | undefined> {
  const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' })}\n`;
  try {
    const { command, args, env } = await serverFor(ctx, { root: ctx.project.root, job: 'task', prompt: '' });
    const { stdout, stderr } = await ctx.programs.run({
      argv: [command, ...args],
      env,
      input,
      timeoutMs: 60_000,
    });
    return stdout.includes('"get_instruction"') ? undefined : stderr.trim() || 'It listed no tools.';
  } catch (error) {
    return messageOf(error);
  }
}

/** The commands of the project's checks that the person lets an agent run. Declining one does not stop the launch. */
export async function approveChecks(ctx: PluginContext): Promise<string[]> {
  const { approvals, log } = ctx;
  const checks = await ctx
    .useOptional(Gates)
    ?.checks()
    .catch(error => void log.warn(`The agent cannot run the checks: ${messageOf(error)}`));
  const approved: string[] = [];
  for (const { name, command } of checks ?? []) {
    try {
      await approvals.allowRun(`the check "${name}"`, command);
      approved.push(command);
    } catch (error) {
      if (codeOf(error) !== 'cancelled') throw error;
    }
  }
  return approved;
}
