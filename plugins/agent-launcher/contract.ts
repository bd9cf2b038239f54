import type { Observable } from 'rxjs';
import { token, type Problem } from '../../src/api';
import type { AgentDriver, PreparedAgent, TurnRequest, TurnResult } from './turn-contract';

export * from './button-contract';
export type * from './turn-contract';

export const AGENTS_PATH = '.vector/agents.yaml';
export const ACTIONS_PATH = '.vector/actions.yaml';
export const DEFAULT_FOLDER = '${system-temp}/vector/instructions';

/** The example is a whole valid file, on one line because a notification drops line breaks. */
export function firstAgentAdvice(profile = 'code'): string {
  const agents = `agents: { claude: { command: "claude '<instruction>'" } }`;
  const profiles = `profiles: { ${JSON.stringify(profile)}: [claude] }`;
  return `Add one to ${AGENTS_PATH}. A complete file is: { instructions-dir: "${DEFAULT_FOLDER}", ${agents}, ${profiles} }`;
}

/** Put this in `activateOn` to be started before a prompt is resolved. See {@link AgentLauncher.addVariable}. */
export const VARIABLES_TOPIC = 'prompt-variables';

/** Put this in `activateOn` to be started before any agent is, and so to hear of each in `runs$`. */
export const LAUNCHES_TOPIC = 'launches';

/** Put this in `activateOn` to be started before a driver is needed. See {@link AgentLauncher.addDriver}. */
export const DRIVERS_TOPIC = 'agent-drivers';

/** What an agent is started for, which decides the tools that it gets. Actions name theirs in `jobs`. */
export type AgentJob = 'task' | 'document' | 'review';

export type Variables = Record<string, string>;

export interface PromptRequest {
  /**
   * A catalog item's whole file, found like a wikilink, or text. Either has its `#{name}` placeholders filled in
   * once, so pass what people wrote as a variable: values are never scanned.
   */
  prompt: { id: string } | { text: string };
  variables?: Variables;
  /** What the work is about: an item's key or a project path. */
  subject?: string;
  /** Project files that the user mentioned with `@`. */
  mentions?: string[];
}

export interface ResolvedPrompt {
  text: string;
  /** Names that had no value. Their placeholders stay in `text`. */
  unresolved: string[];
}

export interface AgentDefinition {
  name: string;
  /** A shell command that holds `<instruction>`. */
  command: string;
  /** A shell command that reads a prompt on standard input and prints the answer. */
  headless?: string;
  /** A shell command that speaks the Agent Client Protocol. */
  acp?: string;
}

/** Unattended work is offered these where a project has no agents.yaml. */
export const WELL_KNOWN_AGENTS: readonly AgentDefinition[] = [
  { name: 'claude', command: "claude '<instruction>'" },
  { name: 'codex', command: "codex '<instruction>'" },
  { name: 'copilot', command: "copilot -i '<instruction>'" },
  { name: 'gemini', command: "gemini -i '<instruction>'" },
  { name: 'opencode', command: "opencode --prompt '<instruction>'" },
];

export interface AgentChoice {
  /** Without one, every configured agent is a candidate. */
  profile?: string;
  /** Skips the picker. With a `profile`, it must belong to it. */
  agent?: string;
  /** Used when the project configures no agent at all. */
  fallback?: AgentDefinition;
}

export interface LaunchRequest extends PromptRequest, AgentChoice {
  /** Names the terminal, after the agent: say which document and section. */
  title: string;
  /** Any name by which the caller recognises its runs. */
  origin?: string;
  /** The default is `document`. */
  job?: AgentJob;
  /** Set for an entry of actions.yaml: an unresolved variable is an error, and a profile of several always asks. */
  strict?: boolean;
  /** From the action's call: on the command line, the agent then prints to standard error. */
  stdoutIsReserved?: boolean;
  /** Backs out of a launch, and on the command line stops the agent. */
  signal?: AbortSignal;
}

export interface AgentRun {
  id: string;
  agent: string;
  mode: 'terminal' | 'headless';
  title: string;
  subject?: string;
  origin?: string;
}

/** `exitCode` is undefined when the terminal closed first, or the process was ended by a signal. */
// prettier-ignore
export type RunEvent =
  | { type: 'started'; run: AgentRun }
  | { type: 'ended'; run: AgentRun; exitCode: number | undefined } & Partial<HeadlessEnd>;

/** What the end of a headless run adds. */
export interface HeadlessEnd {
  result: TurnResult;
}

export interface Launch {
  run: AgentRun;
  /** The exit code. Never rejects. On the command line, wait for it before your action returns. */
  ended: Promise<number | undefined>;
}

export interface UnattendedOptions {
  /** Absolute. The default is the project's root. */
  cwd?: string;
  /** Added to the environment. */
  env?: Record<string, string>;
  signal?: AbortSignal;
  /** None by default. */
  timeoutMs?: number;
  /** How much of the end of each stream is kept. The default is 1 MiB. */
  maxOutputBytes?: number;
  /** All output as it comes, whatever the bound. */
  onOutput?(text: string, stream: 'stdout' | 'stderr'): void;
}

export interface HeadlessRequest extends AgentChoice, UnattendedOptions {
  /** Sent as it is. Use {@link AgentLauncher.resolvePrompt} first for placeholders. */
  prompt: string;
  title: string;
  subject?: string;
  origin?: string;
  /** The default is `task`. */
  job?: AgentJob;
}

export interface ProgramRequest extends UnattendedOptions {
  /** The program and its arguments, which no shell reads; or one line for the system's shell. */
  argv: [string, ...string[]] | string;
  input: string;
}

export interface HeadlessResult {
  agent: string;
  /** For an agent, as in {@link TurnResult}. For another program, `completed` means exit code 0. */
  outcome: 'completed' | 'failed' | 'timed-out' | 'cancelled';
  /** Why an agent did not complete. */
  reason?: string;
  exitCode: number | undefined;
  /** Of an agent, its answer. */
  stdout: string;
  stderr: string;
  /** Whether the start of `stdout` was dropped. */
  truncated: boolean;
}

/** An agent whose command is settled: later edits of agents.yaml, by an agent too, do not reach it. */
export interface HeadlessAgent {
  name: string;
  run(request: Omit<HeadlessRequest, keyof AgentChoice>): Promise<HeadlessResult>;
}

export interface AgentInfo extends AgentDefinition {
  installed: boolean;
  /** How it works unattended, if it can. */
  unattended?: Pick<PreparedAgent, 'driver' | 'command'>;
  profiles: string[];
}

export interface PromptVariable {
  name: string;
  /** Called only for a prompt that uses the name and was given no value. Undefined leaves it to the next one. */
  resolve(request: PromptRequest): string | undefined | Promise<string | undefined>;
}

/** What a caller knows when it looks for an entry of actions.yaml. */
export interface ActionContext extends Omit<LaunchRequest, 'prompt' | 'strict'> {
  /** The document acted on, which gives `file-path` and `file-name`. */
  path?: string;
}

/**
 * Error codes: `untrusted`, `cancelled`, `agents-config`, `actions-config`, `no-agent`, `no-prompt`,
 * `unresolved-variables`, `too-large`, `unsafe-folder`, `cannot-quote`, `no-terminal`.
 */
export interface AgentLauncher {
  /** Starts an agent in an editor terminal, or on the command line in the foreground. Resolves once it has started. */
  launch(request: LaunchRequest): Promise<Launch>;
  /**
   * Runs an agent unattended. It throws only if the agent cannot start. However it ends, so does its process tree;
   * except on Windows, that holds even if this process is killed.
   */
  runHeadless(request: HeadlessRequest): Promise<HeadlessResult>;
  /** As `runHeadless`, for a program that is no agent. Get the user's consent first, with `approvals.allowRun`. */
  runProgram(request: ProgramRequest): Promise<Omit<HeadlessResult, 'agent'>>;
  /** Picks and approves an agent once, ahead of many headless runs. Returns its name. */
  chooseHeadless(choice: AgentChoice): Promise<string>;
  /** As `chooseHeadless`, but also finds its program only once, which may take a login shell. */
  prepareHeadless(choice: AgentChoice): Promise<HeadlessAgent>;
  /** Picks and approves an agent for {@link runTurn}, with the project's checks and any trust that its CLI needs. */
  prepareAgent(choice: AgentChoice, title?: string): Promise<PreparedAgent>;
  /** One unattended turn. It asks for no approval, is not announced in `runs$`, and never rejects. */
  runTurn(request: TurnRequest): Promise<TurnResult>;
  /** Pass the result to `ctx.own`. */
  addDriver(driver: AgentDriver): { dispose(): void };
  resolvePrompt(request: PromptRequest): Promise<ResolvedPrompt>;
  /** The configured agents, with the defaults for `headless` filled in. None without an agents.yaml. */
  agents(): Promise<AgentInfo[]>;
  /** Whether the user's shell finds the program of each command. None is run. */
  areInstalled(commands: readonly string[]): Promise<boolean[]>;
  /** Whether a well-known CLI's settings name our MCP server. Undefined for any other agent. */
  registrationOf(agent: AgentDefinition): Promise<RegistrationState | undefined>;
  /** Starts our MCP server as a launch would, and asks for its tools. Gives the reason if that fails. */
  serverFault(): Promise<string | undefined>;
  /** What a launch does for a well-known CLI. Undefined for any other agent. */
  presetStateOf(agent: AgentDefinition): Promise<PresetState | undefined>;
  /** The well-known agents that are installed, whether or not the project configures them. */
  installedWellKnown(): Promise<AgentDefinition[]>;
  /** Unlike `agents`, this starts no shell, so it is safe while validating. */
  agentNames(): Promise<string[]>;
  /**
   * The launch that actions.yaml configures under `id`, such as `create-doc`, or undefined for the built-in
   * behaviour. Throws if the entry or the file is invalid.
   */
  configuredAction(id: string, context: ActionContext): Promise<LaunchRequest | undefined>;
  /** Of several with one name, the first added that answers wins. Pass the result to `ctx.own`. */
  addVariable(variable: PromptVariable): { dispose(): void };
  /** The runs of this process that have not ended. */
  running(): AgentRun[];
  /** Shows a run's terminal, if it has one. */
  reveal(runId: string): void;
  runs$: Observable<RunEvent>;
}

export const AgentLauncher = token<AgentLauncher>('agent-launcher');

export interface PresetState {
  /** Whether a launch in a terminal has our server only through the CLI's own settings. */
  needsRegistration: boolean;
  /** What to do, if the CLI will not use our server until the person trusts the project in it. */
  trustRemedy?: string;
}

export interface RegistrationState {
  cli: string;
  isRegistered: boolean;
  /** The settings file that names our server by a program that does not exist, or by none. */
  lost?: { path: string; program: string };
  /** The settings file that gives our server `enabled: false`. */
  switchedOffIn?: string;
  /** If it is not registered: why a settings file, which may hold it, cannot be read. */
  fault?: Problem;
}
