import { delimiter } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { NEVER, firstValueFrom, fromEvent, map, of, race, timer, type Observable } from 'rxjs';
import { inject, injectable } from '../di';
import {
  WorkbenchError,
  messageOf,
  type ProgramOptions,
  type ProgramResult,
  type ProgramRunOptions,
  type ProgramStartOptions,
  type Programs,
  type RunningProgram,
} from '../../api';
import { requireTrust } from '../actions/consent';
import { HOST, type Host } from '../host';
import { startChild } from './child';
import { Tail } from './tail';

const KEPT_OUTPUT_BYTES = 2 ** 20;
const CAPTURED_BYTES = 128 * 2 ** 20;
/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** git sets these for its hooks, where they would turn a command meant for another folder on the hook's repository. */
const NOT_INHERITED =
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES)|ELECTRON_RUN_AS_NODE)$/i;

function environmentWith(added: ProgramOptions['env'] = {}): Record<string, string | undefined> {
  // Windows spells it `Path`, and a child would get both.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !NOT_INHERITED.test(name) && name.toUpperCase() !== 'PATH',
  );
  return { ...Object.fromEntries(inherited), PATH: process.env.PATH, ...added };
}

async function finish(
  program: RunningProgram,
  { input, signal, timeoutMs, maxOutputBytes = KEPT_OUTPUT_BYTES, onOutput }: ProgramRunOptions,
): Promise<ProgramResult<Buffer>> {
  const tails = { stdout: new Tail(maxOutputBytes), stderr: new Tail(maxOutputBytes) };
  for (const stream of ['stdout', 'stderr'] as const) {
    const decoder = new StringDecoder();
    program[stream]?.on('data', (chunk: Buffer) => {
      tails[stream].add(chunk);
      onOutput?.(decoder.write(chunk), stream);
    });
  }
  program.stdin?.end(input);
  const aborted$: Observable<unknown> = signal?.aborted
    ? of(true)
    : signal
      ? fromEvent(signal, 'abort')
      : NEVER;
  const late$ = timeoutMs === undefined ? NEVER : timer(Math.min(timeoutMs, LONGEST_TIMER_MS));
  const interruption = await firstValueFrom(
    race(
      program.ended.then(() => undefined),
      aborted$.pipe(map(() => 'cancelled' as const)),
      late$.pipe(map(() => 'timed-out' as const)),
    ),
  );
  await program.stop();
  const exitCode = await program.ended;
  return {
    outcome: interruption ?? (exitCode === 0 ? 'completed' : 'failed'),
    exitCode,
    stdout: tails.stdout.bytes(),
    stderr: String(tails.stderr.bytes()),
    truncated: tails.stdout.truncated,
  };
}

@injectable()
export class ProgramRunner implements Programs {
  constructor(@inject(HOST) private readonly host: Host) {}

  async run(options: ProgramRunOptions): Promise<ProgramResult> {
    const result = await finish(await this.start(options), options);
    return { ...result, stdout: String(result.stdout) };
  }

  async start(options: ProgramStartOptions): Promise<RunningProgram> {
    const { project, log } = this.host;
    requireTrust(project);
    const launchers = await project
      .launchers()
      .catch(error => void log.warn(`Programs may not find vwb and mcp-vector: ${messageOf(error)}`));
    const env = environmentWith({ ...launchers?.variables, ...options.env });
    env.PATH = [launchers?.folder, env.PATH].filter(Boolean).join(delimiter);
    return startChild({ ...options, cwd: options.cwd ?? project.root, env });
  }

  async capture(options: ProgramRunOptions): Promise<ProgramResult<Buffer>> {
    const { project } = this.host;
    requireTrust(project);
    const place = { cwd: project.installFolder, env: environmentWith(options.env) };
    const program = await startChild({ argv: options.argv, lifetime: 'foreground', ...place });
    const result = await finish(program, { ...options, maxOutputBytes: CAPTURED_BYTES });
    if (!result.truncated) return result;
    throw new WorkbenchError('too-large', `${[options.argv].flat()[0]} printed more than 128 MiB.`);
  }
}
