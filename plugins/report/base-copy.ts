// Validates the base in a copy of its own, in the cache. The copy borrows the repository's objects and writes nothing there.
// It is kept, so that the next base costs only the files that differ.
import { cpSync, existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import {
  WorkbenchError,
  type ActionCall,
  type PluginContext,
  type PluginStatus,
  type Problem,
  type Repository,
} from '../../src/api';
import { Git } from '../git/contract';

export const TEAM_PLUGINS = '.vector/plugins';

async function checkOut(ctx: PluginContext, from: Repository, cwd: string, commit: string): Promise<void> {
  const git = ctx.use(Git);
  const inGit = (path: string): string => join(cwd, '.git', path);
  const format = commit.length === 40 ? 'sha1' : 'sha256';
  await git.run(['init', '--quiet', '--template=', `--object-format=${format}`], { cwd });
  mkdirSync(inGit('info'), { recursive: true });
  // A filter is a program that the repository's attributes pick.
  writeFileSync(inGit('info/attributes'), '* -filter\n');
  writeFileSync(inGit('objects/info/alternates'), `${join(from.commonFolder, 'objects')}\n`);
  writeFileSync(inGit('HEAD'), `${commit}\n`);
  // We hold the copy's lock, so git's was left by a kill.
  for (const name of ['shallow', 'index.lock']) rmSync(inGit(name), { force: true });
  if (existsSync(join(from.commonFolder, 'shallow')))
    cpSync(join(from.commonFolder, 'shallow'), inGit('shallow'));
  // Line endings are among what is validated, so they must come out as they do in the checkout.
  const { stdout } = await git.attempt(['config', '--get-regexp', '^core\\.(autocrlf|eol)$']);
  const settings = [...String(stdout).matchAll(/^(\S+) (.*)$/gm)].map(([, key, value]) => `${key}=${value}`);
  const flags = [...settings, `core.hooksPath=${inGit('no-hooks')}`].flatMap(setting => ['-c', setting]);
  await git.run([...flags, 'read-tree', '--reset', '-u', '--no-recurse-submodules', commit], { cwd });
  await git.run(['clean', '-ffdxq'], { cwd });
}

/** The base is checked by the team's plugins that run here, and never by its own, which nobody approved. */
function lendPlugins(ctx: PluginContext, root: string, ids: readonly string[]): boolean {
  const folder = join(root, '.vector');
  if (ids.length === 0 || !existsSync(folder) || realpathSync.native(folder) !== folder) return false;
  rmSync(join(root, TEAM_PLUGINS), { recursive: true, force: true });
  for (const id of ids)
    cpSync(join(ctx.project.root, TEAM_PLUGINS, id), join(root, TEAM_PLUGINS, id), { recursive: true });
  return true;
}

async function validate(
  { programs, project }: PluginContext,
  root: string,
  flags: readonly string[],
  signal: AbortSignal,
): Promise<Problem[]> {
  const program = join(project.installFolder, 'bin', 'vector-workbench.cjs');
  const { stdout, stderr } = await programs.capture({
    argv: [process.execPath, program, '--root', root, '--json', ...flags, 'validate'],
    env: { ELECTRON_RUN_AS_NODE: '1' },
    signal,
  });
  signal.throwIfAborted();
  const { problems, error } = JSON.parse(String(stdout) || '{}') as {
    problems?: Problem[];
    error?: { code: string; message: string };
  };
  if (problems) return problems;
  if (error?.code === 'plugin-off') return [];
  throw new WorkbenchError('io', `The base could not be validated: ${error?.message ?? stderr.trim()}`);
}

export async function problemsAt(ctx: PluginContext, commit: string, call: ActionCall): Promise<Problem[]> {
  const { project, cache } = ctx;
  const repository = project.repository();
  if (!repository) throw new WorkbenchError('no-repository', 'This project is not in a git repository.');
  const plugins = await ctx.actions.run<PluginStatus[]>('plugin.list', {}, call);
  const team = plugins.filter(({ source, state }) => source === 'team' && state === 'on').map(({ id }) => id);
  // The answer also depends on a team's code, and on how deep the history is.
  const isRepeatable = team.length === 0 && !existsSync(join(repository.commonFolder, 'shallow'));
  const known = cache.file<Problem[]>('base-problems', `${project.version} ${commit}`, { shared: true });
  const [cached] = isRepeatable ? await known.read() : [];
  if (cached) return cached;

  call.progress('Validating the base');
  const folder = cache.folder({ shared: true });
  mkdirSync(join(folder, 'base'), { recursive: true, mode: 0o700 });
  const top = realpathSync.native(join(folder, 'base'));
  const root = join(top, relative(repository.top, project.root));
  async function work(from: Repository): Promise<Problem[]> {
    await checkOut(ctx, from, top, commit);
    if (!existsSync(root)) return [];
    return validate(ctx, root, lendPlugins(ctx, root, team) ? ['--allow-plugins'] : [], call.signal);
  }
  const problems = await ctx.files.withLock('base', () => work(repository), { folder });
  if (isRepeatable) await known.write([problems]);
  return problems;
}
