import { delimiter } from 'node:path';
import { messageOf, type PluginContext } from '../../../src/api';
import type { Program } from './programs';

/** The temp folder of whoever launched an agent, which the host's launchers name too. */
export const TEMP_VARIABLE = 'VECTOR_WORKBENCH_TEMP';

/** For an agent that is our child process: it finds `vwb` and `mcp-vector` first on its PATH. */
export async function agentEnvironment(
  { project, log }: PluginContext,
  program: Program,
): Promise<NodeJS.ProcessEnv> {
  const launchers = await project
    .launchers()
    .catch(error => void log.warn(`The agent may not find mcp-vector: ${messageOf(error)}`));
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(PATH|ELECTRON_RUN_AS_NODE)$/i.test(name),
  );
  return {
    ...Object.fromEntries(inherited),
    PATH: [launchers?.folder, process.env.PATH, program.searchPath].filter(Boolean).join(delimiter),
    ...launchers?.variables,
  };
}
