import { createHash } from 'node:crypto';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import {
  MAIN_LAUNCHER,
  TEMP_VARIABLE,
  messageOf,
  writeLaunchers,
  type PluginContext,
} from '../../../src/api';
import type { Program } from './programs';

/** For an agent that is our child process: it finds `vwb` and `mcp-vector` first on its PATH. */
export async function agentEnvironment(
  { project, log }: PluginContext,
  program: Program,
): Promise<NodeJS.ProcessEnv> {
  // Hosts that differ in these would overwrite each other's launchers.
  const facts = [process.execPath, project.installFolder, tmpdir()].join('\n');
  const folder = join(
    project.cacheFolder,
    'bin',
    createHash('sha256').update(facts).digest('hex').slice(0, 12),
  );
  await writeLaunchers(folder, project.installFolder).catch(error =>
    log.warn(`The agent may not find mcp-vector: ${messageOf(error)}`),
  );
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(PATH|ELECTRON_RUN_AS_NODE)$/i.test(name),
  );
  return {
    ...Object.fromEntries(inherited),
    PATH: [folder, process.env.PATH, program.searchPath].filter(Boolean).join(delimiter),
    VECTOR_WORKBENCH: join(folder, MAIN_LAUNCHER),
    [TEMP_VARIABLE]: tmpdir(),
  };
}
