import { existsSync, mkdirSync, readFileSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterEach, vi } from 'vitest';
import { AgentLauncher } from '../../../plugins/agent-launcher/contract';
import { agentsYaml, promptVault, standInRuns } from '../../support/agents';
import { openContext } from '../../support/project';

afterEach(() => vi.unstubAllEnvs());

export const BUILD = { prompt: { id: 'prompts-00001-build' }, variables: { what: 'it' }, title: 'Test' };

/** A project with a temp folder and a home of its own. Agents run in the foreground. */
export async function openLauncher({ files = {}, ...options } = {}) {
  const { project, ctx } = await openContext({
    files: { ...promptVault, '.vector/agents.yaml': agentsYaml(), ...files },
    requires: ['agent-launcher'],
    ...options,
  });
  const [temp, home] = ['temp', 'home'].map(name => join(project.root, '..', name));
  for (const folder of [temp, home]) mkdirSync(folder);
  const env = { ...project.env, TMPDIR: temp, HOME: home, SHELL: '/bin/sh' };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  for (const name of ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'COPILOT_HOME', 'GEMINI_CLI_HOME'])
    vi.stubEnv(name, undefined);
  const launcher = ctx.use(AgentLauncher);
  const folder = join(temp, 'vector/instructions');
  return {
    project,
    ctx,
    launcher,
    temp,
    home,
    folder,
    runs: () => standInRuns(project.root),
    instructionFiles: () => (existsSync(folder) ? readdirSync(folder) : []),
    launch: async (request = {}) => (await launcher.launch({ ...BUILD, ...request })).ended,
  };
}

/** Replaces the terminal, as the editor part does. Records each request with the instruction that it carries. */
export function recordTerminals({ ctx, folder }) {
  const opened = [];
  ctx.use('agent-launcher.terminals').fill({
    shell: () => ({ path: '/bin/sh', dialect: 'posix' }),
    async open(request) {
      const id = /instruction[ -]([0-9a-f-]{36})/.exec(request.line)[1];
      const instruction = readFileSync(join(folder, `vector-instruction-${id}.txt`), 'utf8');
      const terminal = { ...request, instruction };
      opened.push(terminal);
      const ended = new Promise(resolve => (terminal.end = resolve));
      const closed = new Promise(resolve => (terminal.close = resolve));
      return { ended, closed, reveal: () => (terminal.isRevealed = true) };
    },
  });
  return opened;
}

const tools = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'vector-workbench-tools');
const folders = [...process.env.PATH.split(delimiter), join(tools, 'powershell/bin')];

export const SHELL_NAMES = ['sh', 'dash', 'bash', 'zsh', 'fish', 'pwsh'];

/** The paths of those that this computer has. */
export const shells = SHELL_NAMES.flatMap(
  name => folders.map(folder => join(folder, name)).find(existsSync) ?? [],
);
