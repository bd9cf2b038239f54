import { spawn as nodeSpawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { firstValueFrom, race, switchMap, timer } from 'rxjs';
import { WorkbenchError, messageOf, type ProgramStartOptions, type RunningProgram } from '../../api';
import { IS_WINDOWS, processTree, signalAll } from './process-tree';

const GRACE_MS = 2000;

/** Kills the process group when descriptor 3 closes, which it does even if this process is killed. */
const LIFELINE = `(trap '' TERM; read _ <&3; kill -s KILL 0) </dev/null >/dev/null 2>&1 & exec "$@" 3<&-`;

/** After a stall the timer fires before waiting output is read, so it allows one more turn of the event loop. */
function withinGrace(work: Promise<unknown>): Promise<unknown> {
  return firstValueFrom(race(work, timer(GRACE_MS).pipe(switchMap(() => nextTurn()))));
}

function wordsOf(argv: ProgramStartOptions['argv']): readonly [string, ...string[]] {
  if (typeof argv !== 'string') return argv;
  return IS_WINDOWS
    ? [process.env.ComSpec ?? 'cmd.exe', '/d', '/s', '/c', `"${argv}"`]
    : ['/bin/sh', '-c', argv];
}

/** `options.env` is the whole environment. */
export async function startChild(options: ProgramStartOptions): Promise<RunningProgram> {
  const { cwd, env, lifetime = 'tied', stdio = ['pipe', 'pipe', 'pipe'] } = options;
  const words = wordsOf(options.argv);
  const hasLifeline = lifetime === 'tied' && !IS_WINDOWS;
  const [program, ...args] = hasLifeline ? (['/bin/sh', '-c', LIFELINE, 'sh', ...words] as const) : words;
  // cmd has quoting rules of its own, which the caller has followed.
  const isCmd = IS_WINDOWS && /(^|[\\/])cmd(\.exe)?$/i.test(program);
  // Node alone cannot start the .cmd files that npm installs on Windows.
  const spawn = IS_WINDOWS && !isCmd ? (await import('cross-spawn')).spawn : nodeSpawn;
  let child: ChildProcess;
  try {
    child = spawn(program, args, {
      cwd,
      env,
      stdio: hasLifeline ? [...stdio, 'pipe'] : [...stdio],
      detached: hasLifeline || lifetime === 'detached',
      windowsHide: !stdio.includes('inherit'),
      windowsVerbatimArguments: isCmd,
    });
    await once(child, 'spawn');
  } catch (error) {
    throw new WorkbenchError('no-program', `${words[0]} did not start: ${messageOf(error)}`, {
      cause: error,
    });
  }
  if (lifetime === 'detached') child.unref();
  // A program need not read its input.
  child.stdin?.on('error', () => {});
  return watch(child);
}

function watch(child: ChildProcess): RunningProgram {
  const pid = child.pid as number;
  const ended = new Promise<number | undefined>(resolve => {
    child.on('exit', code => resolve(code ?? undefined)).on('error', () => resolve(undefined));
  });
  const closed = new Promise(resolve => child.on('close', resolve));
  const outputClosed = child.stdout && new Promise(resolve => child.stdout?.on('close', resolve));

  async function stop(): Promise<void> {
    if (child.exitCode === null && child.signalCode === null) {
      child.ref();
      const tree = await processTree(pid);
      await signalAll(tree, 'SIGTERM');
      await withinGrace(Promise.all([ended, outputClosed]));
      if (!IS_WINDOWS) await signalAll(tree, 'SIGKILL');
      await ended;
    }
    child.stdio[3]?.destroy();
    // A daemon that the program left behind may hold the pipes open.
    await withinGrace(closed);
    for (const stream of child.stdio) stream?.destroy();
  }

  void ended.then(() => child.stdio[3]?.destroy());
  let stopping: Promise<void> | undefined;
  const { stdin, stdout, stderr } = child;
  return { pid, stdin, stdout, stderr, ended, stop: () => (stopping ??= stop()) };
}
