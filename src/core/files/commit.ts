// Puts planned writes on disk: all of them or none, and never half a file.
import {
  constants,
  copyFileSync,
  linkSync,
  lstatSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { access, open, stat } from 'node:fs/promises';
import { codeOf, type FileWrite } from '../../api';
import { draftOf, sweepDrafts } from './drafts';
import { alreadyExists, ioError, readText } from './text-io';

export interface PlannedWrite extends FileWrite {
  /** Where the content is, with symlinks resolved. */
  file: string;
  /** The directory entry, which is the symlink itself if there is one. */
  entry: string;
  destination: string | undefined;
}

async function stage({ file, path, before, after }: PlannedWrite, staged: string): Promise<void> {
  // Renaming would replace a read-only file, which its owner meant to prevent.
  if (before !== undefined) await access(file, constants.W_OK);
  const mode = before === undefined ? undefined : (await stat(file)).mode & 0o7777;
  const handle = await open(staged, 'wx', mode);
  try {
    await handle.writeFile(after ?? '');
    if (mode !== undefined) await handle.chmod(mode);
    await handle.datasync();
  } catch (error) {
    throw ioError(error, path);
  } finally {
    await handle.close();
  }
}

/** A hard link fails if its name is taken, where a rename would overwrite. */
function moveExclusively(from: string, to: string, path: string): void {
  try {
    if (lstatSync(to, { throwIfNoEntry: false })) throw alreadyExists(path);
    if (lstatSync(from).isSymbolicLink()) return renameSync(from, to);
    try {
      linkSync(from, to);
    } catch (error) {
      if (codeOf(error) === 'EEXIST') throw error;
      copyFileSync(from, to, constants.COPYFILE_EXCL);
    }
  } catch (error) {
    throw codeOf(error) === 'EEXIST' ? alreadyExists(path) : error;
  }
  rmSync(from);
}

/** Never in place: the disk may be full, and the file would be left cut short. */
function restore(file: string, text: string, mode: number): void {
  const draft = draftOf(file);
  try {
    writeFileSync(draft, text, { flag: 'wx', mode });
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

function apply(write: PlannedWrite, staged: string | undefined, undo: (() => void)[]): void {
  const { file, entry, destination, before, after } = write;
  if (staged && before === undefined) {
    moveExclusively(staged, file, write.path);
    undo.push(() => rmSync(file));
  } else if (staged || after === undefined) {
    const mode = statSync(file).mode & 0o7777;
    if (staged) renameSync(staged, file);
    else rmSync(entry);
    undo.push(() => restore(file, before ?? '', mode));
  }
  if (destination) {
    moveExclusively(entry, destination, write.movedTo ?? write.path);
    undo.push(() => renameSync(destination, entry));
  }
}

/** Returns false, having written nothing, if another program changed one of the files since it was read. */
export async function commit(writes: readonly PlannedWrite[]): Promise<boolean> {
  const staged = new Map<PlannedWrite, string>();
  const undo: (() => void)[] = [];
  let path = '';
  try {
    for (const write of writes) {
      if (write.after === undefined || write.after === write.before) continue;
      path = write.path;
      await sweepDrafts(write.file);
      const name = draftOf(write.file);
      staged.set(write, name);
      await stage(write, name);
    }
    // No await from here on: writers that take no lock get the shortest possible gap.
    if (writes.some(write => readText(write.file, write.path) !== write.before)) return false;
    for (const write of writes) {
      path = write.path;
      apply(write, staged.get(write), undo);
    }
    return true;
  } catch (error) {
    for (const step of undo.reverse()) step();
    throw ioError(error, path);
  } finally {
    for (const name of staged.values()) rmSync(name, { force: true });
  }
}
