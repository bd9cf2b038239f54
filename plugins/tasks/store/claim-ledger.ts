import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import querystring from 'node:querystring';
import { WorkbenchError, decodeText, messageOf, replaceFile, type Project } from '../../../src/api';
import type { Task } from '../contract';
import { readTaskFile } from '../format/read';

interface Claim {
  root: string;
  folder: string;
  path: string;
  /** The status that the task was claimed from. */
  from: string;
  /** The worktree's folder within git's common one, which stays when the worktree moves. */
  gitFolder?: string;
  /** What its HEAD held. */
  head?: string;
}

function readIfThere(file: string): string | undefined {
  try {
    return decodeText(readFileSync(file));
  } catch {
    return undefined;
  }
}

function gitFolderOf(top: string): string {
  const entry = join(top, '.git');
  if (statSync(entry).isDirectory()) return entry;
  return resolve(top, /^gitdir: (.*)/.exec(readIfThere(entry) ?? '')?.[1] ?? entry);
}

/**
 * Which worktree claimed which task. A claim ends when its task is set back, or when git forgets the worktree. While
 * that worktree is on another branch or out of reach, its copy of the task says nothing, and the claim holds.
 */
export class ClaimLedger {
  readonly folder: string;
  /** The project's folder within a checkout. */
  private readonly inside: string;

  private constructor(
    private readonly root: string,
    private readonly top: string,
    private readonly commonFolder: string,
  ) {
    this.inside = relative(top, root);
    this.folder = join(commonFolder, 'vector-workbench', `claims-${encodeURIComponent(this.inside)}`);
  }

  /** Undefined outside a git repository. */
  static open(project: Project): ClaimLedger | undefined {
    const repository = project.repository();
    return repository && new ClaimLedger(project.root, repository.top, repository.commonFolder);
  }

  prepare(): void {
    try {
      mkdirSync(this.folder, { recursive: true });
    } catch (error) {
      throw new WorkbenchError(
        'io',
        `Claims are kept in git's folder, which cannot be written: ${messageOf(error)}`,
      );
    }
  }

  /** Of the tasks that were ever claimed. */
  ids(): string[] {
    const names = statSync(this.folder, { throwIfNoEntry: false })?.isDirectory()
      ? readdirSync(this.folder)
      : [];
    return names
      .filter(name => name.endsWith('.json'))
      .map(name => querystring.unescape(basename(name, '.json')));
  }

  /** The other worktree that holds this task, if one does. */
  holderOf(id: string): string | undefined {
    const claim = this.read(id);
    if (!claim) return undefined;
    const gitFolder = claim.gitFolder === undefined ? undefined : resolve(this.commonFolder, claim.gitFolder);
    if (gitFolder && !existsSync(gitFolder)) return undefined;
    const root = this.rootOf(gitFolder) ?? claim.root;
    if (root === this.root) return undefined;
    if (gitFolder && (!existsSync(root) || readIfThere(join(gitFolder, 'HEAD')) !== claim.head)) return root;
    const { folder, path, from } = claim;
    const text =
      readIfThere(resolve(root, path)) ?? readIfThere(resolve(root, folder, 'archive', basename(path)));
    if (text === undefined) return undefined;
    try {
      const { status } = readTaskFile(path, text, '').task;
      return status === from || status === 'todo' ? undefined : root;
    } catch {
      // Somebody there is in the middle of editing it.
      return root;
    }
  }

  record(task: Task, folder: string): void {
    const from = task.status === 'in-progress' ? 'todo' : task.status;
    const own = gitFolderOf(this.top);
    const place = { gitFolder: relative(this.commonFolder, own), head: readIfThere(join(own, 'HEAD')) };
    const claim: Claim = { root: this.root, folder, path: task.path, from, ...place };
    replaceFile(this.fileOf(task.id), JSON.stringify(claim));
  }

  /** For a task whose status has just changed from `before`. Whoever could see the claim can end it. */
  releaseIfSetBack({ id, status }: Task, before: string): void {
    const claim = this.read(id);
    const isUnclaimed = (name: string): boolean => name === 'todo' || name === claim?.from;
    if (claim && isUnclaimed(status) && !isUnclaimed(before) && before !== 'draft')
      rmSync(this.fileOf(id), { force: true });
  }

  /** Where that worktree has the project now. */
  private rootOf(gitFolder: string | undefined): string | undefined {
    if (!gitFolder) return undefined;
    const isMain = gitFolder === this.commonFolder && basename(gitFolder) === '.git';
    const entry = isMain ? gitFolder : readIfThere(join(gitFolder, 'gitdir'))?.trim();
    return entry && join(dirname(resolve(gitFolder, entry)), this.inside);
  }

  private read(id: string): Claim | undefined {
    try {
      return JSON.parse(readIfThere(this.fileOf(id)) ?? '') as Claim;
    } catch {
      return undefined;
    }
  }

  private fileOf(id: string): string {
    return join(this.folder, `${encodeURIComponent(id)}.json`);
  }
}
