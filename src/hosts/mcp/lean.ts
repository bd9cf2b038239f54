// A launched agent's tools are sent with each of its requests, so their number and size are limited.
import type { Tool } from '@modelcontextprotocol/sdk/types.js';

const MAX_TOOLS = 15;
const MAX_BYTES = 8000;

export interface Candidate {
  tool: Tool;
  /** The job cannot be finished without it. */
  isNeeded: boolean;
}

/**
 * Those of `candidates` that fit. The needed ones always stay. Then come the tools that the prompt `named`, in its
 * order, and last the job's others.
 */
export function leanSet(candidates: readonly Candidate[], named: readonly string[]): Set<string> {
  const kept = candidates.filter(({ isNeeded }) => isNeeded).map(({ tool }) => tool);
  const rankOf = ({ name }: Tool): number => (named.includes(name) ? named.indexOf(name) : named.length);
  const others = candidates.filter(({ isNeeded }) => !isNeeded).map(({ tool }) => tool);
  for (const tool of others.sort((a, b) => rankOf(a) - rankOf(b)))
    if (kept.length < MAX_TOOLS && Buffer.byteLength(JSON.stringify([...kept, tool])) <= MAX_BYTES)
      kept.push(tool);
  return new Set(kept.map(({ name }) => name));
}
