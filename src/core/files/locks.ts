import { rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { injectable } from '../di';
import { WorkbenchError, codeOf } from '../../api';
import { digest } from '../digest';
import { LockFile, isStale } from './lock-file';
import { ioError } from './text-io';

const GIVE_UP_MS = 60_000;
const MAX_REFUSALS = 15;

/** A hidden name beside `file`. It is hashed so that a long file name stays legal. */
export function siblingOf(file: string, suffix: string): string {
  return join(dirname(file), `.vwb-${digest(basename(file), 12)}.${suffix}`);
}

/** Waiters clear a stale lock one at a time, or a second could clear the first one's new lock. */
function clearIfStale(file: string, lock: string): void {
  if (!isStale(lock)) return;
  const turn = siblingOf(file, 'clear');
  if (isStale(turn)) rmSync(turn, { recursive: true, force: true });
  const clearing = LockFile.take(turn);
  try {
    if (clearing && isStale(lock)) rmSync(lock, { recursive: true, force: true });
  } finally {
    clearing?.release();
  }
}

async function acquire(file: string, label: string): Promise<LockFile> {
  const deadline = Date.now() + GIVE_UP_MS;
  const path = siblingOf(file, 'lock');
  for (let tries = 1, refusals = 0; Date.now() < deadline; tries++) {
    try {
      clearIfStale(file, path);
      const lock = LockFile.take(path);
      if (lock) return lock;
    } catch (error) {
      // Windows answers so for a lock that is just being removed, but also for a folder that we may not write.
      const mayBeLeaving =
        process.platform === 'win32' && codeOf(error) === 'EPERM' && ++refusals <= MAX_REFUSALS;
      if (!mayBeLeaving) throw ioError(error, label);
    }
    await delay(Math.min(4 * tries, 60) * (0.5 + Math.random()));
  }
  throw new WorkbenchError('busy', 'Another process holds the lock, and may be paused. Try again.', {
    path: label,
  });
}

/** Locks that hold across processes. Within one process, callers queue in order. */
@injectable()
export class Locks {
  private readonly queues = new Map<string, Promise<unknown>>();

  private readonly held = new Set<LockFile>();

  /** `files` are absolute, and their folders exist. They are taken in one order, so holders cannot deadlock. */
  hold<T>(files: readonly string[], label: string, work: () => Promise<T>): Promise<T> {
    return this.holdFrom([...new Set(files)].sort(), 0, label, work);
  }

  /** Call just before a write. A process that was paused for long, or runs on another machine, can lose its locks. */
  requireHeld(path: string): void {
    if ([...this.held].every(lock => lock.isHeld())) return;
    const reason = 'This process was paused and lost its lock, so nothing was changed. Try again.';
    throw new WorkbenchError('lock-lost', reason, { path });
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
      const lock = await acquire(first, label);
      this.held.add(lock);
      try {
        return await this.holdFrom(sorted, at + 1, label, work);
      } finally {
        this.held.delete(lock);
        lock.release();
      }
    });
    const settled = turn.catch(() => undefined);
    this.queues.set(first, settled);
    void settled.then(() => this.queues.get(first) === settled && this.queues.delete(first));
    return turn;
  }
}
