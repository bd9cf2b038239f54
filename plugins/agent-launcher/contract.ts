import type { Observable } from 'rxjs';
import {
  token,
  type BlockContext,
  type BlockEvent,
  type BlockRenderer,
  type Html,
  type Problem,
} from '../../src/api';

export const AGENTS_PATH = '.vector/agents.yaml';
export const ACTIONS_PATH = '.vector/actions.yaml';

/** Put this in `activateOn` to be started before a prompt is resolved. See {@link AgentLauncher.addVariable}. */
export const VARIABLES_TOPIC = 'prompt-variables';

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
}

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
export type RunEvent =
  { type: 'started'; run: AgentRun } | { type: 'ended'; run: AgentRun; exitCode: number | undefined };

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
}

export interface ProgramRequest extends UnattendedOptions {
  /** The program and its arguments, which no shell reads; or one line for the system's shell. */
  argv: [string, ...string[]] | string;
  input: string;
}

export interface HeadlessResult {
  agent: string;
  /** `completed` means exit code 0. */
  outcome: 'completed' | 'failed' | 'timed-out' | 'cancelled';
  exitCode: number | undefined;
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
  resolvePrompt(request: PromptRequest): Promise<ResolvedPrompt>;
  /** The configured agents, with the defaults for `headless` filled in. None without an agents.yaml. */
  agents(): Promise<AgentInfo[]>;
  /** Whether a well-known CLI's settings name our MCP server. Undefined for any other agent. */
  registrationOf(agent: AgentDefinition): Promise<RegistrationState | undefined>;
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

/** The keys that the agent fences share. */
export interface AgentBlock {
  label: string;
  profile: string;
  prompt: string;
  input?: Record<string, unknown> | null;
  [other: string]: unknown;
}

export interface ButtonOptions {
  look: 'neutral' | 'link';
  /** The entry of actions.yaml that replaces the block's prompt. */
  action?: string;
  /** The variable that takes the event's `message` value. The button then leaves its click to a browser part. */
  messageVariable?: string;
}

export interface ButtonState {
  running: AgentRun[];
  /** Why a click would fail. `key` is the block's own key, if that is at fault. */
  obstacle?: { message: string; path?: string; line?: number; key?: string };
}

/** Blocks that launch an agent. Their events are `launch`, `preview`, `reveal` and `mend`. */
export interface AgentButtons {
  renderer(
    language: string,
    optionsOf: (data: AgentBlock) => ButtonOptions,
  ): BlockRenderer<AgentBlock, ButtonState>;
  /** For a section that draws its own button: the agents that it started, their chips, and its events. */
  runsOf(block: BlockContext): AgentRun[];
  renderRuns(runs: readonly AgentRun[]): Html;
  handle(data: AgentBlock, event: BlockEvent, options: ButtonOptions): Promise<void>;
}

export const AgentButtons = token<AgentButtons>('agent-launcher.buttons');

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
