import { win32 } from 'node:path';

export type Dialect = 'posix' | 'fish' | 'pwsh' | 'windows-powershell' | 'cmd';

export interface Shell {
  path: string;
  dialect: Dialect;
}

export const IS_WINDOWS = process.platform === 'win32';

const DIALECTS = new Map<string, Dialect>([
  ...['sh', 'ash', 'dash', 'bash', 'ksh', 'mksh', 'zsh'].map(name => [name, 'posix'] as const),
  ['fish', 'fish'],
  ['pwsh', 'pwsh'],
  ['powershell', 'windows-powershell'],
  ['cmd', 'cmd'],
]);

/** Without its folder and Windows extension, in lower case. */
export function programName(path: string): string {
  return win32
    .basename(path)
    .toLowerCase()
    .replace(/\.(exe|cmd|bat|ps1)$/, '');
}

export function systemShell(): Shell {
  return IS_WINDOWS
    ? { path: process.env.ComSpec ?? 'cmd.exe', dialect: 'cmd' }
    : { path: '/bin/sh', dialect: 'posix' };
}

/** The system's shell stands in for one whose quoting we do not know. */
export function shellAt(path: string | undefined): Shell {
  const dialect = DIALECTS.get(programName(path ?? ''));
  // Cygwin leaves SHELL as `/bin/bash`, which names nothing that Windows can start.
  return path && dialect && !(IS_WINDOWS && path.startsWith('/')) ? { path, dialect } : systemShell();
}

/** `interactive` loads the user's aliases and functions. Spawn cmd with `windowsVerbatimArguments`. */
export function argumentsToRun({ dialect }: Shell, line: string, interactive = false): string[] {
  if (dialect === 'cmd') return ['/d', '/s', '/c', `"${line}"`];
  if (dialect === 'posix' || dialect === 'fish') return [...(interactive ? ['-i'] : []), '-c', line];
  const script = `${line}\nif (-not $?) { exit $(if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 }) }`;
  return ['-NoLogo', ...(interactive ? [] : ['-NoProfile']), '-Command', script];
}

/** A command up to the end of its first word that sets no variable. */
export const PROGRAM_PATTERN = /^(?:&\s*)?(?:\w+=(?:'[^']*'|"[^"]*"|\S)*\s+)*(?:"([^"]*)"|'([^']*)'|(\S+))/;

/** That word, without its quotes. */
export function programOf(command: string): string {
  const start = PROGRAM_PATTERN.exec(command);
  return start?.[1] ?? start?.[2] ?? start?.[3] ?? '';
}
