import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const PROGRAMS = {
  'vector-workbench': 'vector-workbench',
  vwb: 'vector-workbench',
  'mcp-vector': 'mcp-vector',
  'vector-database': 'vector-database',
};

export const MAIN_LAUNCHER = process.platform === 'win32' ? 'vector-workbench.cmd' : 'vector-workbench';

// On the desktop, this process's executable is Electron, which acts as Node only when told to.
function shellScript(command: readonly string[]): string {
  const quoted = command.map(word => `'${word.replaceAll("'", "'\\''")}'`);
  return `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${quoted.join(' ')} "$@"\n`;
}

function batchFile(command: readonly string[]): string {
  const quoted = command.map(word => `"${word.replaceAll('%', '%%')}"`);
  // The paths are written as UTF-8, which cmd reads correctly only in that code page.
  const codePage = quoted.some(word => /[^ -~]/.test(word)) ? ['chcp 65001 >nul'] : [];
  return [
    '@echo off',
    'setlocal',
    ...codePage,
    'set ELECTRON_RUN_AS_NODE=1',
    `${quoted.join(' ')} %*`,
    '',
  ].join('\r\n');
}

/** Replaced whole, since an agent may be starting it at this moment. */
async function writeIfChanged(file: string, text: string): Promise<void> {
  if ((await readFile(file, 'utf8').catch(() => undefined)) === text) return;
  await writeFile(`${file}.${process.pid}`, text, { mode: 0o755 });
  await rename(`${file}.${process.pid}`, file);
}

/** Writes scripts that run our programs on this process's own Node. Windows gets both kinds, for Git Bash. */
export async function writeLaunchers(folder: string, installFolder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const [name, program] of Object.entries(PROGRAMS)) {
    const command = [process.execPath, join(installFolder, 'bin', `${program}.cjs`)];
    await writeIfChanged(join(folder, name), shellScript(command));
    if (process.platform === 'win32') await writeIfChanged(join(folder, `${name}.cmd`), batchFile(command));
  }
}
