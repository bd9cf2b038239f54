import type { Readable, Writable } from 'node:stream';

export interface ProgramOptions {
  /** The program and its arguments, which no shell reads; or one line for the system's shell. */
  argv: readonly [string, ...string[]] | string;
  /** Absolute. The default is the project's root. */
  cwd?: string;
  /** Added to this process's environment. `undefined` removes a variable. */
  env?: Readonly<Record<string, string | undefined>>;
}

export interface ProgramRunOptions extends ProgramOptions {
  /** Standard input. */
  input?: string;
  signal?: AbortSignal;
  /** None by default. */
  timeoutMs?: number;
  /** How much of the end of each stream is kept. The default is 1 MiB. */
  maxOutputBytes?: number;
  /** All output as it comes, whatever the bound. */
  onOutput?(text: string, stream: 'stdout' | 'stderr'): void;
}

export interface ProgramResult<Output = string> {
  /** `completed` means exit code 0. */
  outcome: 'completed' | 'failed' | 'timed-out' | 'cancelled';
  exitCode: number | undefined;
  stdout: Output;
  stderr: string;
  /** Whether the start of `stdout` was dropped. */
  truncated: boolean;
}

export interface ProgramStartOptions extends ProgramOptions {
  /**
   * `tied`, the default: it and all below it end with this process, even if that is killed (except on Windows).
   * `foreground`: it shares this process's terminal. `detached`: it outlives this process.
   */
  lifetime?: 'tied' | 'foreground' | 'detached';
  /** For input, output and errors. A number is a file descriptor. The default is three pipes. */
  stdio?: readonly ('pipe' | 'inherit' | 'ignore' | number)[];
}

export interface RunningProgram {
  pid: number;
  stdin: Writable | null;
  stdout: Readable | null;
  stderr: Readable | null;
  /** The exit code, or undefined if a signal ended it. Never rejects. */
  ended: Promise<number | undefined>;
  /** Asks it and all below it to end, kills them after two seconds, and closes its pipes. Harmless once it has ended. */
  stop(): Promise<void>;
}

/**
 * The one way to start a program. None inherits the variables by which git points a hook at its repository.
 * For a command that the repository configures, call `approvals.allowRun` first.
 * Error codes: `untrusted`, and `no-program` if it cannot start.
 */
export interface Programs {
  /** Runs a `tied` program to its end. It finds `vwb` and `mcp-vector` first on its PATH. */
  run(options: ProgramRunOptions): Promise<ProgramResult>;
  /** As `run`, for a program that you talk to or do not wait for. */
  start(options: ProgramStartOptions): Promise<RunningProgram>;
  /**
   * Runs a short tool, such as git, and gives all of its output as bytes, up to 128 MiB. It starts in our own folder,
   * since Windows looks for a program in the working folder first.
   */
  capture(
    options: Pick<ProgramRunOptions, 'argv' | 'env' | 'input' | 'signal' | 'timeoutMs'>,
  ): Promise<ProgramResult<Buffer>>;
}
