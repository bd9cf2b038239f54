// Opens the pull request of a pushed run, through GitHub's `gh`.
import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, messageOf, type ActionCall } from '../../src/api';
import type { RunRecord } from '../run-records/contract';
import { ownCommand } from './launch';
import type { Parts } from './parts';

/**
 * The report of `commit`, from a checkout of its own. The run's worktree would give another: its work is uncommitted,
 * so nothing has drifted, and it holds files of the person's that were not pushed. Empty if there is no report.
 */
async function reportOn(parts: Parts, run: RunRecord, commit: string, signal: AbortSignal): Promise<string> {
  const { git, records, ctx } = parts;
  const top = join(ctx.cache.folder({ shared: true }), `report-${run.id}`);
  try {
    await rm(top, { recursive: true, force: true });
    await records.withLock('worktrees', () =>
      git.text(['worktree', 'add', '--quiet', '--force', '--detach', '--no-checkout', top, commit]),
    );
    await git.text(['reset', '--quiet', '--hard', '--no-recurse-submodules'], { cwd: top, signal });
    const root = join(top, git.prefix);
    mkdirSync(root, { recursive: true });
    const command = ownCommand(parts, root, ['report', '--base', run.base ?? '']);
    // As in CI, the checkout is on no branch, and the variable tells whose threads to list.
    const env = { ...command.env, GITHUB_HEAD_REF: run.branch, GITHUB_STEP_SUMMARY: undefined };
    const { stdout, stderr } = await ctx.programs.run({ ...command, env, signal });
    if (stdout === '') throw new Error(stderr.trim());
    return stdout;
  } catch (error) {
    signal.throwIfAborted();
    ctx.ui.notify('warning', `The pull request gets no report. ${messageOf(error)}`);
    return '';
  } finally {
    await records.withLock('worktrees', () => git.service.attempt(['worktree', 'remove', '--force', top]));
  }
}

/** Undefined without `gh`. The branch is pushed by now, so a failure here is only a warning. */
export async function openPullRequest(
  parts: Parts,
  run: RunRecord,
  commit: string,
  { signal }: ActionCall,
): Promise<string | undefined> {
  const { programs, ui, project } = parts.ctx;
  const isInstalled = await programs.capture({ argv: ['gh', '--version'] }).then(
    () => true,
    error => (codeOf(error) === 'no-program' ? false : Promise.reject(error)),
  );
  if (!isInstalled)
    return void ui.notify('info', 'With GitHub\'s "gh" installed, this also opens a pull request.');
  const body = await reportOn(parts, run, commit, signal);
  const flags = { head: run.branch, base: run.base, title: (run.title || run.id).slice(0, 250) };
  const { outcome, stdout, stderr } = await programs.run({
    argv: [
      'gh',
      'pr',
      'create',
      ...Object.entries(flags).flatMap(([name, value = '']) => [`--${name}`, value]),
      '--body-file',
      '-',
    ],
    cwd: project.root,
    input: body,
    signal,
  });
  const answer = outcome === 'completed' ? stdout : /already exists:(.*)/s.exec(stderr)?.[1];
  if (answer === undefined)
    ui.notify('warning', `The branch is pushed, but gh opened no pull request: ${stderr.trim()}`);
  return answer?.match(/https?:\/\/\S+/g)?.at(-1);
}
