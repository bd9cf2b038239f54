import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cp, lstat, mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { WorkbenchError, codeOf, messageOf, type PluginContext } from '../../src/api';
import { PACKAGES_FOLDER } from '../documents/contract';
import { MANIFEST_PATH, type Source } from './manifest';

const NOT_COPIED = ['.git', '.vector-database', 'node_modules'];
/** Git sets these for its hooks, where they would turn our commands on the project's own repository. */
const REPOSITORY_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY)$/;

type Git = (args: string[], folder: string) => Promise<string>;

/** Windows looks for a program in the working folder first, so `cwd` must be neither the project nor a package. */
async function runGit(args: string[], cwd: string, signal: AbortSignal): Promise<string> {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name)),
  );
  const settings = ['-c', 'protocol.ext.allow=never', '-c', 'core.symlinks=false'];
  try {
    return (await promisify(execFile)('git', [...settings, ...args], { cwd, env, signal })).stdout.trim();
  } catch (error) {
    if (codeOf(error) === 'ENOENT')
      throw new Error('git is not installed, or not on the PATH.', { cause: error });
    throw new Error((error as { stderr?: string }).stderr?.trim() || messageOf(error), { cause: error });
  }
}

async function checkOut({ url, tag }: Source, root: string, target: string, git: Git): Promise<void> {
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
  { files, project }: PluginContext,
  name: string,
  source: Source,
  signal: AbortSignal,
): Promise<void> {
  const folder = await files.absolute(PACKAGES_FOLDER);
  const database = await files.absolute(dirname(PACKAGES_FOLDER));
  const [target, fresh, previous] = [
    join(folder, name),
    join(database, `.new-${name}`),
    join(database, `.old-${name}`),
  ];
  const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
  const git: Git = (args, at) => runGit(['-C', at, ...args], project.installFolder, signal);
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
