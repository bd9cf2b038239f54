import { token, type Disposable } from '../../src/api';

export const AGENTS = ['copilot', 'claude', 'codex', 'gemini', 'opencode'] as const;

export type AgentName = (typeof AGENTS)[number];

/** What one plugin teaches agents, in Markdown without headings. */
export interface Topic {
  title: string;
  /** A few lines. Agents read them at the start of every conversation. */
  summary: string;
  /** Goes in the skill, which they load on need. */
  details: string;
  /** A topic is left out of a project that does not use its feature. */
  isUsed(): Promise<boolean>;
  /** Taught only beside a topic that is not secondary. */
  isSecondary?: boolean;
}

export interface GuidanceResult {
  /** Project paths. */
  changed: string[];
  /** Files in which somebody edited our text, or whose name is taken by a file that is not ours. */
  kept: string[];
}

/** Put `guidance` in `optional` and in `activateOn`. */
export interface GuidanceService {
  /** Topics appear in the order of their titles. Pass the result to `ctx.own`. */
  addTopic(topic: Topic): Disposable;
  /** Whether there is something to teach, and none of it has been written. */
  isMissing(): Promise<boolean>;
  /** Writes or refreshes the files. Call it only when asked to. */
  install(agents?: readonly AgentName[]): Promise<GuidanceResult>;
  remove(): Promise<GuidanceResult>;
}

export const Guidance = token<GuidanceService>('guidance');
