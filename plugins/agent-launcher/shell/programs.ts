// Finds out whether a command's program is installed, without running the command.
import { access, constants, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, resolve } from 'node:path';
import type { PluginContext } from '../../../src/api';
import { IS_WINDOWS, programOf, type Shell } from './shells';

const LOGIN_TIMEOUT_MS = 5000;
const MARK = 'vector-workbench-found';

export interface Program {
  isBatchFile?: boolean;
  /** The login shell's PATH, when only that has the program. */
  searchPath?: string;
  /** An alias or a function, which only an interactive shell has. */
  isShellDefined?: boolean;
}

async function isExecutable(file: string): Promise<boolean> {
  try {
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}

async function onPath(name: string, cwd: string): Promise<Program | undefined> {
  const folders = /[\\/]/.test(name) ? [cwd] : (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const extensions = IS_WINDOWS ? (process.env.PATHEXT ?? '.EXE;.CMD;.BAT').split(';') : [];
  const expanded = name.replace(/^~(?=[\\/])/, homedir);
  for (const folder of folders) {
    for (const extension of [...extensions, '']) {
      const file = resolve(cwd, folder, expanded + extension);
      if (await isExecutable(file)) return { isBatchFile: IS_WINDOWS && /\.(cmd|bat)$/i.test(file) };
    }
  }
  return undefined;
}

/** Prints its PATH, then a line for each name. The names come in a variable, so that none is read as code. */
function probeArguments({ dialect }: Shell): string[] {
  if (dialect === 'fish') {
    const script = `echo; echo ${MARK}(string join : $PATH); for name in (string split \\n -- $VECTOR_PROGRAMS); echo ${MARK}(command -v -- $name; or type -t -- $name 2>/dev/null; or echo); end`;
    return ['-l', '-i', '-c', script];
  }
  if (dialect === 'posix') {
    const script = `printf '\\n${MARK}%s\\n' "$PATH"; printf '%s\\n' "$VECTOR_PROGRAMS" | while IFS= read -r name; do printf '${MARK}%s\\n' "$(command -v -- "$name")"; done`;
    return ['-l', '-i', '-c', script];
  }
  const script = `''; '${MARK}' + $env:PATH; foreach ($name in $env:VECTOR_PROGRAMS.Split([char]10)) { $found = Get-Command -Name $name -ErrorAction Ignore | Select-Object -First 1; '${MARK}' + $(if ($found.Path) { $found.Path } else { $found.Name }) }`;
  return [...(IS_WINDOWS ? [] : ['-Login']), '-NoLogo', '-Command', script];
}

/** Undefined if the shell gave no full answer in time. */
async function askLoginShell(
  { programs }: PluginContext,
  shell: Shell,
  names: readonly string[],
): Promise<string[] | undefined> {
  const child = await programs
    .start({
      argv: [shell.path, ...probeArguments(shell)],
      cwd: homedir(),
      env: { VECTOR_PROGRAMS: names.join('\n') },
      // Otherwise an interactive shell would take over our terminal.
      lifetime: IS_WINDOWS ? 'foreground' : 'detached',
      stdio: ['ignore', 'pipe', 'ignore'],
    })
    .catch(() => undefined);
  const stdout = child?.stdout;
  if (!stdout) return undefined;
  // A start-up file may leave a daemon holding the pipe, so its closing cannot be waited for.
  const timeout = setTimeout(() => void (stdout.destroy(), child.stop()), LOGIN_TIMEOUT_MS).unref();
  void child.ended.then(() => stdout.destroyed && clearTimeout(timeout));
  return new Promise(answer => {
    let output = '';
    stdout.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-1024 * 1024);
      const lines = [...output.matchAll(new RegExp(`${MARK}(.*)\\r?\\n`, 'g'))].map(match => match[1] ?? '');
      if (lines.length <= names.length) return;
      answer(lines);
      stdout.destroy();
    });
    stdout.on('close', () => answer(undefined));
  });
}

/**
 * For each command its program, or undefined if that is surely missing. An editor started from the desktop lacks
 * much of the user's PATH, so a login shell is asked about whatever ours does not have.
 */
export async function findPrograms(
  ctx: PluginContext,
  commands: readonly string[],
  shell: Shell,
): Promise<(Program | undefined)[]> {
  const names = commands.map(programOf);
  // Only running it could tell what a name with a variable or a substitution stands for.
  const found = await Promise.all(
    names.map(name => (/[$%`\n]|^\(/.test(name) ? {} : onPath(name, ctx.project.root))),
  );
  const missing = names.filter((name, index) => !found[index] && !/[\\/]/.test(name));
  if (missing.length === 0 || shell.dialect === 'cmd') return found;
  const [searchPath, ...answers] = (await askLoginShell(ctx, shell, missing)) ?? [];
  return names.map((name, index): Program | undefined => {
    if (!missing.includes(name)) return found[index];
    if (searchPath === undefined) return {};
    const answer = answers[missing.indexOf(name)];
    if (!answer) return undefined;
    if (!isAbsolute(answer)) return { isShellDefined: true };
    // Git Bash reports a PATH that Windows cannot use, and will set it again by itself.
    if (IS_WINDOWS && shell.dialect === 'posix') return { isShellDefined: true };
    return { searchPath, isBatchFile: IS_WINDOWS && /\.(cmd|bat)$/i.test(answer) };
  });
}
