// Which process holds a run. A file names it, and stays behind if that process is killed.
import { lstatSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { interval } from 'rxjs';
import { decodeText, type Disposable } from '../../../src/api';
import { HEARTBEAT_MS, isAlive, processOf, type Owner } from '../../run-records/contract';

const MAX_BYTES = 4096;

export function isHeld(file: string): boolean {
  try {
    const stats = lstatSync(file);
    if (!stats.isFile() || stats.size > MAX_BYTES) return false;
    return isAlive(JSON.parse(decodeText(readFileSync(file))) as Owner, stats.mtimeMs);
  } catch {
    return false;
  }
}

export function hold(file: string): Disposable {
  rmSync(file, { force: true });
  writeFileSync(file, JSON.stringify(processOf()), { flag: 'wx' });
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
