import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { lstat, open, readFile, readlink, realpath } from 'node:fs/promises';
import { basename, join, sep } from 'node:path';
import { LIMITS, WorkbenchError, decodeText, replaceFile, type PluginContext } from '../../src/api';
import { textOfBlob, type ChangedFile, type GitService } from '../git/contract';
import { savedRefOf, type RunRecord } from '../run-records/contract';
import { Lines, type FoundRange } from './anchors';
import { STORE } from './contract';
import { fileOf, type ReviewFile, type SideSnapshot, type Thread } from './format';

export type Side = 'base' | 'head';

/** Where a thread is now. Without `range` it is outdated. */
export interface Place {
  path: string;
  side: Side;
  range: FoundRange | undefined;
}

/** How much of a file git reads to call it binary. */
const SNIFFED_BYTES = 8000;

function remember<T>(cache: Map<string, Promise<T>>, key: string, compute: () => Promise<T>): Promise<T> {
  const value = cache.get(key) ?? compute();
  cache.set(key, value);
  return value;
}

/** A review's two sides as they are at one moment. It remembers what it has read, so make a new one after a change. */
export class Comparison {
  private readonly texts = new Map<string, Promise<Lines | undefined>>();
  private readonly diffs = new Map<string, Promise<ChangedFile[]>>();

  private constructor(
    private readonly ctx: PluginContext,
    private readonly git: GitService,
    /** The merge base. Undefined if git cannot tell, for the reason in `obstacle`. */
    readonly base: string | undefined,
    /** The tip of the branch under review. */
    readonly tip: string | undefined,
    /** The folder whose working files are the new side: the project's root, or the same in a run's worktree. */
    readonly folder: string | undefined,
    readonly obstacle?: unknown,
  ) {}

  /** Whether the new side is this checkout's working files. */
  get isWorking(): boolean {
    return this.folder === this.ctx.project.root;
  }

  /** Without its worktree, a run is shown as it was merged or last saved. */
  static async ofRun(ctx: PluginContext, git: GitService, run: RunRecord): Promise<Comparison> {
    const { id, status, commit, start, folder, worktree } = run;
    if (status !== 'merged' && worktree && existsSync(join(worktree, '.git')))
      return new Comparison(ctx, git, start, undefined, folder);
    try {
      const refs = status === 'merged' ? [`${commit}^`, commit] : [start, savedRefOf(id)];
      const [base, tip] = await Promise.all(refs.map(ref => git.commitOf(ref ?? '')));
      return new Comparison(ctx, git, base, tip, undefined);
    } catch (error) {
      return new Comparison(ctx, git, undefined, undefined, undefined, error);
    }
  }

  /** Never throws: without git or the branches, threads are still shown on the working files. */
  static async of(
    ctx: PluginContext,
    git: GitService,
    { sourceBranch, targetBranch }: ReviewFile,
  ): Promise<Comparison> {
    try {
      const [tip, current] = await Promise.all([
        git.commitOf(sourceBranch),
        git.currentBranch().catch(() => undefined),
      ]);
      const isWorking =
        current === undefined ? tip === (await git.commitOf('HEAD')) : current === sourceBranch;
      const folder = isWorking ? ctx.project.root : undefined;
      return await git.mergeBase(tip, targetBranch).then(
        base => new Comparison(ctx, git, base, tip, folder),
        error => new Comparison(ctx, git, undefined, tip, folder, error),
      );
    } catch (error) {
      return new Comparison(ctx, git, undefined, undefined, ctx.project.root, error);
    }
  }

  async changes(): Promise<ChangedFile[]> {
    if (this.base === undefined) throw this.obstacle;
    return this.changesSince(this.base);
  }

  /** Undefined if the file is missing or cannot be read. {@link text} says why. */
  lines(path: string, side: Side): Promise<Lines | undefined> {
    return remember(this.texts, `${side} ${path}`, async () => {
      const text = await this.text(path, side).catch(() => undefined);
      return text === undefined ? undefined : new Lines(text);
    });
  }

  async text(path: string, side: Side): Promise<string | undefined> {
    if (side === 'head' && this.folder) return this.readWorking(path);
    const commit = side === 'base' ? this.base : this.tip;
    const bytes = commit === undefined ? undefined : await this.git.show(commit, path);
    if (!bytes || side === 'head') return bytes && decodeText(bytes, path);
    const text = textOfBlob(bytes);
    if (text !== undefined) return text;
    const reason = 'At the merge base, the file is not valid UTF-8. Comment on its new version.';
    throw new WorkbenchError('bad-encoding', reason, { path });
  }

  /** Undefined for a thread on the whole review. */
  async place(thread: Thread): Promise<Place | undefined> {
    let path = fileOf(thread);
    if (path === undefined) return undefined;
    const side = thread.side === 'base' ? 'base' : 'head';
    if (side === 'head' && !(await this.lines(path, side))) path = (await this.renamed(path, thread)) ?? path;
    return { path, side, range: (await this.lines(path, side))?.locate(thread) };
  }

  /** The content hash at which the file was marked as viewed. It clears when either side changes. */
  async snapshot({
    path,
    before,
    after,
  }: ChangedFile): Promise<{ version: 1; left: SideSnapshot; right: SideSnapshot }> {
    const sideOf = (mode: string, hash: string): SideSnapshot => ({
      kind: mode === '120000' ? 'symlink' : 'file',
      hash,
      mode,
    });
    return {
      version: 1,
      left: before ? sideOf(before.mode, before.blob) : { kind: 'absent' },
      right: after ? sideOf(after.mode, await this.contentHash(path)) : { kind: 'absent' },
    };
  }

  async isTicked(file: ReviewFile, change: ChangedFile): Promise<boolean> {
    const stored = file.reviewedFileSnapshots?.[change.path];
    if (!stored || !Array.isArray(file.reviewedFiles) || !file.reviewedFiles.includes(change.path))
      return false;
    const current = await this.snapshot(change).catch(() => undefined);
    const hashOf = (side: SideSnapshot | undefined): string =>
      side && 'hash' in side ? `${side.mode} ${side.hash}` : '';
    return (
      current !== undefined &&
      hashOf(stored.left) === hashOf(current.left) &&
      hashOf(stored.right) === hashOf(current.right)
    );
  }

  /** Changes a working file. */
  async edit(path: string, change: (text?: string) => string): Promise<void> {
    if (this.isWorking) return void (await this.ctx.files.edit([{ path, change }], { undoable: true }));
    const file = await this.absolute(path);
    replaceFile(file, change(await this.readWorking(path)), { mode: (await lstat(file)).mode });
  }

  private async readWorking(path: string): Promise<string | undefined> {
    if (this.isWorking) return this.ctx.files.readIfExists(path, { unsaved: true });
    const file = await this.absolute(path);
    const stats = await lstat(file);
    return stats.isFile() && stats.size <= LIMITS.dataFile
      ? decodeText(await readFile(file), path)
      : undefined;
  }

  /** An agent's symlink must not lead us out of its worktree. */
  private async absolute(path: string): Promise<string> {
    if (this.isWorking) return this.ctx.files.absolute(path);
    const file = await realpath(join(this.folder ?? '', path));
    if (file.startsWith(`${this.folder}${sep}`)) return file;
    throw new WorkbenchError('outside-project', 'This leads out of the worktree.', { path });
  }

  private async contentHash(path: string): Promise<string> {
    const hash = createHash('sha256');
    const entry = join(this.folder ?? '', path);
    if (!this.folder) hash.update((await this.git.show(this.tip ?? '', path)) ?? '');
    else if ((await lstat(entry)).isSymbolicLink()) hash.update(await readlink(entry));
    else for await (const chunk of createReadStream(entry)) hash.update(chunk as Buffer);
    return hash.digest('hex');
  }

  private changesSince(commit: string): Promise<ChangedFile[]> {
    return remember(this.diffs, commit, async () => {
      const all = await this.git.changes(commit, this.folder ? undefined : this.tip, { cwd: this.folder });
      const changes = all.filter(({ path }) => !path.startsWith(`${STORE}/`) && !/(^|\/)\.vwb-/.test(path));
      for (const change of changes) {
        if (change.status === 'added' && !change.after?.blob)
          change.isBinary ||= await this.looksBinary(change.path);
      }
      return changes;
    });
  }

  /** git says nothing about the content of an untracked file. */
  private async looksBinary(path: string): Promise<boolean> {
    const handle = await this.absolute(path)
      .then(open)
      .catch(() => undefined);
    const read = await handle?.read(Buffer.alloc(SNIFFED_BYTES)).catch(() => undefined);
    await handle?.close();
    return read?.buffer.subarray(0, read.bytesRead).includes(0) ?? false;
  }

  private async renamed(path: string, { anchor }: Thread): Promise<string | undefined> {
    for (const commit of [anchor?.commit, this.base]) {
      const changes = typeof commit === 'string' ? await this.changesSince(commit).catch(() => []) : [];
      const found = changes.find(({ oldPath }) => oldPath === path);
      if (found) return found.path;
    }
    // Until it is staged, a move looks like a deletion and a new file. One new file of the same name or item is taken for it.
    const paths = await this.ctx.catalog.paths();
    const name = paths.nameAt(path);
    const isSame = (file: string): boolean =>
      basename(file) === basename(path) || (name !== undefined && paths.nameAt(file) === name);
    const moved = (await this.changes().catch(() => [])).filter(
      change => change.status === 'added' && isSame(change.path),
    );
    return moved.length === 1 ? moved[0]?.path : undefined;
  }
}
