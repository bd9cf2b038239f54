import { relative, sep } from 'node:path';
import type { Observable } from 'rxjs';
import { decodeText, token, type ProgramResult, type Project } from '../../src/api';

export { withNextNumber, type Series } from './numbering';

export interface Branch {
  /** Short, such as `fix/tax` or `origin/main`. */
  name: string;
  commit: string;
  isRemote: boolean;
  isCurrent: boolean;
  /** The absolute folder in which it is checked out, if it is. */
  worktree?: string;
}

export interface ChangedFile {
  path: string;
  /** The path before a rename. */
  oldPath?: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  isBinary: boolean;
  /** Each side's git mode and blob id. Absent where there is no file; a working file has no id yet. */
  before?: { mode: string; blob: string };
  after?: { mode: string; blob?: string };
}

export interface RunOptions {
  cwd?: string;
  signal?: AbortSignal;
  /** Standard input. */
  input?: string;
  /** Added to the environment, such as `GIT_INDEX_FILE`. */
  env?: Record<string, string>;
}

/**
 * Paths are relative to the project, which may be a folder inside the repository. A tree row with `vector-branch` in its
 * `contextValue` and a `branch` property gets this plugin's commands in its menu.
 * Error codes: `untrusted`, `no-git`, `no-repository`, `no-commits`, `detached-head`, `unknown-ref`, `no-merge-base`, `git`.
 */
export interface GitService {
  /** Standard output. Resolve names with `commitOf` first, so that none can be taken for an option. */
  run(args: readonly string[], options?: RunOptions): Promise<Buffer>;
  /** As `run`, for a command whose exit code is an answer: it is returned, not thrown. */
  attempt(args: readonly string[], options?: RunOptions): Promise<ProgramResult<Buffer>>;
  currentBranch(): Promise<string>;
  /** Local ones first, each group by latest commit. */
  branches(): Promise<Branch[]>;
  /** What the remote calls its main branch, else `main` or `master`, if there is one. */
  defaultBranch(): Promise<string | undefined>;
  commitOf(ref: string): Promise<string>;
  mergeBase(a: string, b: string): Promise<string>;
  /** From one commit to another or, without `to`, to the working files, untracked ones included. */
  changes(from: string, to?: string, options?: Pick<RunOptions, 'cwd'>): Promise<ChangedFile[]>;
  /** Undefined if the commit has no such file. */
  show(commit: string, path: string): Promise<Buffer | undefined>;
  /** The contents of blobs by id, from one call of git. Those that the repository lacks are left out. */
  blobs(ids: Iterable<string>): Promise<Map<string, Buffer>>;
  /** The blob ids that these working files would get, from one call of git. */
  hash(paths: readonly string[], options?: RunOptions): Promise<string[]>;
  userName(): Promise<string>;
  /** Asks for a branch, offering `first` at the top. */
  pickBranch(title: string, options?: { first?: string; localOnly?: boolean }): Promise<Branch | undefined>;
  /** HEAD, a branch or the index changed. Only the editor can tell. */
  changed$: Observable<unknown>;
}

export const Git = token<GitService>('git');

/** The project's folder within its repository: empty, or with a final slash. */
export function prefixOf(project: Project): string {
  const folder = relative(project.repository()?.top ?? project.root, project.root)
    .split(sep)
    .join('/');
  return folder && `${folder}/`;
}

/** Undefined if there is no blob or it is not UTF-8. That is no error, since nobody can save an old version again. */
export function textOfBlob(blob: Buffer | undefined): string | undefined {
  try {
    return blob && decodeText(blob);
  } catch {
    return undefined;
  }
}
