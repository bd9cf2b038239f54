// Decides when, and in which process, the index catches up. No search waits for it.
import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { setPriority } from 'node:os';
import { dirname, join } from 'node:path';
import type { Subject } from 'rxjs';
import { messageOf, type ActionCall, type PluginContext } from '../../src/api';

/** Lets a burst of searches or edits pass first. */
const DELAY_MS = 300;
const REPORT_MS = 1000;
/** A process that has not renewed its mark for this long was killed. */
const MARK_EXPIRY_MS = 15_000;
const BACKGROUND_PRIORITY = 15;

export interface Work {
  signal: AbortSignal;
  progress(step: string, done: number, total: number): void;
}

export class Upkeep {
  private timer: NodeJS.Timeout | undefined;
  private running: Promise<unknown> | undefined;
  private needsProcess = false;
  private hasFailed = false;

  /** `mark` is a file that tells other processes that one is at work. It only saves effort, and guards nothing. */
  constructor(
    private readonly ctx: PluginContext,
    private readonly mark: string,
    private readonly progress$: Subject<string | undefined>,
    private readonly update: (work: Work) => Promise<void>,
  ) {
    ctx.own(async () => {
      clearTimeout(this.timer);
      await this.running;
      if (this.needsProcess) await this.handOver().catch(error => ctx.log.debug(messageOf(error)));
    });
  }

  /** Called by a search that found the index behind. A command ends before the delay, and hands a large job over. */
  request(isLarge: boolean): void {
    this.needsProcess ||= isLarge && this.ctx.project.host === 'cli';
    if (this.timer || this.hasFailed || this.ctx.signal.aborted) return;
    const inBackground = async (): Promise<void> => {
      if (!this.running && !this.isMarked()) await this.run().catch(error => this.giveUp(error));
      this.timer = undefined;
    };
    this.timer = setTimeout(() => void inBackground(), DELAY_MS).unref();
  }

  async run(call?: ActionCall): Promise<void> {
    const signal = AbortSignal.any([this.ctx.signal, ...(call ? [call.signal] : [])]);
    let reportedAt = performance.now();
    const progress: Work['progress'] = (step, done, total) => {
      if (performance.now() - reportedAt < REPORT_MS) return;
      reportedAt = performance.now();
      this.setMark();
      this.progress$.next(`${step}: ${done} of ${total}`);
      call?.progress(`${step}: ${done} of ${total}`, done / total);
    };
    this.setMark();
    const work = this.update({ signal, progress });
    this.running = work.catch(() => undefined);
    try {
      await work;
      this.needsProcess = this.hasFailed = false;
    } finally {
      this.running = undefined;
      this.progress$.next(undefined);
      rmSync(this.mark, { force: true });
    }
  }

  private giveUp(error: unknown): void {
    this.hasFailed = true;
    this.ctx.log.debug(`The search index was not updated: ${messageOf(error)}`);
  }

  private isMarked(): boolean {
    try {
      return Math.abs(Date.now() - statSync(this.mark).mtimeMs) < MARK_EXPIRY_MS;
    } catch {
      return false;
    }
  }

  private setMark(): void {
    mkdirSync(dirname(this.mark), { recursive: true });
    writeFileSync(this.mark, String(process.pid));
  }

  private async handOver(): Promise<void> {
    if (this.isMarked()) return;
    this.setMark();
    const { installFolder, root } = this.ctx.project;
    const { pid } = await this.ctx.programs.start({
      argv: [process.execPath, join(installFolder, 'bin', 'vector-workbench.cjs'), 'index', '--root', root],
      // On Windows, a folder cannot be removed while a process works in it.
      cwd: installFolder,
      lifetime: 'detached',
      stdio: ['ignore', 'ignore', 'ignore'],
    });
    setPriority(pid, BACKGROUND_PRIORITY);
  }
}
