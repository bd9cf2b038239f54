// Which process holds a run. A file names it, and stays behind if that process is killed.
import { lstatSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { interval } from 'rxjs';
import { codeOf, decodeText, type Disposable } from '../../../src/api';

const HEARTBEAT_MS = 5000;
const SILENCE_MS = 30_000;
const MAX_BYTES = 4096;

/** On Linux, tells a process from a later one with its id. Undefined elsewhere, and for one that has ended. */
function birthOf(pid: number): string | undefined {
  try {
    const stat = decodeText(readFileSync(`/proc/${pid}/stat`));
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch {
    return undefined;
  }
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

export function isHeld(file: string): boolean {
  try {
    const stats = lstatSync(file);
    if (!stats.isFile() || stats.size > MAX_BYTES) return false;
    const { pid, host, birth } = JSON.parse(decodeText(readFileSync(file))) as Record<string, unknown>;
    const isBeating = Date.now() - stats.mtimeMs < SILENCE_MS;
    if (host !== hostname()) return isBeating;
    return birth ? birthOf(Number(pid)) === birth : isBeating && exists(Number(pid));
  } catch {
    return false;
  }
}

export function hold(file: string): Disposable {
  rmSync(file, { force: true });
  const owner = { pid: process.pid, host: hostname(), birth: birthOf(process.pid) };
  writeFileSync(file, JSON.stringify(owner), { flag: 'wx' });
  const heartbeat = interval(HEARTBEAT_MS).subscribe(() => {
    try {
      utimesSync(file, new Date(), new Date());
    } catch {
      // The run's folder is gone, which its next write reports.
    }
  });
  return {
    dispose() {
      heartbeat.unsubscribe();
      rmSync(file, { force: true });
    },
  };
}
