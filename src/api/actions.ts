import type { ActionDeclaration, Surface } from './manifest';
import type { Disposable } from './disposable';

export interface ActionCall {
  /** Where the outermost action was started. */
  surface: Surface;
  signal: AbortSignal;
  /** Set by `--json`: standard output is for the result alone, so a child process must not inherit it. */
  stdoutIsReserved?: boolean;
  /** `fraction` runs from 0 to 1. */
  progress(message: string, fraction?: number): void;
}

/** Styling for the command line. Colours are dropped when the output is not a terminal. */
export interface TextStyle {
  table(rows: readonly (readonly string[])[]): string;
  bold(text: string): string;
  dim(text: string): string;
  red(text: string): string;
  green(text: string): string;
  yellow(text: string): string;
}

export interface ActionHandler<Input, Result> {
  /** `input` is already valid. Return plain data: a string reaches MCP as it is, anything else as JSON. */
  run(input: Input, call: ActionCall): Result | Promise<Result>;
  /** True for input with which a `write` action changes nothing. It then leaves an interrupted edit unfinished, too. */
  onlyReads?(input: Input): boolean;
  /** The result for people, on the command line. The default is indented JSON. */
  format?(result: Result, style: TextStyle, input: Input): string;
  /** The command line's exit code. The default is 0. */
  exitCode?(result: Result): number;
}

export interface ActionInfo extends ActionDeclaration {
  plugin: string;
}

export interface Actions {
  /** Implements an action that this plugin's manifest declares. */
  handle<Input = Record<string, never>, Result = unknown>(
    id: string,
    handler: ActionHandler<Input, Result>,
  ): Disposable;
  /** Runs any action, starting its plugin if need be. Pass on the `call` that you are serving. */
  run<Result = unknown>(id: string, input?: unknown, call?: Partial<ActionCall>): Promise<Result>;
  /** The actions of plugins that are on. */
  list(): ActionInfo[];
}
