import { closeSync, constants, fstatSync, openSync, readFileSync, type Stats } from 'node:fs';
import { LIMITS, WorkbenchError, codeOf, decodeText, messageOf } from '../../api';

const CAUSES: Record<string, string> = {
  EACCES: 'Permission is denied. Check the mode and owner of the file and its folder.',
  EPERM: 'The system does not permit this. Check that the file is not read-only or in use.',
  EROFS: 'The file system is read-only.',
  ENOSPC: 'The disk is full. Free some space and try again.',
  EDQUOT: 'The disk quota is used up. Free some space and try again.',
  EFBIG: 'The system allows no file this large. Check the disk and the limit on file size.',
  EISDIR: 'This is a folder, not a file.',
  ENOTDIR: 'A part of this path is a file, not a folder.',
  ELOOP: 'Its symbolic links form a loop.',
  ENAMETOOLONG: 'The name is too long for this file system.',
};

export function isMissing(error: unknown): boolean {
  return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
}

export function notFound(path: string): WorkbenchError {
  return new WorkbenchError('not-found', 'The file does not exist.', { path });
}

export function alreadyExists(path: string): WorkbenchError {
  return new WorkbenchError('already-exists', 'The file already exists, and was left as it is.', { path });
}

/** Windows refuses to replace or remove a file while any program has it open, if only to read it. */
export function isInUse(error: unknown): boolean {
  if (process.platform !== 'win32') return false;
  const { code, syscall = '' } = error as NodeJS.ErrnoException;
  return code === 'EBUSY' || (code === 'EPERM' && ['rename', 'unlink'].includes(syscall));
}

export function inUse(path: string, cause: unknown): WorkbenchError {
  return new WorkbenchError('busy', 'Another program has this file open. Close it and try again.', {
    path,
    cause,
  });
}

/** Words a system error for users. */
export function ioError(error: unknown, path: string): WorkbenchError {
  if (error instanceof WorkbenchError) return error;
  return new WorkbenchError('io', CAUSES[codeOf(error) ?? ''] ?? messageOf(error), { path, cause: error });
}

export function refuseOversized(path: string, bytes: number): void {
  const [limit, what] = path.endsWith('.md') ? [LIMITS.document, 'document'] : [LIMITS.dataFile, 'data file'];
  if (bytes > limit) {
    throw new WorkbenchError('too-large', `A ${what} may hold ${limit / 2 ** 20} MiB at most. Split it.`, {
      path,
    });
  }
}

/** Lines that end in CR alone would read as one line, and an edit would damage them. */
function refuseLoneReturns(text: string, path: string): string {
  const firstBreak = text.indexOf('\n');
  if ((firstBreak !== -1 && firstBreak < text.length - 1) || !/\r[^\r\n]/.test(text)) return text;
  const reason = 'The lines of this file end in CR alone. Save it with LF or CRLF line endings.';
  throw new WorkbenchError('bad-encoding', reason, { path });
}

/** Undefined if the file is missing. Synchronous, which for files of these sizes is several times faster. */
export function readText(
  absolutePath: string,
  path: string,
  onOpen?: (stats: Stats) => void,
): string | undefined {
  let descriptor: number | undefined;
  try {
    // Without O_NONBLOCK, opening a named pipe would hang.
    descriptor = openSync(absolutePath, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new WorkbenchError('io', 'This is not a regular file.', { path });
    onOpen?.(stats);
    refuseOversized(path, stats.size);
    return refuseLoneReturns(decodeText(readFileSync(descriptor), path), path);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw ioError(error, path);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
