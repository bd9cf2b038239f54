// The part of the built-in Git extension's API that we use. Its types are not published.
import * as vscode from 'vscode';
import { WorkbenchError } from '../../../src/api';

export interface ApiRepository {
  state: { onDidChange: vscode.Event<void> };
  pull(): Promise<void>;
  push(remote?: string, branch?: string, setUpstream?: boolean): Promise<void>;
}

export interface GitApi {
  repositories: ApiRepository[];
  onDidOpenRepository: vscode.Event<ApiRepository>;
  openRepository(root: vscode.Uri): Promise<ApiRepository | null>;
}

/** Undefined in Restricted Mode, and when `git.enabled` is off. */
export async function gitApi(): Promise<GitApi | undefined> {
  const exports = await vscode.extensions
    .getExtension<{ enabled: boolean; getAPI(version: 1): GitApi }>('vscode.git')
    ?.activate();
  return exports?.enabled ? exports.getAPI(1) : undefined;
}

export async function repositoryAt(folder: string): Promise<ApiRepository> {
  const repository = await (await gitApi())?.openRepository(vscode.Uri.file(folder));
  if (repository) return repository;
  throw new WorkbenchError(
    'no-git',
    `VS Code's Git support has not opened ${folder}. Check the setting "git.enabled".`,
  );
}

const CAUSES: [RegExp, string][] = [
  [
    /non-fast-forward|fetch first/,
    'The push was rejected, because the remote has commits that this branch lacks. Pull first.',
  ],
  [/CONFLICT \(|unmerged files/, 'The pull left conflicts. Resolve them in Source Control, then commit.'],
  [
    /would be overwritten|unstaged changes/,
    'The pull would overwrite uncommitted changes. Commit or stash them first.',
  ],
  [
    /divergent branches/,
    'The branch and its remote have diverged, and git is not told how to join them. Set "pull.rebase".',
  ],
];

/** The API's own message is always "Failed to execute git". */
export function explained(error: unknown): WorkbenchError {
  const {
    stdout = '',
    stderr = '',
    message = '',
  } = error as { stdout?: string; stderr?: string; message?: string };
  const cause = CAUSES.find(([pattern]) => pattern.test(stdout + stderr))?.[1];
  return new WorkbenchError('git', cause ?? `git failed: ${stderr.trim() || message}`, { cause: error });
}
