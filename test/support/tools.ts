import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

/** A program on the PATH, or where `.ci/run` installs it. There, a missing one is an error and skips no test. */
export function findTool(name: string): string | undefined {
  const tools = process.env.VWB_TOOLS ?? join(homedir(), '.cache/vector-workbench-tools');
  const folders = [...process.env.PATH.split(delimiter), join(tools, name, 'bin')];
  const found = folders.map(folder => join(folder, name)).find(existsSync);
  if (!found && process.env.VWB_ALL_SHELLS === 'true') throw new Error(`${name} is not installed.`);
  return found;
}
