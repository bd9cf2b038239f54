// Reads and replaces single files of a checkout, and leaves all others alone.
import { lstatSync, readlinkSync, rmSync, rmdirSync, type Stats } from 'node:fs';
import { join, posix } from 'node:path';
import { codeOf } from '../../../src/api';
import { nulSeparated, type Plumbing, type TreeChange } from './plumbing';

export const FOLDER = 'folder';

export function foldersAbove(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === '.' ? [] : [parent, ...foldersAbove(parent)];
}

export function statsOf(file: string): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** The blob that each path would get, or {@link FOLDER}. Read from the disk, whatever the index or `.gitignore` say. */
export async function contentsOf(
  git: Plumbing,
  cwd: string,
  paths: readonly string[],
): Promise<Map<string, string>> {
  const contents = new Map<string, string>();
  const files: string[] = [];
  for (const path of paths) {
    const stats = statsOf(join(cwd, path));
    if (stats?.isFile()) files.push(path);
    else if (stats?.isSymbolicLink())
      contents.set(
        path,
        await git.text(['hash-object', '--stdin'], { input: readlinkSync(join(cwd, path)) }),
      );
    else if (stats) contents.set(path, FOLDER);
  }
  for (const [index, blob] of (await git.service.hash(files, { cwd })).entries())
    contents.set(files[index] ?? '', blob);
  return contents;
}

function removeWithEmptyFolders(cwd: string, path: string): void {
  if (statsOf(join(cwd, path))?.isDirectory() !== false) return;
  rmSync(join(cwd, path));
  try {
    for (const folder of foldersAbove(path)) rmdirSync(join(cwd, folder));
  } catch {
    // It holds something else.
  }
}

/** Gives each path its `after`, whatever it holds now. The index is not changed. */
export async function writeFiles(git: Plumbing, cwd: string, changes: readonly TreeChange[]): Promise<void> {
  for (const { path, after } of changes) if (!after) removeWithEmptyFolders(cwd, path);
  const written = changes.filter(({ after }) => after);
  if (written.length === 0) return;
  await git.withIndex(cwd, async options => {
    await git.stage(written, options);
    const input = nulSeparated(written.map(({ path }) => path));
    await git.text(['checkout-index', '--force', '-z', '--stdin'], { ...options, input });
  });
}

export function reversed({ path, before, after }: TreeChange): TreeChange {
  return { path, before: after, after: before };
}
