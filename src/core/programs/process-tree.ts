import { execFile } from 'node:child_process';
import { readFile, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { decodeText } from '../../api';

export const IS_WINDOWS = process.platform === 'win32';

const run = promisify(execFile);

/** Pairs of a process and its parent. Slim Linux images have no `ps`. */
async function parentPairs(): Promise<number[][]> {
  if (process.platform !== 'linux') {
    const { stdout } = await run('ps', ['-A', '-o', 'pid=', '-o', 'ppid=']);
    return stdout.split('\n').map(line => line.trim().split(/\s+/).map(Number));
  }
  const pids = (await readdir('/proc')).filter(name => /^\d+$/.test(name));
  return Promise.all(
    pids.map(async pid => {
      const stat = await readFile(`/proc/${pid}/stat`)
        .then(decodeText)
        .catch(() => '');
      return [Number(pid), Number(stat.slice(stat.lastIndexOf(')')).split(' ')[2])];
    }),
  );
}

/** A running process and all below it, also those that left its process group, as agents' tool shells do. */
export async function processTree(root: number): Promise<number[]> {
  const pairs = IS_WINDOWS ? [] : await parentPairs().catch(() => []);
  const tree = new Set([root]);
  for (const parent of tree) for (const [pid, ppid] of pairs) if (pid && ppid === parent) tree.add(pid);
  return [...tree];
}

/** By its full path, since Windows looks for a program in the working folder first. */
function taskkill(pid: number): Promise<unknown> {
  const program = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
  return run(program, ['/pid', String(pid), '/T', '/F'], { windowsHide: true });
}

/** Windows has no signals: there, the process and all below it are ended at once. */
export async function signalAll(pids: readonly number[], signal: NodeJS.Signals): Promise<void> {
  for (const pid of pids) {
    try {
      // Where a policy forbids taskkill, the process itself must still end, or its caller would wait for ever.
      if (IS_WINDOWS) await taskkill(pid).catch(() => process.kill(pid, signal));
      else process.kill(pid, signal);
    } catch {
      // It has ended already.
    }
  }
}
