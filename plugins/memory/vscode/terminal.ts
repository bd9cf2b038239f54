import { concatMap, filter, merge, mergeMap, race, tap, timer, firstValueFrom, type Observable } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, messageOf } from '../../../src/api';
import { knownError, plainOutput, type Failure } from '../known-errors';
import { TheService } from '../service';
import type { Context } from '../store';
import { offer } from './display';
import { setting, streamOf } from './settings';

const KEPT_CHARACTERS = 16_384;
/** The last output may arrive just after the exit code. */
const DRAIN_MS = 500;
/** Ctrl+C and Ctrl+Z, in POSIX shells and on Windows. */
const INTERRUPTED = new Set([130, 146, 148, -1073741510]);

interface Capture {
  tail: string;
  done: Promise<unknown>;
}

/** `read` gives only what comes after its first call, so this must be called within the start event. */
function capture(execution: vscode.TerminalShellExecution): Capture {
  const stream = execution.read();
  const captured: Capture = { tail: '', done: Promise.resolve() };
  captured.done = (async () => {
    for await (const chunk of stream) captured.tail = (captured.tail + chunk).slice(-KEPT_CHARACTERS);
  })().catch(() => {});
  return captured;
}

/** Offers what fixed an error last time. Output is held in memory only, and only that of the last failure. */
export class TerminalWatch {
  lastFailure: Failure | undefined;
  private readonly captures = new WeakMap<vscode.TerminalShellExecution, Capture>();
  private readonly offered = new Set<string>();

  constructor(
    private readonly ctx: Context,
    private readonly show: (id: string) => Promise<void>,
  ) {}

  follow(): Observable<unknown> {
    const isOn = (): boolean => setting('terminalErrorMonitoring');
    return merge(
      streamOf(vscode.window.onDidStartTerminalShellExecution).pipe(
        filter(isOn),
        tap(({ execution }) => this.captures.set(execution, capture(execution))),
      ),
      streamOf(vscode.window.onDidEndTerminalShellExecution).pipe(
        filter(({ exitCode }) => isOn() && !!exitCode && !INTERRUPTED.has(exitCode)),
        mergeMap(event => this.failureOf(event)),
        concatMap(failure => this.consider(failure).catch(error => this.ctx.log.debug(messageOf(error)))),
      ),
    );
  }

  private async failureOf({
    execution,
    exitCode = 1,
  }: vscode.TerminalShellExecutionEndEvent): Promise<Failure> {
    const captured = this.captures.get(execution);
    if (captured) await firstValueFrom(race(captured.done, timer(DRAIN_MS)));
    return {
      command: execution.commandLine.value.trim(),
      exitCode,
      output: plainOutput(captured?.tail ?? ''),
    };
  }

  private async consider(failure: Failure): Promise<void> {
    this.lastFailure = failure;
    const service = this.ctx.use(TheService);
    const memory = (await service.isUsed()) && knownError(await service.list(), failure);
    if (!memory || this.offered.has(memory.id)) return;
    this.offered.add(memory.id);
    offer('terminalErrorMonitoring', `This failed before. Last time: ${memory.summary}`, {
      'Show Memory': () => this.show(memory.id),
      'It Helped': () => service.rate(memory.id, 'helpful'),
    }).catch(this.ctx.use(Editor).showError);
  }
}
