import type { ChangedFile } from './contract';

const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };
const ZEROS = /^0+$/;

/** Reads `git diff -z --raw --numstat`: all raw records, then a line count for each, which is `-` for a binary file. */
export function parseChanges(output: string): ChangedFile[] {
  const fields = output.split('\0');
  const files = new Map<string, ChangedFile>();
  for (let at = 0; at < fields.length - 1;) {
    const field = fields[at++] ?? '';
    if (field.startsWith(':')) {
      const [oldMode = '', newMode = '', oldBlob = '', newBlob = '', letter = ''] = field.slice(1).split(' ');
      const status = STATUSES[letter.charAt(0)] ?? 'modified';
      const oldPath = status === 'renamed' ? fields[at++] : undefined;
      const path = fields[at++] ?? '';
      const before = ZEROS.test(oldMode) ? undefined : { mode: oldMode, blob: oldBlob };
      const after = ZEROS.test(newMode)
        ? undefined
        : { mode: newMode, blob: ZEROS.test(newBlob) ? undefined : newBlob };
      files.set(path, { path, oldPath, status, isBinary: false, before, after });
    } else {
      const [, added, name] = /^(\S+)\t\S+\t(.*)$/s.exec(field) ?? [];
      // A rename's two names follow as fields of their own.
      const file = files.get(name || (fields[(at += 2) - 1] ?? ''));
      if (file) file.isBinary = added === '-';
    }
  }
  return [...files.values()];
}
