import { renameSync } from 'node:fs';
import { codeOf } from '../../../src/api';

/** About a second. */
const TRIES = 20;

/** Windows refuses to replace a file while it is open, as a run's files are whenever somebody looks at the run. */
export function replaceFile(draft: string, file: string): void {
  for (let tries = 1; ; tries++) {
    try {
      return renameSync(draft, file);
    } catch (error) {
      const isOpen = process.platform === 'win32' && ['EPERM', 'EBUSY'].includes(codeOf(error) ?? '');
      if (!isOpen || tries === TRIES) throw error;
      // A run records each step before it takes the next, so this cannot yield.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5 * tries);
    }
  }
}
