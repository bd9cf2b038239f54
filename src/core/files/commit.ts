// Puts planned writes on disk: all of them or none, and never half a file.
import { randomUUID } from 'node:crypto';
import {
  constants,
  copyFileSync,
  linkSync,
  lstatSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { access, open, stat } from 'node:fs/promises';
import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { WorkbenchError, codeOf, replaceFile, type FileWrite } from '../../api';
import { draftOf, sweepDrafts } from './drafts';
import type { Journal } from './journal';
import type { Locks } from './locks';
import { existsApartFrom, type Place } from './project-paths';
import { alreadyExists, inUse, ioError, isInUse, readText } from './text-io';

export type PlannedWrite = FileWrite & Place;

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

/** For a file system without hard links, or for two of them. The name never holds half a copy. */
function copyWhole(from: string, to: string, path: string): void {
  const draft = draftOf(to);
  try {
    copyFileSync(from, draft, constants.COPYFILE_EXCL);
    if (lstatSync(to, { throwIfNoEntry: false })) throw alreadyExists(path);
    renameSync(draft, to);
  } finally {
    rmSync(draft, { force: true });
  }
}

function linkTargetOf(entry: string): string | undefined {
  return lstatSync(entry).isSymbolicLink() ? readlinkSync(entry) : undefined;
}

/** A relative link is spelled anew where it would lead elsewhere from its new folder. */
function moveLink(from: string, to: string, target: string): void {
  const file = resolve(dirname(from), target);
  if (isAbsolute(target) || resolve(dirname(to), target) === file) return renameSync(from, to);
  symlinkSync(relative(dirname(to), file), to);
  leave(from, to);
}

/** Ends a move once the new name is there, or takes that back. */
function leave(from: string, to: string): void {
  try {
    rmSync(from);
  } catch (error) {
    rmSync(to);
    throw error;
  }
}

/** A hard link fails if its name is taken, where a rename would overwrite. */
function moveExclusively(from: string, to: string, path: string): void {
  if (lstatSync(to, { throwIfNoEntry: false })) {
    if (existsApartFrom(to, from)) throw alreadyExists(path);
    // Only the case changes, and this file system ignores it.
    return renameSync(from, to);
  }
  const target = linkTargetOf(from);
  if (target !== undefined) return moveLink(from, to, target);
  try {
    linkSync(from, to);
  } catch (error) {
    if (codeOf(error) === 'EEXIST') throw alreadyExists(path);
    copyWhole(from, to, path);
  }
  leave(from, to);
}

function apply(write: PlannedWrite, staged: string | undefined, undo: (() => void)[]): void {
  const { file, entry, destination, before, after } = write;
  if (staged && before === undefined) {
    moveExclusively(staged, file, write.path);
    undo.push(() => rmSync(file));
  } else if (staged || after === undefined) {
    const mode = statSync(file).mode & 0o7777;
    const removedLink = staged ? undefined : linkTargetOf(entry);
    if (staged) renameSync(staged, file);
    else rmSync(entry);
    undo.push(() =>
      removedLink ? symlinkSync(removedLink, entry) : replaceFile(file, before ?? '', { mode }),
    );
  }
  if (destination) {
    const target = linkTargetOf(entry);
    moveExclusively(entry, destination, write.movedTo ?? write.path);
    undo.push(() =>
      target ? moveLink(destination, entry, readlinkSync(destination)) : renameSync(destination, entry),
    );
  }
}

/** Taking back needs room on the disk too. */
function takeBack(undo: readonly (() => void)[], failure: WorkbenchError): void {
  try {
    for (const step of undo.toReversed()) step();
  } catch (cause) {
    const reason = `${failure.reason} The edit is half done. Once that is fixed, the next command that writes finishes it.`;
    throw new WorkbenchError('io', reason, { path: failure.details.path, cause });
  }
}

/** Returns false, having written nothing, if another program changed one of the files since it was read. */
export async function commit(
  writes: readonly PlannedWrite[],
  journal?: Journal,
  locks?: Locks,
): Promise<boolean> {
  const id = randomUUID();
  const isOneStep = writes.length <= 1 && !writes[0]?.destination;
  const recorder = isOneStep ? undefined : journal;
  const staged = new Map<PlannedWrite, string>();
  const undo: (() => void)[] = [];
  let path = '';
  let isUnchanged: boolean;
  try {
    for (const write of writes) {
      if (write.after === undefined || write.after === write.before) continue;
      path = write.path;
      await sweepDrafts(write.file);
      const name = draftOf(write.file, id);
      staged.set(write, name);
      await stage(write, name);
    }
    await recorder?.record(id, writes);
    // No await from here on: writers that take no lock get the shortest possible gap.
    locks?.requireHeld(path);
    isUnchanged = writes.every(write => readText(write.file, write.path) === write.before);
    for (const write of isUnchanged ? writes : []) {
      path = write.path;
      apply(write, staged.get(write), undo);
    }
  } catch (error) {
    const failure = isInUse(error) ? inUse(path, error) : ioError(error, path);
    takeBack(undo, failure);
    recorder?.drop(id);
    throw failure;
  } finally {
    for (const name of staged.values()) rmSync(name, { force: true });
  }
  recorder?.drop(id);
  return isUnchanged;
}
