import { constants, cpSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { WorkbenchError, decodeText } from '../../../src/api';
import type { RunOptions } from '../../git/contract';
import { savedRefOf, type RunRecord } from '../../run-records/contract';
import type { Parts } from '../parts';
import { SUBMODULE_MODE, type Plumbing } from './plumbing';
import { statsOf } from './working-files';

const INCLUDE_FILE = '.worktreeinclude';

/** A run's files at one moment. */
export interface Snapshot {
  tree: string;
  /** Repositories inside the worktree that hold work, which no commit of ours can take along. */
  nested: string[];
}

/** The top of the checkout that holds the project folder `folder`. */
export function topOf({ git }: Parts, folder: string): string {
  return resolve(folder, '../'.repeat(git.prefix.split('/').length - 1));
}

/** Adds a checkout's files to a scratch index. Returns the repositories inside it, which are left out. */
export async function stageAll(git: Plumbing, options: RunOptions): Promise<string[]> {
  const untracked = await git.fields(['ls-files', '-z', '--others', '--exclude-standard'], options);
  const repositories = untracked.filter(path => path.endsWith('/')).map(path => path.slice(0, -1));
  const left = [':(exclude,glob)**/.vwb-*', ...repositories.map(path => `:(exclude,literal)${path}`)];
  await git.text(['--no-literal-pathspecs', 'add', '--all', '--', '.', ...left], options);
  return repositories;
}

/** A run's worktree and branch, whether or not they exist at the moment. */
export class Worktree {
  readonly path: string;
  private readonly branchRef: string;

  constructor(
    private readonly parts: Parts,
    private readonly run: RunRecord,
  ) {
    this.path = topOf(parts, run.folder);
    this.branchRef = `refs/heads/${run.branch}`;
  }

  /** Throws for a folder that is no longer our worktree, since git would then act on some other repository. */
  exists(): boolean {
    if (!existsSync(this.path)) return false;
    if (existsSync(this.gitFolder() ?? '')) return true;
    const reason = `${this.path} is no longer a worktree of this repository. If the project was moved, run "git worktree repair" in it. Otherwise copy what you need from the worktree, then delete it.`;
    throw new WorkbenchError('broken-worktree', reason);
  }

  async add(commit: string): Promise<void> {
    const { git, records } = this.parts;
    mkdirSync(dirname(this.path), { recursive: true });
    // git fails when it meets another worktree half registered. The slow part needs no lock.
    await records.withLock('worktrees', async () => {
      const holder = (await git.service.branches()).find(({ name }) => name === this.run.branch)?.worktree;
      if (holder && resolve(holder) !== this.path)
        throw new WorkbenchError(
          'busy',
          `${this.run.branch} is checked out in ${holder}. Switch to another branch there.`,
        );
      await git.text(['update-ref', this.branchRef, commit]);
      await git.text([
        'worktree',
        'add',
        '--quiet',
        '--force',
        '--no-checkout',
        this.path,
        this.run.branch ?? '',
      ]);
    });
    await this.inside(['reset', '--quiet', '--hard', '--no-recurse-submodules']);
    mkdirSync(this.run.folder, { recursive: true });
    await this.copyIncluded();
  }

  /** The working files, whatever HEAD and the index are. Without the worktree, the work as it was last saved. */
  async snapshot(): Promise<Snapshot> {
    const { git } = this.parts;
    if (!this.exists())
      return { tree: await git.text(['rev-parse', `${await this.lastSaved()}^{tree}`]), nested: [] };
    return git.withIndex(this.path, async (options, file) => {
      const index = join(this.gitFolder() ?? '', 'index');
      // The copy spares git from reading every file. Its time tells git which files it must read all the same.
      if (existsSync(index)) cpSync(index, file, { preserveTimestamps: true });
      else await git.text(['read-tree', 'HEAD'], options);
      const repositories = await stageAll(git, options);
      const tree = await git.text(['write-tree'], options);
      const start = this.run.start ?? 'HEAD';
      const changed = await git.rawChanges(['diff-index', '--ignore-submodules=none', start], options);
      const linked = changed.filter(({ after }) => after?.mode === SUBMODULE_MODE).map(({ path }) => path);
      return { tree, nested: [...repositories, ...linked] };
    });
  }

  /** Keeps the working files and every commit of the agent's under a ref of ours. The worktree is not changed. */
  async save(): Promise<Snapshot & { commit: string }> {
    const { git } = this.parts;
    const snapshot = await this.snapshot();
    let commit: string;
    if (this.exists()) {
      const tips = await Promise.all([git.resolve('HEAD', this.path), git.resolve(this.branchRef)]);
      const parents = [...new Set(tips.flatMap(tip => tip ?? []))];
      // An integration branch does not build on the uncommitted files that it was given, but its saved work must.
      const { work, start } = this.run;
      if (work && start && !(await git.isAncestor(start, parents[0] ?? start))) parents.push(start);
      const [only] = parents.length === 1 ? parents : [];
      const isCommitted = only && (await git.resolve(`${only}^{tree}`)) === snapshot.tree;
      commit = isCommitted ? only : await git.commit(snapshot.tree, parents, `Work of ${this.run.id}`);
    } else commit = await this.lastSaved();
    await git.text(['update-ref', savedRefOf(this.run.id), commit]);
    return { ...snapshot, commit };
  }

  /** The branch where it has commits that were not saved, as after a kill. */
  async lastSaved(): Promise<string> {
    const { git } = this.parts;
    const [saved, tip] = await Promise.all([
      git.resolve(savedRefOf(this.run.id)),
      git.resolve(this.branchRef),
    ]);
    const last = saved && (!tip || (await git.isAncestor(tip, saved))) ? saved : (tip ?? this.run.start);
    if (last) return last;
    throw new WorkbenchError('not-found', `Nothing is left of the work of ${this.run.id}.`);
  }

  /** Whether the agent left its branch, and commits on it that the working files do not build on. */
  async hasStrayCommits(): Promise<boolean> {
    const { git } = this.parts;
    if (!this.exists()) return false;
    const [head, tip] = await Promise.all([git.resolve('HEAD', this.path), git.resolve(this.branchRef)]);
    if (!tip || (head && (await git.isAncestor(tip, head)))) return false;
    return !(await git.isAncestor(tip, this.run.start ?? tip));
  }

  /** Puts HEAD back on the run's branch, moved to `commit` if one is given. The files stay as they are. */
  async attach(commit?: string): Promise<void> {
    if (commit) await this.inside(['update-ref', this.branchRef, commit]);
    await this.inside(['symbolic-ref', 'HEAD', this.branchRef]);
    await this.inside(['reset', '--quiet', '--mixed']);
  }

  inside(args: readonly string[]): Promise<string> {
    return this.parts.git.text(args, { cwd: this.path });
  }

  isLocked(): boolean {
    const folder = this.gitFolder();
    return folder !== undefined && existsSync(join(folder, 'locked'));
  }

  /** Removes the folder in whatever state it is, so save first. The branch stays if it has commits that are not saved. */
  async remove(): Promise<void> {
    const { git, records } = this.parts;
    // This command may have been typed inside the worktree.
    const cwd = [this.run.root, git.repository.mainRoot].find(folder => folder && existsSync(folder));
    const [tip, saved] = await Promise.all([
      git.resolve(this.branchRef),
      git.resolve(savedRefOf(this.run.id)),
    ]);
    const isSaved = tip && (tip === this.run.start || (saved && (await git.isAncestor(tip, saved))));
    await rm(this.path, { recursive: true, force: true, maxRetries: 3 });
    await records.withLock('worktrees', async () => {
      // It fails for a worktree that git has forgotten already. `prune` would also drop others that are only unmounted.
      await git.service.attempt(['worktree', 'remove', '--force', this.path], { cwd });
      // git refuses if the person has checked the branch out, and then it stays.
      if (isSaved)
        await git.service.attempt(['branch', '--delete', '--force', this.run.branch ?? ''], { cwd });
    });
  }

  private gitFolder(): string | undefined {
    const link = join(this.path, '.git');
    const target = statsOf(link)?.isFile()
      ? /^gitdir: (.*)/.exec(decodeText(readFileSync(link)))?.[1]
      : undefined;
    return target && basename(dirname(target)) === 'worktrees' ? resolve(this.path, target) : undefined;
  }

  private async copyIncluded(): Promise<void> {
    const { git, records } = this.parts;
    const { root } = records.find(this.run.partOf ?? '') ?? this.run;
    const cwd = topOf(this.parts, root);
    if (![cwd, root].some(folder => existsSync(join(folder, INCLUDE_FILE)))) return;
    const args = ['ls-files', '-z', '--others', '--ignored', `--exclude-per-directory=${INCLUDE_FILE}`];
    const options = {
      recursive: true,
      force: false,
      verbatimSymlinks: true,
      mode: constants.COPYFILE_FICLONE,
    };
    for (const path of await git.ignored(await git.fields(args, { cwd }), cwd))
      await cp(join(cwd, path), join(this.path, path), options);
  }
}
