import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { NEVER, firstValueFrom, fromEvent, map, of, race, timer, type Observable } from 'rxjs';
import { WorkbenchError, messageOf } from '../../src/api';
import type { HeadlessResult, UnattendedOptions } from './contract';
import { processTree, signalAll } from './shell/process-tree';
import { IS_WINDOWS, argumentsToRun, systemShell } from './shell/shells';

const DEFAULT_OUTPUT_BYTES = 1024 * 1024;
const GRACE_MS = 2000;
/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Kills the agent's process group when descriptor 3 closes, which it does even if this process is killed. */
const LIFELINE = `(trap '' TERM; read _ <&3; kill -s KILL 0) </dev/null >/dev/null 2>&1 & exec "$@" 3<&-`;

/** The end of a stream. */
class Tail {
  truncated = false;
  private chunks: Buffer[] = [];
  private size = 0;

  constructor(private readonly limit: number) {}

  add(text: string): void {
    const chunk = Buffer.from(text);
    this.chunks.push(chunk);
    this.size += chunk.length;
    this.truncated ||= this.size > this.limit;
    if (this.size > 2 * this.limit) this.compact();
  }

  text(): string {
    return this.compact().toString();
  }

  private compact(): Buffer {
    const all = Buffer.concat(this.chunks);
    let start = Math.max(0, all.length - this.limit);
    // Never start inside a character.
    while (((all[start] ?? 0) & 0xc0) === 0x80) start++;
    const kept = all.subarray(start);
    [this.chunks, this.size] = [[kept], kept.length];
    return kept;
  }
}

/** A line for the shell, or a program and its arguments. */
type Command = string | [string, ...string[]];

function start(command: Command, cwd: string, env: NodeJS.ProcessEnv): ChildProcess {
  const shell = systemShell();
  const isLine = typeof command === 'string';
  const [program, ...args] = isLine ? [shell.path, ...argumentsToRun(shell, command)] : command;
  if (IS_WINDOWS)
    return spawn(program, args, { cwd, env, windowsVerbatimArguments: isLine, windowsHide: true });
  const stdio = ['pipe', 'pipe', 'pipe', 'pipe'] satisfies 'pipe'[];
  return spawn(shell.path, ['-c', LIFELINE, 'sh', program, ...args], { cwd, env, stdio, detached: true });
}

function atMost(ms: number, work: Promise<unknown>): Promise<unknown> {
  return firstValueFrom(race(work, timer(ms)));
}

export async function runUnattended(
  command: Command,
  { cwd, env, input }: { cwd: string; env: NodeJS.ProcessEnv; input: string },
  { signal, timeoutMs, maxOutputBytes = DEFAULT_OUTPUT_BYTES, onOutput }: UnattendedOptions,
): Promise<Omit<HeadlessResult, 'agent'>> {
  const child = start(command, cwd, env);
  await once(child, 'spawn').catch(error => {
    throw new WorkbenchError(
      'no-agent',
      `The ${typeof command === 'string' ? 'agent' : 'program'} did not start: ${messageOf(error)}`,
    );
  });
  const [exited, closed] = [once(child, 'exit'), once(child, 'close')];
  const tails = { stdout: new Tail(maxOutputBytes), stderr: new Tail(maxOutputBytes) };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream]?.setEncoding('utf8').on('data', (text: string) => {
      tails[stream].add(text);
      onOutput?.(text, stream);
    });
  }
  // An agent need not read its input.
  child.stdin?.on('error', () => {}).end(input);

  const aborted$: Observable<unknown> = signal?.aborted
    ? of(true)
    : signal
      ? fromEvent(signal, 'abort')
      : NEVER;
  const interruption = await firstValueFrom(
    race(
      exited.then(() => undefined),
      aborted$.pipe(map(() => 'cancelled' as const)),
      timeoutMs === undefined
        ? NEVER
        : timer(Math.min(timeoutMs, LONGEST_TIMER_MS)).pipe(map(() => 'timed-out' as const)),
    ),
  );
  if (interruption) {
    const tree = await processTree(child.pid as number);
    await signalAll(tree, 'SIGTERM');
    await atMost(
      GRACE_MS,
      Promise.all([exited, child.stdout?.closed || once(child.stdout ?? child, 'close')]),
    );
    if (!IS_WINDOWS) await signalAll(tree, 'SIGKILL');
    await exited;
  }
  child.stdio[3]?.destroy();
  // A daemon that the agent left behind may hold the pipes open.
  await atMost(GRACE_MS, closed);
  for (const stream of child.stdio) stream?.destroy();
  const exitCode = child.exitCode ?? undefined;
  return {
    outcome: interruption ?? (exitCode === 0 ? 'completed' : 'failed'),
    exitCode,
    stdout: tails.stdout.text(),
    stderr: tails.stderr.text(),
    truncated: tails.stdout.truncated,
  };
}
