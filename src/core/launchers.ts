import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { decodeText, replaceFile, type Project } from '../api';
import { digest } from './digest';

const PROGRAMS = {
  'vector-workbench': 'vector-workbench',
  vwb: 'vector-workbench',
  'mcp-vector': 'mcp-vector',
  'vector-database': 'vector-database',
};

export const MAIN_LAUNCHER = process.platform === 'win32' ? 'vector-workbench.cmd' : 'vector-workbench';

/** Names the temp folder of whoever wrote a launcher, since agents often start MCP servers without `TMPDIR`. */
const TEMP_VARIABLE = 'VECTOR_WORKBENCH_TEMP';

// On the desktop, this process's executable is Electron, which acts as Node only when told to.
function shellScript(command: readonly string[]): string {
  const quote = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;
  const variables = `ELECTRON_RUN_AS_NODE=1 ${TEMP_VARIABLE}=${quote(tmpdir())}`;
  return `#!/bin/sh\nexport ${variables}\nexec ${command.map(quote).join(' ')} "$@"\n`;
}

function batchFile(command: readonly string[]): string {
  const quote = (word: string): string => `"${word.replaceAll('%', '%%')}"`;
  const quoted = command.map(quote);
  const temp = quote(`${TEMP_VARIABLE}=${tmpdir()}`);
  // The paths are written as UTF-8, which cmd reads correctly only in that code page. chcp must not get the program's input.
  const codePage = [...quoted, temp].some(word => /[^ -~]/.test(word)) ? ['chcp 65001 >nul <nul'] : [];
  return [
    '@echo off',
    'setlocal',
    ...codePage,
    'set ELECTRON_RUN_AS_NODE=1',
    `set ${temp}`,
    `${quoted.join(' ')} %*`,
    '',
  ].join('\r\n');
}

/** Replaced whole, since an agent may be starting it at this moment. */
async function writeIfChanged(file: string, text: string): Promise<void> {
  const isInPlace = async (): Promise<boolean> =>
    (await readFile(file)
      .then(decodeText)
      .catch(() => '')) === text;
  try {
    if (!(await isInPlace())) replaceFile(file, text, { mode: 0o755 });
  } catch (error) {
    // Windows refuses while the file is open, as it is when another process wrote it first and has started it.
    if (!(await isInPlace())) throw error;
  }
}

/** Writes scripts that run our programs on this process's own Node. Windows gets both kinds, for Git Bash. */
export async function writeLaunchers(folder: string, installFolder: string): Promise<void> {
  for (const [name, program] of Object.entries(PROGRAMS)) {
    const command = [process.execPath, join(installFolder, 'bin', `${program}.cjs`)];
    await writeIfChanged(join(folder, name), shellScript(command));
    if (process.platform === 'win32') await writeIfChanged(join(folder, `${name}.cmd`), batchFile(command));
  }
}

export async function launchersIn(
  cacheFolder: string,
  installFolder: string,
): ReturnType<Project['launchers']> {
  // Hosts that differ in these would overwrite each other's launchers.
  const folder = join(cacheFolder, 'bin', digest([process.execPath, installFolder, tmpdir()].join('\n')));
  await writeLaunchers(folder, installFolder);
  return { folder, variables: { VECTOR_WORKBENCH: join(folder, MAIN_LAUNCHER), [TEMP_VARIABLE]: tmpdir() } };
}
