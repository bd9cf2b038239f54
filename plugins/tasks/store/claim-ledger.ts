import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { WorkbenchError, messageOf } from '../../../src/api';
import type { Task } from '../contract';
import { readTaskFile } from '../format/read';

interface Claim {
  root: string;
  folder: string;
  path: string;
  /** The status that the task was claimed from. */
  from: string;
}

function readIfThere(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return undefined;
  }
}

/** The folder that all worktrees of a repository share, and the top of this one. Found without running git. */
function findRepository(top: string): { top: string; common: string } | undefined {
  const entry = join(top, '.git');
  const stats = statSync(entry, { throwIfNoEntry: false });
  if (!stats) return top === dirname(top) ? undefined : findRepository(dirname(top));
  const own = stats.isDirectory()
    ? entry
    : resolve(top, /^gitdir: (.*)/.exec(readIfThere(entry) ?? '')?.[1] ?? entry);
  const common = resolve(own, readIfThere(join(own, 'commondir'))?.trim() ?? '.');
  return existsSync(join(common, 'HEAD')) ? { top, common } : undefined;
}

/**
 * Which worktree claimed which task. An entry only points at that worktree's copy of the task, and counts while the
 * copy shows the claim. So nothing is ever released: resetting the task, or removing the worktree, is enough.
 */
export class ClaimLedger {
  private constructor(
    readonly folder: string,
    private readonly root: string,
  ) {}

  /** Undefined outside a git repository. */
  static open(root: string): ClaimLedger | undefined {
    const repository = findRepository(root);
    if (!repository) return undefined;
    const project = encodeURIComponent(relative(repository.top, root));
    const folder = join(repository.common, 'vector-workbench', `claims-${project}`);
    try {
      mkdirSync(folder, { recursive: true });
    } catch (error) {
      throw new WorkbenchError(
        'io',
        `Claims are kept in git's folder, which cannot be written: ${messageOf(error)}`,
      );
    }
    return new ClaimLedger(folder, root);
  }

  /** The other worktree that holds this task, if one does. */
  holderOf(task: Task): string | undefined {
    let claim: Claim;
    try {
      claim = JSON.parse(readFileSync(this.fileOf(task), 'utf8')) as Claim;
    } catch {
      // No entry, or half of one from a process that was killed before it could change the task.
      return undefined;
    }
    const { root, folder, path, from } = claim;
    if (root === this.root) return undefined;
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
    writeFileSync(
      this.fileOf(task),
      JSON.stringify({ root: this.root, folder, path: task.path, from } satisfies Claim),
    );
  }

  private fileOf(task: Task): string {
    return join(this.folder, `${encodeURIComponent(task.id)}.json`);
  }
}
