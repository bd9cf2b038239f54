// Where the well-known agent CLIs keep their MCP servers. How each is started is in presets/.
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { AgentDefinition } from './contract';
import { programName, programOf } from './shell/shells';

export const SERVER_NAME = 'vector';
export const SERVER_COMMAND = 'mcp-vector';

export const OPENCODE_SCHEMA = 'https://opencode.ai/config.json';

export interface KnownCli {
  name: string;
  /** Its plain-text form, which `agent list` has always given as `headless`. Our own work goes through its preset. */
  headlessArguments: string;
  /** The project files that may register MCP servers. A new registration goes to the first that exists. */
  projectFiles: [string, ...string[]];
  userFiles(): string[];
  /** The key that holds the servers. */
  key: string;
  entry: Record<string, unknown>;
  /** What a new settings file starts as. */
  emptyFile?: string;
}

const folder = (variable: string, fallback: string): string =>
  process.env[variable] || join(homedir(), fallback);
export const geminiFolder = (): string => join(folder('GEMINI_CLI_HOME', ''), '.gemini');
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
    userFiles: () => [join(geminiFolder(), 'settings.json')],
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
    // OpenCode would add this itself, in the middle of someone's work.
    emptyFile: `{\n  "$schema": "${OPENCODE_SCHEMA}"\n}\n`,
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
