import { basename, dirname, join } from 'node:path';
import { defer, firstValueFrom, retry, throwError, timer } from 'rxjs';
import { WorkbenchError, codeOf } from '../../api';
import { digest } from '../digest';
import { ioError } from './text-io';

/** A killed holder blocks others for this long. A live one renews its lock. */
const STALE_MS = 5000;
const GIVE_UP_MS = 60_000;

/** A hidden name beside `file`. It is hashed so that a long file name stays legal. */
export function siblingOf(file: string, suffix: string): string {
  return join(dirname(file), `.vwb-${digest(basename(file), 12)}.${suffix}`);
}

async function acquire(file: string, label: string): Promise<() => Promise<void>> {
  const { default: lockfile } = await import('proper-lockfile');
  const deadline = Date.now() + GIVE_UP_MS;
  // A lock lost while this process was suspended is no reason to crash: each write checks the file again anyway.
  const options = {
    realpath: false,
    stale: STALE_MS,
    lockfilePath: siblingOf(file, 'lock'),
    onCompromised() {},
  };
  const backOff = (error: unknown, attempt: number) => {
    if (codeOf(error) !== 'ELOCKED') return throwError(() => ioError(error, label));
    if (Date.now() < deadline) return timer(Math.min(4 * attempt, 60) * (0.5 + Math.random()));
    return throwError(
      () => new WorkbenchError('busy', 'Another process holds the lock. Try again.', { path: label }),
    );
  };
  return firstValueFrom(defer(() => lockfile.lock(file, options)).pipe(retry({ delay: backOff })));
}

/** Locks that hold across processes. Within one process, callers queue in order. */
export class Locks {
  private readonly queues = new Map<string, Promise<unknown>>();

  /** `files` are absolute, and their folders exist. They are taken in one order, so holders cannot deadlock. */
  hold<T>(files: readonly string[], label: string, work: () => Promise<T>): Promise<T> {
    const [first, ...rest] = [...new Set(files)].sort();
    if (first === undefined) return work();
    const turn = (this.queues.get(first) ?? Promise.resolve()).then(async () => {
      const release = await acquire(first, label);
      try {
        return await this.hold(rest, label, work);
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
