import { lstatSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { defer, firstValueFrom, retry, throwError, timer } from 'rxjs';
import { injectable } from '../di';
import { WorkbenchError, codeOf } from '../../api';
import { digest } from '../digest';
import { ioError } from './text-io';

/** A killed holder blocks others for this long. A live one renews its lock. */
const STALE_MS = 5000;
const GIVE_UP_MS = 60_000;
const MAX_REFUSALS = 15;

/** A hidden name beside `file`. It is hashed so that a long file name stays legal. */
export function siblingOf(file: string, suffix: string): string {
  return join(dirname(file), `.vwb-${digest(basename(file), 12)}.${suffix}`);
}

function ignore(): void {}

function isStale(lock: string): boolean {
  const stats = lstatSync(lock, { throwIfNoEntry: false });
  return stats !== undefined && stats.mtimeMs < Date.now() - STALE_MS;
}

async function acquire(file: string, label: string): Promise<() => Promise<void>> {
  const { default: lockfile } = await import('proper-lockfile');
  // The library's exit hook would end the process when a write meets a limit on file size. With a listener, the write fails.
  if (!process.listeners('SIGXFSZ').includes(ignore)) process.on('SIGXFSZ', ignore);
  const deadline = Date.now() + GIVE_UP_MS;
  const lockfilePath = siblingOf(file, 'lock');
  // A lock lost while this process was suspended is no reason to crash: each write checks the file again anyway.
  const options = { realpath: false, onCompromised: ignore };
  async function attempt(): Promise<() => Promise<void>> {
    // Waiters clear a stale lock one at a time. Left to the library, a second could clear the first one's new lock.
    if (isStale(lockfilePath)) {
      const clearing = siblingOf(file, 'clear');
      const release = await lockfile.lock(clearing, { ...options, stale: STALE_MS, lockfilePath: clearing });
      try {
        if (isStale(lockfilePath)) rmSync(lockfilePath, { recursive: true, force: true });
      } finally {
        await release().catch(() => undefined);
      }
    }
    return lockfile.lock(file, { ...options, stale: Infinity, update: STALE_MS / 2, lockfilePath });
  }
  let refusals = 0;
  const backOff = (error: unknown, tries: number) => {
    // Windows answers so for a lock that is just being removed, but also for a folder that we may not write.
    const mayBeLeaving =
      process.platform === 'win32' && codeOf(error) === 'EPERM' && ++refusals <= MAX_REFUSALS;
    if (codeOf(error) !== 'ELOCKED' && !mayBeLeaving) return throwError(() => ioError(error, label));
    if (Date.now() < deadline) return timer(Math.min(4 * tries, 60) * (0.5 + Math.random()));
    return throwError(
      () => new WorkbenchError('busy', 'Another process holds the lock. Try again.', { path: label }),
    );
  };
  return firstValueFrom(defer(attempt).pipe(retry({ delay: backOff })));
}

/** Locks that hold across processes. Within one process, callers queue in order. */
@injectable()
export class Locks {
  private readonly queues = new Map<string, Promise<unknown>>();

  /** `files` are absolute, and their folders exist. They are taken in one order, so holders cannot deadlock. */
  hold<T>(files: readonly string[], label: string, work: () => Promise<T>): Promise<T> {
    return this.holdFrom([...new Set(files)].sort(), 0, label, work);
  }

  private holdFrom<T>(
    sorted: readonly string[],
    at: number,
    label: string,
    work: () => Promise<T>,
  ): Promise<T> {
    const first = sorted[at];
    if (first === undefined) return work();
    const turn = (this.queues.get(first) ?? Promise.resolve()).then(async () => {
      const release = await acquire(first, label);
      try {
        return await this.holdFrom(sorted, at + 1, label, work);
      } finally {
        await release().catch(() => undefined);
      }
    });
    const settled = turn.catch(() => undefined);
    this.queues.set(first, settled);
    void settled.then(() => this.queues.get(first) === settled && this.queues.delete(first));
    return turn;
  }
}
