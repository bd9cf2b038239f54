// A task's worktree starts as a copy of the project's working files, and its edits are merged back into them.
// So dependents see those edits, with or without a worktree, and the user's branch and index never change.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { WorkbenchError, messageOf } from '../../../src/api';
import { Git, type GitService } from '../../git/contract';
import type { Context } from '../settings';
import { TaskFailure } from './failure';

export interface Worktree {
  folder: string;
  /** The commit that it started from. */
  base: string;
}

/** Our commits are bookkeeping: they need no identity, signature or hook of the user's. */
const CONFIG = [
  'user.name=Vector Workbench',
  'user.email=workflow@localhost',
  'commit.gpgSign=false',
  'rerere.enabled=false',
  `core.hooksPath=${devNull}`,
].flatMap(setting => ['-c', setting]);

export class Worktrees {
  private constructor(
    private readonly ctx: Context,
    private readonly service: GitService,
    private readonly top: string,
    /** The project's place within the repository. */
    private readonly prefix: string,
  ) {}

  /** Throws unless the project is in a repository with a commit. */
  static async open(ctx: Context): Promise<Worktrees> {
    const git = ctx.useOptional(Git);
    if (!git) throw new WorkbenchError('plugin-off', 'Worktrees need the plugin "git". Switch it on.');
    const place = String(await git.run(['rev-parse', '--show-toplevel', '--show-prefix']));
    await git.commitOf('HEAD');
    const [top = '', prefix = ''] = place.split('\n');
    return new Worktrees(ctx, git, top, prefix);
  }

  private get home(): string {
    return join(this.ctx.project.cacheFolder, 'worktrees');
  }

  projectIn({ folder }: Worktree): string {
    return join(folder, this.prefix);
  }

  create(name: string): Promise<Worktree> {
    const folder = join(this.home, `${name}-${randomBytes(4).toString('hex')}`);
    return this.inTurn(async () => {
      await this.git(this.top, 'worktree', 'add', '--detach', '--no-checkout', folder, 'HEAD');
      try {
        const base = await this.snapshot(folder, await this.git(this.top, 'rev-parse', 'HEAD'));
        await this.git(folder, 'checkout', '--detach', '--force', base);
        const worktree = { folder, base };
        mkdirSync(this.projectIn(worktree), { recursive: true });
        return worktree;
      } catch (error) {
        await this.remove(folder);
        throw error;
      }
    });
  }

  /** Brings its edits into the project and removes it, or throws and changes nothing in the project. */
  merge({ folder, base }: Worktree): Promise<void> {
    return this.inTurn(async () => {
      const work = await this.commit(folder, base);
      if (work !== base) {
        const now = await this.snapshot(folder, base);
        await this.git(folder, 'checkout', '--detach', '--force', work);
        await this.git(folder, 'merge', '--no-edit', '--ff', '--no-verify-signatures', now).catch(
          async error => {
            const conflicts = await this.git(folder, 'diff', '--name-only', '--diff-filter=U', '-z');
            if (!conflicts) throw error;
            await this.git(folder, 'merge', '--abort');
            throw new TaskFailure(`Merge conflict in ${conflicts.split('\0').filter(Boolean).join(', ')}.`);
          },
        );
        const merged = await this.git(folder, 'rev-parse', 'HEAD');
        await this.onProject(folder, 'read-tree', now);
        await this.onProject(folder, 'update-index', '-q', '--refresh');
        await this.onProject(folder, 'read-tree', '-m', '-u', now, merged);
      }
      await this.remove(folder).catch(error => this.ctx.log.warn(`${folder} stays: ${messageOf(error)}`));
    });
  }

  /** Removes a worktree that holds no work. Otherwise it stays, and the result is a branch with that work. */
  release({ folder, base }: Worktree): Promise<string | undefined> {
    const name = folder.slice(this.home.length + 1);
    // A record could name any folder or option.
    const isOurs =
      folder === join(this.home, name) && /^[\p{L}\p{N}_-]+$/u.test(name) && /^[0-9a-f]+$/.test(base);
    if (!isOurs || !existsSync(folder)) return Promise.resolve(undefined);
    return this.inTurn(async () => {
      const work = await this.commit(folder, base);
      if (work === base) return this.remove(folder).then(() => undefined);
      await this.git(folder, 'checkout', '--force', '-B', `vector/${name}`, work);
      return `vector/${name}`;
    });
  }

  /** All that is in the worktree as one commit on `base`, or `base` itself if nothing changed. */
  private async commit(folder: string, base: string): Promise<string> {
    await this.git(folder, 'add', '--all');
    return this.commitIndex(folder, base, 'Work of a workflow task');
  }

  /** The project's working files as a commit on `parent`. */
  private async snapshot(folder: string, parent: string): Promise<string> {
    await this.onProject(folder, 'read-tree', await this.git(this.top, 'rev-parse', 'HEAD'));
    await this.onProject(folder, 'add', '--all');
    return this.commitIndex(folder, parent, 'Uncommitted changes of the project');
  }

  private async commitIndex(folder: string, parent: string, message: string): Promise<string> {
    const tree = await this.git(folder, 'write-tree');
    if (tree === (await this.git(folder, 'rev-parse', `${parent}^{tree}`))) return parent;
    return this.git(folder, 'commit-tree', '-p', parent, '-m', message, tree);
  }

  /** Works on the project's files with the worktree's index, which leaves the user's own alone. */
  private onProject(folder: string, ...args: string[]): Promise<string> {
    return this.git(this.top, '--git-dir', join(folder, '.git'), '--work-tree', this.top, ...args);
  }

  private remove(folder: string): Promise<unknown> {
    return this.git(this.top, 'worktree', 'remove', '--force', folder);
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    mkdirSync(this.home, { recursive: true });
    return this.ctx.files.withLock('worktrees', work, { folder: this.home });
  }

  private async git(cwd: string, ...args: string[]): Promise<string> {
    return String(await this.service.run([...CONFIG, ...args], { cwd })).trim();
  }
}
