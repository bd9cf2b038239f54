// One unattended turn of an agent, and the drivers that run it.
import type { AgentDefinition, AgentJob, HeadlessResult } from './contract';

/** An agent that was chosen and approved for unattended work. It is plain JSON, so another process can run it. */
export interface PreparedAgent {
  name: string;
  /** `headless`, `acp`, a preset such as `codex`, or the id of a plugin's driver. */
  driver: string;
  /** The shell command that was approved. */
  command: string;
  /** The login shell's PATH, when only that has the program. */
  searchPath?: string;
  /** The commands of the project's checks that the person approved. Our server runs no others for it. */
  checks?: string[];
  /** Carries the trust that the person gave its CLI in the project, to a worktree too. */
  env?: Record<string, string>;
}

export type StepKind = 'read' | 'edit' | 'execute' | 'fetch' | 'other';

export interface PermissionRequest {
  /** Deleting and moving count as `edit`, and searching as `read`. */
  kind: StepKind;
  title: string;
  /** Absolute. Empty when the agent names none. */
  paths: string[];
  command?: string;
  /** The tool's name, if it is one of our MCP server's. */
  ownTool?: string;
}

export interface Usage {
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
}

export interface PlanEntry {
  text: string;
  status: 'pending' | 'in_progress' | 'completed';
}

/** A tool call. It is reported again, whole and under the same id, when it changes. */
export interface Step {
  id: string;
  kind: StepKind;
  title: string;
  status: 'running' | 'completed' | 'failed';
  paths: string[];
}

export type TurnEvent =
  /** A piece of what the agent says. Pieces join up, and a step ends a message. */
  | { type: 'message'; text: string }
  | ({ type: 'step' } & Step)
  | { type: 'plan'; entries: PlanEntry[] }
  /** The total so far, as the agent counts it. */
  | { type: 'usage'; usage: Usage }
  /** Comes as early as possible, so that a turn that is killed can still be continued. */
  | { type: 'conversation'; id: string }
  /** What the program printed besides its protocol: for a plain headless command, everything. */
  | { type: 'output'; stream: 'stdout' | 'stderr'; text: string };

export interface TurnRequest {
  agent: PreparedAgent;
  prompt: string;
  /** Absolute: the project's root, which is the default, or the same folder in a worktree. Our server works there. */
  cwd?: string;
  /** Added to the environment of the agent. Our server, and so the checks, get those that start with `VECTOR_`. */
  env?: Record<string, string>;
  /** The default is `task`. */
  job?: AgentJob;
  /** From an earlier turn of this agent in this folder. */
  conversation?: string;
  signal?: AbortSignal;
  /** None by default. */
  timeoutMs?: number;
  /** How much of the end of the answer is kept. The default is 1 MiB. */
  maxOutputBytes?: number;
  onEvent?(event: TurnEvent): void;
  /**
   * Answers an agent that asks, which only ACP can. `byDefault` is what happens without this function: our tools,
   * the checks, and reading and editing inside `cwd` are allowed. A denial of yours does not fail the turn; a default one does.
   */
  decide?(request: PermissionRequest, byDefault: Decision): Decision | Promise<Decision>;
}

export type Decision = 'allow' | 'deny';

export interface TurnResult {
  /** A refused tool, a missing server, a model error or an empty answer is `failed`, whatever the exit code. */
  outcome: HeadlessResult['outcome'];
  /** One or two sentences for a person, unless it completed. */
  reason?: string;
  /** The final message, without narration or colour codes. */
  answer: string;
  /** Whether the start of `answer` was dropped. */
  truncated?: boolean;
  /** Missing where the driver has none, as for a plain headless command: then repeat the context in the next prompt. */
  conversation?: string;
  usage?: Usage;
  exitCode?: number;
}

/** How our MCP server is started for one launch. */
export interface ServerCommand {
  name: string;
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** A request with its defaults filled in. `signal` also covers the time-out. */
export interface Turn extends Required<
  Pick<TurnRequest, 'agent' | 'prompt' | 'cwd' | 'job' | 'signal' | 'maxOutputBytes' | 'onEvent'>
> {
  conversation?: string;
  /** To add to the program's environment. */
  env: Record<string, string>;
  server: ServerCommand;
  decide(request: PermissionRequest): Promise<Decision>;
}

/** One way to talk to an agent's program. */
export interface AgentDriver {
  id: string;
  /** The command by which this driver would run an agent, if it can. Added drivers are asked before ours. */
  commandFor(agent: AgentDefinition): string | undefined;
  /** Ends the program's process tree before it resolves. */
  run(turn: Turn): Promise<TurnResult>;
}
