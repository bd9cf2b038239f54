import type { PluginContext } from '../../../src/api';
import type { ServerCommand, Turn, TurnResult } from '../contract';

/** What is added to a person's command. */
export interface Additions {
  args?: string[];
  env?: Record<string, string>;
}

/** Writes a private file that lasts as long as the launch, and gives its path. */
export type WriteFile = (text: string) => Promise<string>;

/** How one well-known CLI gets our server and a prompt, and works unattended. */
export interface Preset {
  /** Its program's name. */
  name: string;
  /** Gives one interactive launch our server, and lets it use our tools. */
  attach(server: ServerCommand, writeFile: WriteFile): Additions | Promise<Additions>;
  /** Set if `attach` cannot name a server, so that the CLI's own settings must. */
  needsRegistration?: boolean;
  /** Whether the CLI would change this prompt if it came as an argument. */
  altersPrompt?(prompt: string, root: string): boolean;
  /** The unattended form of the person's interactive command, with their flags. */
  unattended(command: string): string;
  /** For a CLI that does no unattended work in a folder that the person has not trusted. */
  trust?: {
    /** Undefined if the person has not said. */
    isGiven(ctx: PluginContext): Promise<boolean | undefined>;
    /** Carries that trust to one process, such as one in a worktree. */
    env: Record<string, string>;
    remedy: string;
  };
  run(ctx: PluginContext, turn: Turn, writeFile: WriteFile): Promise<TurnResult>;
}

/** The form that Claude Code and Copilot read. */
export function mcpConfig({ name, ...server }: ServerCommand, more: object = {}): string {
  return JSON.stringify({ mcpServers: { [name]: { ...server, ...more } } });
}

/** A check may take long, and most CLIs give a tool only a minute or so. */
export const TOOL_TIMEOUT_SECONDS = 3600;

export const missingServer = (cause: string): string =>
  `The agent could not start our MCP server, so it has none of our tools. ${cause}`;
