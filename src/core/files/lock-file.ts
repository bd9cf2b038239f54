// One lock, as a file that names its holder. A holder that is only paused keeps it: taking it away would lose an edit.
import { randomUUID } from 'node:crypto';
import { lstatSync, readFileSync, readlinkSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { codeOf, decodeText } from '../../api';

/** A holder on another machine, or in a container, counts as dead when it has not renewed its lock for this long. */
const STALE_MS = 5000;
/** After this long without renewal, a running process with the holder's id is taken for another one. */
const ABANDONED_MS = 10 * 60_000;

function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

const textOf = (file: string): string => orEmpty(() => decodeText(readFileSync(file)));

/** Process ids mean the same only to processes that share this. */
const PLACE = `${hostname()} ${orEmpty(() => readlinkSync('/proc/self/ns/pid'))}`;

function isRunning(pid: number): boolean {
  try {
    // A killed process that nobody has waited for still takes signals.
    return process.kill(pid, 0) && !/\) Z /.test(textOf(`/proc/${pid}/stat`));
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

export function isStale(lock: string): boolean {
  const stats = lstatSync(lock, { throwIfNoEntry: false });
  if (!stats) return false;
  const age = Date.now() - stats.mtimeMs;
  const [place, pid] = stats.isFile() && stats.size < 1000 ? textOf(lock).split('\n') : [];
  return place === PLACE && Number(pid) > 0 ? !isRunning(Number(pid)) || age > ABANDONED_MS : age > STALE_MS;
}

export class LockFile {
  private static readonly held = new Set<LockFile>();
  private readonly holder = `${PLACE}\n${process.pid}\n${randomUUID()}\n`;
  private renewing: NodeJS.Timeout | undefined;

  static {
    process.on('exit', () => LockFile.held.forEach(lock => lock.release()));
  }

  private constructor(private readonly file: string) {}

  /** Undefined if it is taken. */
  static take(file: string): LockFile | undefined {
    const lock = new LockFile(file);
    try {
      writeFileSync(file, lock.holder, { flag: 'wx' });
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return undefined;
      if ((error as NodeJS.ErrnoException).syscall === 'write') rmSync(file, { force: true });
      throw error;
    }
    LockFile.held.add(lock);
    const renew = (): unknown =>
      lock.isHeld() && orEmpty(() => (utimesSync(file, new Date(), new Date()), ''));
    lock.renewing = setInterval(renew, STALE_MS / 2).unref();
    return lock;
  }

  isHeld(): boolean {
    return textOf(this.file) === this.holder;
  }

  /** Never throws: a lock that stays behind goes stale. */
  release(): void {
    clearInterval(this.renewing);
    LockFile.held.delete(this);
    if (this.isHeld()) orEmpty(() => (rmSync(this.file, { maxRetries: 3 }), ''));
  }
}
