import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from './errors';

/** About a second. */
const TRIES_WHILE_OPEN = 20;

function renameOver(draft: string, file: string): void {
  for (let tries = 1; ; tries++) {
    try {
      return renameSync(draft, file);
    } catch (error) {
      // Windows refuses to replace a file while any program has it open.
      const isOpen = process.platform === 'win32' && ['EPERM', 'EBUSY'].includes(codeOf(error) ?? '');
      if (!isOpen || tries === TRIES_WHILE_OPEN) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5 * tries);
    }
  }
}

/**
 * Writes a sibling file and renames it, so that no reader and no crash ever sees half of the content. It makes missing
 * folders, and replaces a symlink. `file` is absolute. For the project's own files use `Files`, which locks and guards.
 * With `flush`, the content is on the disk before it takes the name.
 */
export function replaceFile(
  file: string,
  content: string | Uint8Array,
  options: { mode?: number; flush?: boolean } = {},
): void {
  const draft = join(dirname(file), `.vwb-${'0'.repeat(12)}.${randomUUID()}.tmp`);
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(draft, content, { ...options, flag: 'wx' });
    renameOver(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
