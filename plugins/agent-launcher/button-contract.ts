// The service behind the agent fences. Other plugins import it through contract.ts.
import {
  token,
  type BlockContext,
  type BlockEvent,
  type BlockRenderer,
  type Html,
  type Remedy,
} from '../../src/api';
import type { AgentRun } from './contract';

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
  obstacle?: { message: string; path?: string; line?: number; key?: string; remedy?: Remedy };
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
