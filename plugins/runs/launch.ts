// What every start of a run's work needs, the first or a later one.
import { createHash } from 'node:crypto';
import { closeSync, existsSync, mkdirSync, openSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messageOf, type ProgramOptions } from '../../src/api';
import { ERRORS_FILE, type Lease, type RunRecord } from '../run-records/contract';
import type { Parts } from './parts';

/** An agent's output is garbage at once. By default V8 lets about 100 MiB of it pile up. */
const SMALL_HEAP = ['--max-semi-space-size=1', '--optimize-for-size'];

/** One folder for each project, the same from all worktrees of its repository. */
export function worktreesFolder({ ctx, git }: Parts, { create = true } = {}): string {
  const { commonFolder } = git.repository;
  const hash = createHash('sha256').update(`${commonFolder}\0${git.prefix}`).digest('hex').slice(0, 8);
  const folder = join(ctx.project.dataFolder, 'worktrees', `${basename(dirname(commonFolder))}-${hash}`);
  if (create) mkdirSync(folder, { recursive: true });
  return existsSync(folder) ? realpathSync.native(folder) : folder;
}

export async function approvedSetup({ ctx }: Parts): Promise<string | undefined> {
  const setup = ctx.settings.setup?.trim() || undefined;
  if (setup) await ctx.approvals.allowRun('the set-up command of runs', setup);
  return setup;
}

/** Our own command line, on the project in `root`. In the editor, this process's executable is Electron. */
export function ownCommand(
  { ctx }: Parts,
  root: string,
  args: readonly string[],
  nodeFlags: readonly string[] = [],
): ProgramOptions {
  const program = join(ctx.project.installFolder, 'bin', 'vector-workbench.cjs');
  return {
    argv: [process.execPath, ...nodeFlags, program, '--root', root, ...args],
    cwd: root,
    env: { ELECTRON_RUN_AS_NODE: '1' },
  };
}

/** Hands the run to a process that outlives this one. */
export async function launchSupervisor(parts: Parts, lease: Lease): Promise<RunRecord> {
  const { ctx, records } = parts;
  const { id, work, folder } = lease.run;
  const root = work?.isDue ? folder : lease.run.root;
  const args = ['action', 'run', 'run.supervise', '--input', JSON.stringify({ id, token: lease.token })];
  let errors: number | undefined;
  try {
    errors = openSync(join(records.folderOf(id), ERRORS_FILE), 'w');
    const command = ownCommand(parts, existsSync(root) ? root : ctx.project.root, args, SMALL_HEAP);
    const { pid } = await ctx.programs.start({
      ...command,
      lifetime: 'detached',
      stdio: ['ignore', 'ignore', errors],
    });
    const started = lease.run;
    await lease.handOver(pid);
    return started;
  } catch (error) {
    return await lease.release({ status: 'failed', reason: messageOf(error), pending: undefined });
  } finally {
    if (errors !== undefined) closeSync(errors);
  }
}
