import * as vscode from 'vscode';
import {
  Editor,
  WorkbenchError,
  definePlugin,
  inertMessage,
  messageOf,
  type PluginContext,
} from '../../../src/api';
import type { Branch } from '../contract';
import { RepositoryToken, type Repository } from '../repository';
import { explained, gitApi, repositoryAt, type ApiRepository } from './git-api';

function folderOf({ name, worktree }: Branch): string {
  if (worktree) return worktree;
  throw new WorkbenchError(
    'not-checked-out',
    `"${name}" is not checked out anywhere. Check it out, or add a worktree for it.`,
  );
}

async function followChanges(ctx: PluginContext, git: Repository): Promise<void> {
  const api = await gitApi();
  const follow = ({ state }: ApiRepository): void =>
    void ctx.own(state.onDidChange(() => git.changed$.next()));
  api?.repositories.forEach(follow);
  if (api) ctx.own(api.onDidOpenRepository(follow));
}

async function sync(
  ctx: PluginContext,
  title: string,
  done: string,
  work: () => Promise<void>,
): Promise<void> {
  const options = { title: inertMessage(title), location: vscode.ProgressLocation.Window };
  await vscode.window.withProgress(options, () => work().catch(error => Promise.reject(explained(error))));
  ctx.ui.notify('info', done);
}

async function pull(ctx: PluginContext, git: Repository, branch: Branch): Promise<void> {
  const folder = folderOf(branch);
  if (!(await git.answer('config', `branch.${branch.name}.remote`))) {
    throw new WorkbenchError('no-upstream', `"${branch.name}" follows no remote branch. Push it first.`);
  }
  const repository = await repositoryAt(folder);
  await sync(ctx, 'Pulling', `Pulled ${branch.name}.`, () => repository.pull());
}

async function push(ctx: PluginContext, git: Repository, { name, worktree }: Branch): Promise<void> {
  const remotes = (await git.answer('remote'))?.split('\n').filter(Boolean) ?? [];
  if (remotes.length === 0)
    throw new WorkbenchError('no-remote', 'This repository has no remote. Add one with "git remote add".');
  const upstream = await git.answer('config', `branch.${name}.remote`);
  const choices = remotes
    .sort((a, b) => Number(b === upstream) - Number(a === upstream))
    .map(label => ({ label, value: label }));
  const remote = remotes.length === 1 ? remotes[0] : await ctx.ui.pick(`Push ${name} to`, choices);
  if (remote === undefined) return;
  const repository = await repositoryAt(
    worktree ?? (await git.answer('rev-parse', '--show-toplevel')) ?? ctx.project.root,
  );
  await sync(ctx, 'Pushing', `Pushed ${name} to ${remote}.`, () =>
    repository.push(remote, `refs/heads/${name}`, !upstream),
  );
}

async function openDirectory(ctx: PluginContext, branch: Branch): Promise<void> {
  if (branch.isCurrent)
    await vscode.commands.executeCommand('revealInExplorer', vscode.Uri.file(ctx.use(Editor).fsPathOf('')));
  else
    await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(folderOf(branch)), {
      forceNewWindow: true,
    });
}

export default definePlugin({
  activate(ctx) {
    const git = ctx.use(RepositoryToken);
    const follow = (): void => void followChanges(ctx, git).catch(error => ctx.log.warn(messageOf(error)));
    // Starting the Git extension is no part of our own start.
    const starting = setTimeout(follow, 0);
    ctx.own(() => clearTimeout(starting));
    ctx.own(vscode.workspace.onDidGrantWorkspaceTrust(follow));

    /** Each takes a tree row with a `branch`, or else asks. */
    function command(
      name: string,
      title: string,
      localOnly: boolean,
      run: (branch: Branch) => unknown,
    ): void {
      ctx.own(
        ctx.use(Editor).command(`git.${name}`, async (row?: { branch?: string }) => {
          const given = row?.branch;
          const named = async (ref: string): Promise<Branch> =>
            (await git.branches()).find(branch => branch.name === ref) ?? {
              name: ref,
              commit: await git.commitOf(ref),
              isRemote: false,
              isCurrent: false,
            };
          const branch =
            given === undefined ? await git.pickBranch(title, { localOnly }) : await named(given);
          if (branch) await run(branch);
        }),
      );
    }
    async function copy(text: string): Promise<void> {
      await vscode.env.clipboard.writeText(text);
      vscode.window.setStatusBarMessage(`Copied ${text}`, 3000);
    }
    command('copyCommitId', 'Copy the commit id of', false, ({ commit }) => copy(commit));
    command('copyBranchName', 'Copy the name of', false, ({ name }) => copy(name));
    command('copyDirectory', 'Copy the directory of', true, branch => copy(folderOf(branch)));
    command('pull', 'Pull', true, branch => pull(ctx, git, branch));
    command('push', 'Push', true, branch => push(ctx, git, branch));
    command('openTerminal', 'Open a terminal at', true, branch =>
      vscode.window.createTerminal({ name: branch.name, cwd: folderOf(branch) }).show(),
    );
    command('openDirectory', 'Open the directory of', true, branch => openDirectory(ctx, branch));
  },
});
