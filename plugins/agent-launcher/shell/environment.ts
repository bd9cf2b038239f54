import { delimiter } from 'node:path';
import type { Program } from './programs';

/** The temp folder of whoever launched an agent, which the host's launchers name too. */
export const TEMP_VARIABLE = 'VECTOR_WORKBENCH_TEMP';

/** What an agent needs beyond our own environment: the login shell's PATH, if only that has its program. */
export function agentEnvironment({ searchPath }: Program): Record<string, string> {
  return searchPath ? { PATH: [process.env.PATH, searchPath].filter(Boolean).join(delimiter) } : {};
}
