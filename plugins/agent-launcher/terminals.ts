import { token, type Disposable } from '../../src/api';
import type { Program } from './shell/programs';
import type { Shell } from './shell/shells';

export interface TerminalRequest {
  name: string;
  shell: Shell;
  line: string;
  program: Program;
  /** Added to the environment. */
  env?: Record<string, string>;
  signal: AbortSignal | undefined;
}

export interface TerminalSession {
  /** The agent's exit code. */
  ended: Promise<number | undefined>;
  /** Nothing can ask for the instruction any more. */
  closed: Promise<unknown>;
  reveal(): void;
}

/** Where an interactive agent runs. */
export interface Terminals {
  shell(): Shell | Promise<Shell>;
  open(request: TerminalRequest): Promise<TerminalSession>;
}

/** How the editor part supplies its terminals. */
export const TerminalSlot = token<{ fill(terminals: Terminals): Disposable }>('agent-launcher.terminals');
