// A number is given out once: a link to a file that is gone, or is on another branch, must never lead to a new one.
import { mkdir, readdir, rmdir } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { codeOf, type PluginContext } from '../../src/api';
import type { GitService } from './contract';

/** Files that are numbered in order. */
export interface Series {
  /** Names the series in the repository. */
  name: string;
  folder: string;
  /** The paths in the folder now. Asked for under the lock. */
  paths(): Promise<string[]>;
  /** Undefined for a file that is not of the series. */
  numberOf(path: string): string | undefined;
}

const namesIn = (folder: string, recursive = false): Promise<string[]> =>
  readdir(folder, { recursive }).catch(() => []);

/** Every path that a file of the series has in any worktree, or ever had on any branch. */
async function pathsOf(
  ctx: PluginContext<unknown>,
  git: GitService | undefined,
  { folder, paths }: Series,
): Promise<string[]> {
  const flags = [
    '--all',
    '-z',
    '--name-only',
    '--no-renames',
    '--relative',
    '--no-show-signature',
    '--format=',
  ];
  const otherRoots = ctx.project.repository()?.roots().slice(1) ?? [];
  const [own, history, ...others] = await Promise.all([
    paths(),
    git?.run(['log', ...flags, '--', folder]).catch(() => ''),
    ...otherRoots.map(root => namesIn(join(root, folder), true)),
  ]);
  const elsewhere = others.flat().map(name => `${folder}/${name.replaceAll(sep, '/')}`);
  return [...own, ...elsewhere, ...String(history ?? '').split(/[\0\n]/)];
}

/** Holds an empty folder for each number that this clone has given out, committed or not. */
function ledgerOf({ project, cache }: PluginContext<unknown>, series: string): string {
  const repository = project.repository();
  if (!repository) return join(cache.folder(), 'codes', series);
  const name = encodeURIComponent(join(relative(repository.top, project.root), series));
  return join(repository.commonFolder, 'vector-workbench', 'codes', name);
}

/** False if another worktree was quicker. Where git's folder is read-only, as in a sandbox, the files alone decide. */
async function reserve(ledger: string, code: bigint): Promise<boolean> {
  await mkdir(ledger, { recursive: true }).catch(() => {});
  return mkdir(join(ledger, String(code))).then(
    () => true,
    error => codeOf(error) !== 'EEXIST',
  );
}

/** Runs `work` with the next free number, which no other process can take meanwhile. */
export function withNextNumber<T>(
  ctx: PluginContext<unknown>,
  git: GitService | undefined,
  series: Series,
  work: (number: string) => Promise<T>,
): Promise<T> {
  const { name, numberOf } = series;
  return ctx.files.withLock(`document codes of ${name}`, async () => {
    const ledger = ledgerOf(ctx, name);
    const given = (await namesIn(ledger)).filter(entry => /^\d+$/.test(entry));
    const used = (await pathsOf(ctx, git, series)).map(path => numberOf(path) ?? '0');
    let code = [...given, ...used].map(BigInt).reduce((a, b) => (a > b ? a : b), 0n) + 1n;
    while (!(await reserve(ledger, code))) code++;
    try {
      return await work(String(code));
    } catch (error) {
      await rmdir(join(ledger, String(code))).catch(() => {});
      throw error;
    }
  });
}
