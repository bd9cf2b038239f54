import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { lstat, open, readlink } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { PluginContext } from '../../src/api';
import type { ChangedFile, GitService } from '../git/contract';
import { Lines, type LineRange } from './anchors';
import { STORE } from './contract';
import { fileOf, type ReviewFile, type SideSnapshot, type Thread } from './format';

export type Side = 'base' | 'head';

/** Where a thread is now. Without `range` it is outdated. */
export interface Place {
  path: string;
  side: Side;
  range: LineRange | undefined;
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
    /** Whether the new side is the working files, as it is while the branch is checked out here. */
    readonly isWorking: boolean,
    readonly obstacle?: unknown,
  ) {}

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
      return await git.mergeBase(tip, targetBranch).then(
        base => new Comparison(ctx, git, base, tip, isWorking),
        error => new Comparison(ctx, git, undefined, tip, isWorking, error),
      );
    } catch (error) {
      return new Comparison(ctx, git, undefined, undefined, true, error);
    }
  }

  async changes(): Promise<ChangedFile[]> {
    if (this.base === undefined) throw this.obstacle;
    return this.changesSince(this.base);
  }

  lines(path: string, side: Side): Promise<Lines | undefined> {
    return remember(this.texts, `${side} ${path}`, async () => {
      const commit = side === 'base' ? this.base : this.tip;
      const text =
        side === 'head' && this.isWorking
          ? await this.ctx.files.readIfExists(path, { unsaved: true }).catch(() => undefined)
          : commit && (await this.git.show(commit, path))?.toString();
      return text === undefined ? undefined : new Lines(text);
    });
  }

  /** Undefined for a thread on the whole review. */
  async place(thread: Thread): Promise<Place | undefined> {
    let path = fileOf(thread);
    if (path === undefined) return undefined;
    const side = thread.side === 'base' ? 'base' : 'head';
    if (side === 'head' && !(await this.lines(path, side))) path = (await this.renamed(path, thread)) ?? path;
    return { path, side, range: (await this.lines(path, side))?.locate(thread) };
  }

  /** What a tick vouches for. It clears when either side changes. */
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

  private async contentHash(path: string): Promise<string> {
    const hash = createHash('sha256');
    const entry = join(this.ctx.project.root, path);
    if (!this.isWorking) hash.update((await this.git.show(this.tip ?? '', path)) ?? '');
    else if ((await lstat(entry)).isSymbolicLink()) hash.update(await readlink(entry));
    else for await (const chunk of createReadStream(entry)) hash.update(chunk as Buffer);
    return hash.digest('hex');
  }

  private changesSince(commit: string): Promise<ChangedFile[]> {
    return remember(this.diffs, commit, async () => {
      const all = await this.git.changes(commit, this.isWorking ? undefined : this.tip);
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
    const handle = await this.ctx.files
      .absolute(path)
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
    // Until it is staged, a move looks like a deletion and a new file. One new file with the same name is taken for it.
    const moved = (await this.changes().catch(() => [])).filter(
      change => change.status === 'added' && basename(change.path) === basename(path),
    );
    return moved.length === 1 ? moved[0]?.path : undefined;
  }
}
