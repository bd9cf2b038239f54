// Finds a project's repository from git's own files, since nothing may run when a project opens.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Repository } from '../api';
import { readText } from './files/text-io';

/** A file of git's that names a folder. */
function pathIn(file: string): string | undefined {
  try {
    const named = readText(file, file)
      ?.replace(/^gitdir: /, '')
      .trim();
    return named ? realpathSync.native(resolve(dirname(file), named)) : undefined;
  } catch {
    return undefined;
  }
}

function linkedTops(commonFolder: string): string[] {
  const folder = join(commonFolder, 'worktrees');
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap(name => {
    const entry = pathIn(join(folder, name, 'gitdir'));
    return entry ? [dirname(entry)] : [];
  });
}

export function findRepository(root: string, top = root): Repository | undefined {
  const entry = join(top, '.git');
  const stats = statSync(entry, { throwIfNoEntry: false });
  if (!stats) return top === dirname(top) ? undefined : findRepository(root, dirname(top));
  const own = stats.isDirectory() ? entry : pathIn(entry);
  const common = own && pathIn(join(own, 'commondir'));
  const commonFolder = common ?? own;
  if (!own || !commonFolder || !existsSync(join(commonFolder, 'HEAD'))) return undefined;
  // Any folder can point at a repository. It shares that one's approvals only if the repository points back.
  const isLinked = common !== undefined && pathIn(join(own, 'gitdir')) === entry;
  const mainTop = !isLinked ? top : basename(common) === '.git' ? dirname(common) : common;
  const inside = relative(top, root);
  const isMember = isLinked || stats.isDirectory();
  return {
    top,
    commonFolder,
    gitFolder: own,
    mainRoot: join(mainTop, inside),
    roots: () =>
      [...new Set([top, mainTop, ...(isMember ? linkedTops(commonFolder) : [])])].map(one =>
        join(one, inside),
      ),
  };
}
