import { existsSync } from 'node:fs';
import { cp, lstat, mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { WorkbenchError, codeOf, messageOf, type PluginContext } from '../../src/api';
import { PACKAGES_FOLDER } from '../documents/contract';
import { Git } from '../git/contract';
import { MANIFEST_PATH, type Source } from './manifest';

const NOT_COPIED = ['.git', '.vector-database', 'node_modules'];
const SAFE_SETTINGS = ['-c', 'protocol.ext.allow=never', '-c', 'core.symlinks=false'];

type RunGit = (args: string[], folder: string) => Promise<string>;

async function checkOut({ url, tag }: Source, root: string, target: string, git: RunGit): Promise<void> {
  await git(['clone', '--quiet', '--no-checkout', '--origin', 'origin', '--', url, target], root);
  const ref = String(tag);
  const candidates = ref.startsWith('branch:')
    ? [ref.replace('branch:', 'refs/remotes/origin/')]
    : [ref, `refs/remotes/origin/${ref}`];
  for (const candidate of candidates) {
    const commit = await git(
      ['rev-parse', '--verify', '--quiet', '--end-of-options', `${candidate}^{commit}`],
      target,
    ).catch(() => '');
    if (commit) return void (await git(['checkout', '--quiet', '--detach', commit, '--'], target));
  }
  throw new Error(`${url} has no "${ref}".`);
}

async function copy(source: string, target: string): Promise<void> {
  if (!existsSync(source)) throw new Error(`The folder ${source} does not exist.`);
  const filter = async (path: string): Promise<boolean> => !(await lstat(path)).isSymbolicLink();
  await mkdir(target);
  for (const name of await readdir(source))
    if (!NOT_COPIED.includes(name))
      await cp(join(source, name), join(target, name), { recursive: true, filter });
}

/** Builds the new copy aside, and swaps it in only once it is whole. `name` has passed the manifest's schema. */
export async function syncPackage(
  ctx: PluginContext,
  name: string,
  source: Source,
  signal: AbortSignal,
): Promise<void> {
  const { files, project } = ctx;
  const folder = await files.absolute(PACKAGES_FOLDER);
  const database = await files.absolute(dirname(PACKAGES_FOLDER));
  const [target, fresh, previous] = [
    join(folder, name),
    join(database, `.new-${name}`),
    join(database, `.old-${name}`),
  ];
  const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
  const git: RunGit = async (args, cwd) => {
    const service = ctx.useOptional(Git);
    if (!service) throw new Error('A package from git needs the plugin "git".');
    return String(await service.run([...SAFE_SETTINGS, ...args], { cwd, signal })).trim();
  };
  const restore = async (): Promise<void> => {
    if (existsSync(previous) && !existsSync(target)) await rename(previous, target);
  };
  await mkdir(folder, { recursive: true });
  await writeFile(join(database, '.gitignore'), '*\n', { flag: 'wx' }).catch(error => {
    if (codeOf(error) !== 'EEXIST') throw error;
  });
  // An earlier run may have been killed halfway.
  await restore();
  await Promise.all([remove(fresh), remove(previous)]);
  try {
    if (source.type === 'git') await checkOut(source, project.root, fresh, git);
    else await copy(resolve(project.root, source.url), fresh);
    const lacking = ['doc', '.vector'].find(needed => !existsSync(join(fresh, needed)));
    if (lacking) throw new Error(`${source.url} has no ${lacking}/ folder, so it is not a package.`);
    signal.throwIfAborted();
    if (existsSync(target)) await rename(target, previous);
    await rename(fresh, target);
  } catch (error) {
    await restore();
    const kept = existsSync(target) ? '\nIts previous copy is unchanged.' : '';
    throw new WorkbenchError('sync-failed', `Could not sync "${name}": ${messageOf(error)}${kept}`, {
      path: MANIFEST_PATH,
      cause: error,
    });
  } finally {
    await remove(fresh);
  }
  await remove(previous);
}
