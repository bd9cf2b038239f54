import type { PluginContext } from '../../src/api';
import type { AgentLauncher } from '../agent-launcher/contract';
import type { RunRecords } from '../run-records/contract';
import type { Plumbing } from './git/plumbing';

export type Context = PluginContext<{ setup?: string }>;

/** What every step of a run works with. */
export interface Parts {
  ctx: Context;
  records: RunRecords;
  launcher: AgentLauncher;
  git: Plumbing;
}

const MAX_NAMED = 5;

export function someOf(names: readonly string[]): string {
  const rest = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** What a run's agent, set-up command and checks are told. */
export function variablesOf({ id, port }: { id: string; port?: number }): Record<string, string> {
  return { VECTOR_RUN: id, VECTOR_PORT: String(port) };
}
