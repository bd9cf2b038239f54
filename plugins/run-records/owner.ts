// Whether the process that a record names is still alive.
import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { codeOf } from '../../src/api';
import type { Owner } from './contract';

export const HEARTBEAT_MS = 5000;
const SILENCE_MS = 30_000;

/** Undefined except on Linux, and for a process that has ended. */
function birthOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch {
    return undefined;
  }
}

/** A workflow holds many runs, and each look at one asks whether this process is alive. */
const OWN_BIRTH = birthOf(process.pid);

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

export function processOf(pid = process.pid): Omit<Owner, 'token'> {
  return { pid, host: hostname(), birth: birthOf(pid) };
}

export function ownerFor(token: string, pid?: number): Owner {
  return { token, ...processOf(pid) };
}

/** `beatAt` is the record's modification time, which its owner renews. It counts where ids can be reused unseen. */
export function isAlive({ pid, host, birth }: Owner, beatAt: number): boolean {
  const isBeating = Date.now() - beatAt < SILENCE_MS;
  if (host !== hostname()) return isBeating;
  if (pid === process.pid && birth) return birth === OWN_BIRTH;
  return birth ? birthOf(pid) === birth : isBeating && exists(pid);
}
