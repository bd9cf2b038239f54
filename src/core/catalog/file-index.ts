import { existsSync, statSync, type Stats } from 'node:fs';
import { posix } from 'node:path';
import { Subject, debounceTime, type Subscription } from 'rxjs';
import {
  foldAlike,
  eachGivingWay,
  type FileBlocks,
  type FileChange,
  type FileSource,
  type Item,
  type Problem,
} from '../../api';
import type { CachedEntry } from './cached-entry';
import { clashesIn } from './clashes';
import type { EntryCache } from './entry-cache';
import type { FileListing, Listing } from './file-listing';
import { hasStamp } from './parse-file';
import { MOST_WITHOUT_WORKERS, type BatchParser } from './parse-many';
import { findIn, lookUp, type SourceIndex } from './source-index';

const MAY_BE_MISSING = { throwIfNoEntry: false } as const;
const SAVE_DELAY_MS = 3000;

interface Stale {
  paths: string[];
  bytes: number;
}

export interface FileIndexParts {
  root: string;
  listing: FileListing;
  parser: BatchParser;
  cache: EntryCache;
}

/** A team's CI must not turn red over files that another tool accepts, nor its log fill with them. */
function asWarnings(problems: readonly Problem[]): Problem[] {
  return foldAlike(problems).map(problem => ({ ...problem, severity: 'warning' }));
}

/** The entries at one time. What follows from them is worked out on first need. */
interface Snapshot {
  entries: readonly CachedEntry[];
  items?: Promise<readonly Item[]>;
  data?: Promise<readonly unknown[]>;
}

/** As `flatMap`, in a fifth of its time, and in slices. */
async function gather<T>(
  entries: readonly CachedEntry[],
  partOf: (entry: CachedEntry) => readonly T[],
): Promise<T[]> {
  const all: T[] = [];
  await eachGivingWay(entries, entry => partOf(entry).forEach(one => all.push(one)));
  return all;
}

/** Does no work until asked. A change only marks what must be looked at again before the next answer. */
export class FileIndex implements SourceIndex {
  readonly kind: string;
  private listing: Promise<Listing> | undefined;
  private lastPaths: readonly string[] = [];
  private filled: Listing['filled'];
  private entries = new Map<string, CachedEntry>();
  private isCacheLoaded = false;
  /** Paths whose entries were checked since their last change. */
  private readonly verified = new Set<string>();
  private snapshot: Snapshot = { entries: [] };
  private indexing: Promise<unknown> = Promise.resolve();
  private isCurrent = false;
  private isUnsaved = false;
  private readonly save$ = new Subject<void>();
  private readonly saving: Subscription;

  constructor(
    readonly source: FileSource,
    private readonly parts: FileIndexParts,
  ) {
    this.kind = source.kind;
    this.saving = this.save$.pipe(debounceTime(SAVE_DELAY_MS)).subscribe(() => void this.save());
  }

  /** Returns whether the change may concern this source. */
  invalidate(change: FileChange): boolean {
    const { listing, root } = this.parts;
    const { folder, siblings = [] } = this.source;
    const isSibling = (path: string): boolean =>
      path.startsWith(folder) && siblings.includes(posix.basename(path));
    const paths =
      change.paths === 'all'
        ? undefined
        : change.paths.filter(path => listing.concerns(path) || isSibling(path));
    if (paths?.length === 0) return false;
    this.isCurrent = false;
    this.filled = undefined;
    if (paths?.every(path => listing.matches(path) && !isSibling(path))) {
      if (!paths.every(path => this.verified.has(path) && existsSync(`${root}/${path}`)))
        this.listing = undefined;
      for (const path of paths) this.verified.delete(path);
    } else {
      this.listing = undefined;
      this.verified.clear();
    }
    return true;
  }

  /** Whether a file at `path` would be one of its items, as far as the path tells. */
  takes(path: string): boolean {
    if (!this.parts.listing.contains(path)) return false;
    if (this.entries.get(path)?.items.length) return true;
    const { idOf } = this.source;
    return this.parts.listing.matches(path) && (!idOf || idOf(path) !== undefined);
  }

  reaches(prefix: string): boolean {
    return this.parts.listing.reaches(prefix);
  }

  /** False unless the index is current. */
  takesAllIn(folder: string): boolean {
    return this.filled?.get(folder)?.every(path => this.entries.get(path)?.items.length) ?? false;
  }

  async itemsIn(path: string, text: string): Promise<Item[]> {
    return (await this.parts.listing.holds(path)) ? this.parts.parser.itemsIn(path, text) : [];
  }

  async paths(): Promise<readonly string[]> {
    return (await this.list()).paths;
  }

  async pathsNaming(text: string): Promise<readonly string[]> {
    const { paths } = await (this.listing ?? this.parts.listing.scan(text));
    return paths.filter(path => path.includes(text, path.lastIndexOf('/') + 1));
  }

  async update(): Promise<Snapshot> {
    const turn = this.indexing.then(() => this.bringUpToDate());
    this.indexing = turn.catch(() => undefined);
    await turn;
    return this.snapshot;
  }

  async items(): Promise<readonly Item[]> {
    const snapshot = await this.update();
    return (snapshot.items ??= gather(snapshot.entries, ({ items }) => items));
  }

  async data(): Promise<readonly unknown[]> {
    const snapshot = await this.update();
    return (snapshot.data ??= gather(snapshot.entries, entry => entry.data()));
  }

  async at(path: string): Promise<readonly Item[]> {
    // Asking whether git ignores a file reads every folder above it.
    if (!this.verified.has(path) && !(await this.parts.listing.holds(path))) return [];
    const known = this.entries.get(path);
    const stats = this.stat(path);
    if (!stats) return [];
    if (known && this.isFresh(known, stats)) return known.items;
    if (!(await this.parts.listing.isReadable(path))) return [];
    const entry = await this.parts.parser.one(path);
    if (entry) this.entries.set(path, entry);
    return entry?.items ?? [];
  }

  async find(id: string): Promise<readonly Item[]> {
    const { idOf } = this.source;
    if (!idOf) return findIn(await this.items(), id);
    const found = await Promise.all(lookUp(await this.paths(), idOf, id).map(path => this.at(path)));
    return found.flat();
  }

  async problems(): Promise<Problem[]> {
    const { entries } = await this.update();
    const all = [
      ...(await this.list()).problems,
      ...entries.filter(({ problems }) => problems).flatMap(({ problems = [] }) => problems),
    ];
    if (this.source.foreign) return asWarnings([...all, ...clashesIn(await this.items())]);
    return all.map(problem =>
      this.source.isLenient?.(problem.path) ? { ...problem, severity: 'warning' } : problem,
    );
  }

  async blocks(): Promise<FileBlocks[]> {
    return (await this.update()).entries.map(entry => entry.blocks).filter(blocks => blocks !== undefined);
  }

  async dispose(): Promise<void> {
    await this.indexing;
    this.saving.unsubscribe();
    this.parts.listing.dispose();
    await this.save();
  }

  private list(): Promise<Listing> {
    return (this.listing ??= this.parts.listing.scan().then(({ paths, ...rest }) => {
      const isSame =
        paths.length === this.lastPaths.length && paths.every((path, i) => path === this.lastPaths[i]);
      if (!isSame) this.lastPaths = paths;
      return { paths: this.lastPaths, ...rest };
    }));
  }

  /** The system finds a relative path sooner. */
  private fileAt(path: string): string {
    const { root } = this.parts;
    return root === process.cwd() ? path : `${root}/${path}`;
  }

  private isFresh({ path, stamp }: CachedEntry, stats: Stats): boolean {
    return hasStamp(stamp, this.fileAt(path), stats, this.source.siblings);
  }

  private stat(path: string): Stats | undefined {
    try {
      return statSync(this.fileAt(path), MAY_BE_MISSING);
    } catch {
      return undefined;
    }
  }

  private async bringUpToDate(): Promise<void> {
    if (this.isCurrent) return;
    this.isCurrent = true;
    // Side by side, since each waits for the disk.
    const [{ paths, filled }, cached] = await Promise.all([
      this.list(),
      !this.isCacheLoaded && this.parts.cache.load(),
    ]);
    if (cached) this.entries = cached;
    this.isCacheLoaded = true;
    const { paths: stale, bytes } = await this.findStale(paths);
    const parsed = await this.parts.cache.add(await this.parts.parser.many(stale, bytes));
    for (const path of stale) this.entries.delete(path);
    for (const entry of parsed) this.entries.set(entry.path, entry);

    const entries = paths.map(path => this.entries.get(path)).filter(entry => entry !== undefined);
    const hasGone = entries.length < this.entries.size;
    if (hasGone) this.entries = new Map(entries.map(entry => [entry.path, entry]));
    if (hasGone || parsed.some(entry => entry.stamp.length > 0)) {
      this.isUnsaved = true;
      this.save$.next();
    }
    if (this.isCurrent) this.filled = filled;
    const previous = this.snapshot.entries;
    if (entries.length !== previous.length || entries.some((entry, index) => entry !== previous[index])) {
      this.snapshot = { entries };
    }
  }

  private async findStale(paths: readonly string[]): Promise<Stale> {
    const stale: Stale = { paths: [], bytes: 0 };
    // The size only decides whether workers parse, and so many new files do that by themselves.
    const needsSize = paths.length - this.entries.size <= MOST_WITHOUT_WORKERS;
    await eachGivingWay(paths, path => this.verify(path, stale, needsSize));
    return stale;
  }

  private verify(path: string, stale: Stale, needsSize: boolean): void {
    const entry = this.entries.get(path);
    const count = this.verified.size;
    if (this.verified.add(path).size === count && entry) return;
    const stats = entry || needsSize ? this.stat(path) : undefined;
    if (stats && entry && this.isFresh(entry, stats)) return;
    stale.paths.push(path);
    stale.bytes += stats?.size ?? 0;
  }

  private async save(): Promise<void> {
    if (!this.isUnsaved) return;
    this.isUnsaved = false;
    await this.parts.cache.save(this.snapshot.entries);
  }
}
