// What the well-known agent CLIs document about themselves.
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { AgentDefinition } from './contract';
import { programName, programOf } from './shell/shells';

export const SERVER_NAME = 'vector';
export const SERVER_COMMAND = 'mcp-vector';

export interface KnownCli {
  name: string;
  /** These allow edits in the workspace and our MCP tools, and never switch permission checks off. */
  headlessArguments: string;
  /** The project files that may register MCP servers. A new registration goes to the first that exists. */
  projectFiles: [string, ...string[]];
  userFiles(): string[];
  /** The key that holds the servers. */
  key: string;
  entry: Record<string, unknown>;
}

const folder = (variable: string, fallback: string): string =>
  process.env[variable] || join(homedir(), fallback);
const entry = { command: SERVER_COMMAND, args: [] };

export const KNOWN_CLIS: readonly KnownCli[] = [
  {
    name: 'claude',
    headlessArguments: `-p --permission-mode acceptEdits --allowedTools mcp__${SERVER_NAME}`,
    projectFiles: ['.mcp.json'],
    userFiles: () => [join(folder('CLAUDE_CONFIG_DIR', ''), '.claude.json')],
    key: 'mcpServers',
    entry,
  },
  {
    name: 'codex',
    headlessArguments: 'exec --sandbox workspace-write -',
    projectFiles: ['.codex/config.toml'],
    userFiles: () => [join(folder('CODEX_HOME', '.codex'), 'config.toml')],
    key: 'mcp_servers',
    entry,
  },
  {
    name: 'copilot',
    headlessArguments: `-s --no-ask-user --allow-tool=write --allow-tool=${SERVER_NAME}`,
    projectFiles: ['.mcp.json', '.github/mcp.json'],
    userFiles: () => [join(folder('COPILOT_HOME', '.copilot'), 'mcp-config.json')],
    key: 'mcpServers',
    entry,
  },
  {
    name: 'gemini',
    headlessArguments: '--approval-mode auto_edit',
    projectFiles: ['.gemini/settings.json'],
    userFiles: () => [join(homedir(), '.gemini', 'settings.json')],
    key: 'mcpServers',
    entry,
  },
  {
    name: 'opencode',
    headlessArguments: 'run',
    projectFiles: ['opencode.json', 'opencode.jsonc'],
    userFiles: () =>
      ['opencode.json', 'opencode.jsonc'].map(name =>
        join(folder('XDG_CONFIG_HOME', '.config'), 'opencode', name),
      ),
    key: 'mcp',
    entry: { type: 'local', command: [SERVER_COMMAND] },
  },
];

export function cliOf(command: string): KnownCli | undefined {
  return KNOWN_CLIS.find(({ name }) => name === programName(programOf(command)));
}

export function withDefaultHeadless(agent: AgentDefinition): AgentDefinition {
  const cli = cliOf(agent.command);
  if (agent.headless || !cli) return agent;
  const program = programOf(agent.command);
  return { ...agent, headless: `${/\s/.test(program) ? `"${program}"` : program} ${cli.headlessArguments}` };
}
