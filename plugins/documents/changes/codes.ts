// A code is given out once: a link to a document that is gone, or is on another branch, must never lead to a new one.
import { mkdir, readdir, rmdir } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { codeOf, type PluginContext } from '../../../src/api';
import { Git } from '../../git/contract';
import { documentAt, type DocumentType } from '../contract';
import { filesBelow } from '../walk';

const namesIn = (folder: string, recursive = false): Promise<string[]> =>
  readdir(folder, { recursive }).catch(() => []);

/** Every path that a document of the type has in any worktree, or ever had on any branch. */
async function pathsOf(ctx: PluginContext, folder: string): Promise<string[]> {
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
    filesBelow(ctx.files, folder),
    ctx
      .useOptional(Git)
      ?.run(['log', ...flags, '--', folder])
      .catch(() => ''),
    ...otherRoots.map(root => namesIn(join(root, folder), true)),
  ]);
  const elsewhere = others.flat().map(name => `${folder}/${name.replaceAll(sep, '/')}`);
  return [...own, ...elsewhere, ...String(history ?? '').split(/[\0\n]/)];
}

/** Holds an empty folder for each code that this clone has given out, committed or not. */
function ledgerOf({ project, cache }: PluginContext, type: string): string {
  const repository = project.repository();
  if (!repository) return join(cache.folder(), 'codes', type);
  const name = encodeURIComponent(join(relative(repository.top, project.root), type));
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

/** Runs `work` with the next free code of a type, which no other process can take meanwhile. */
export function withNextCode<T>(
  ctx: PluginContext,
  { name, codeWidth }: Pick<DocumentType, 'name' | 'codeWidth'>,
  work: (code: string) => Promise<T>,
): Promise<T> {
  return ctx.files.withLock(`document codes of ${name}`, async () => {
    const ledger = ledgerOf(ctx, name);
    const given = (await namesIn(ledger)).filter(entry => /^\d+$/.test(entry));
    const used = (await pathsOf(ctx, `doc/${name}`)).map(path => documentAt(path)?.code ?? '0');
    let code = [...given, ...used].map(BigInt).reduce((a, b) => (a > b ? a : b), 0n) + 1n;
    while (!(await reserve(ledger, code))) code++;
    try {
      return await work(String(code).padStart(codeWidth, '0'));
    } catch (error) {
      await rmdir(join(ledger, String(code))).catch(() => {});
      throw error;
    }
  });
}
