import { posix } from 'node:path';
import { giveWay, type Item, type PathFacts } from '../../src/api';
import { nameOf, namesIn, type Commit, type History, type Version } from './contract';
import type { LoggedCommit } from './git-log';
import { coverOf, prefixOf } from './patterns';

/** A slug that more items share says too little to be worth a look at each one's file. */
const MAX_NAMESAKES = 10;

function append<Value>(map: Map<string, Value[]>, key: string, value: Value): void {
  if (!map.get(key)?.push(value)) map.set(key, [value]);
}

/** The first place at which a sorted list passes a test, or its length. */
function firstWhere<Value>(sorted: readonly Value[], passes: (value: Value) => boolean): number {
  let [at, end] = [0, sorted.length];
  while (at < end) {
    const middle = (at + end) >> 1;
    if (passes(sorted[middle] as Value)) end = middle;
    else at = middle + 1;
  }
  return at;
}

/** A file's name without its item's number, which renumbering changes. */
const unnumbered = (path: string): string => posix.basename(path).replace(/-\d+-/, '-\0-');

export class CommitHistory implements History {
  isPartial = false;
  private readonly commits: Commit[] = [];
  private readonly parents: Commit[][] = [];
  /** For each commit, the index up to which all commits are its ancestors. */
  private readonly floors: number[] = [];
  /** For each commit, the latest time of any up to it. */
  private readonly latestTimes: number[] = [];
  private readonly changes = new Map<string, Version[]>();
  private readonly lineages = new Map<string, Version[]>();
  private readonly matches = new Map<string, string[]>();
  private readonly names = new Map<string, string>();
  /** By {@link fileKeyOf}: the identity of an item whose name another had first, as with two clones' `rfc-7`. */
  private readonly namesakes = new Map<string, string>();
  private sortedPaths: string[] | undefined;
  /** The items' files at HEAD, by name and by {@link unnumbered}. */
  private committedItems: Map<string, string[]> | undefined;
  private naming: Map<string, Commit[]> | undefined;

  private constructor(
    readonly files: ReadonlyMap<string, string>,
    private readonly paths: PathFacts,
    private readonly isOnDisk: (path: string) => boolean,
  ) {}

  static async of(
    log: readonly LoggedCommit[],
    files: ReadonlyMap<string, string>,
    isShallow: boolean,
    paths: PathFacts,
    isOnDisk: (path: string) => boolean,
  ): Promise<History> {
    const history = new CommitHistory(files, paths, isOnDisk);
    const byId = new Map(log.map(({ commit }) => [commit.id, commit]));
    const childless = new Set<Commit>();
    for (const [index, { commit, parents: ids }] of log.entries()) {
      const parents = ids.flatMap(id => byId.get(id) ?? []);
      commit.index = index;
      commit.isBoundary = ids.length === 0 ? isShallow : parents.length < ids.length;
      for (const parent of parents) childless.delete(parent);
      childless.add(commit);
      history.isPartial ||= commit.isBoundary;
      history.commits.push(commit);
      history.parents.push(parents);
      history.latestTimes.push(Math.max(history.latestTimes.at(-1) ?? 0, commit.time, commit.authorTime));
      history.floors.push(
        childless.size === 1 ? index : Math.max(-1, ...parents.map(parent => history.floorOf(parent))),
      );
      for (const version of commit.versions) {
        history.add(version);
        await giveWay();
      }
    }
    return history;
  }

  matching(pattern: string): readonly string[] {
    const known = this.matches.get(pattern);
    if (known) return known;
    const paths = (this.sortedPaths ??= [...new Set([...this.changes.keys(), ...this.files.keys()])].sort());
    const exists = (name: string): boolean =>
      paths.some(path => path === name || path.startsWith(`${name}/`));
    const [prefix, covers] = [prefixOf(pattern), coverOf(pattern, exists)];
    let at = firstWhere(paths, path => path >= prefix);
    const found: string[] = [];
    for (let path; (path = paths[at])?.startsWith(prefix); at++) if (covers(path)) found.push(path);
    this.matches.set(pattern, found);
    return found;
  }

  changesAt(path: string): readonly Version[] {
    return this.changes.get(path) ?? [];
  }

  lineageOf(path: string): readonly Version[] {
    const former = this.movedFrom(path);
    if (former) return this.lineageOf(former);
    const identity = this.identityOf(path);
    const versions = this.lineages.get(identity) ?? [];
    const last = versions.at(-1)?.path;
    // A file that git has never seen does not continue one that was deleted.
    const isNew = last && path !== identity && !this.changes.has(path) && !this.files.has(last);
    return isNew && this.fileKeyOf(last) !== this.fileKeyOf(path) ? [] : versions;
  }

  isAncestor(ancestor: Commit, commit: Commit): boolean {
    if (ancestor.index > commit.index) return false;
    if (ancestor.index <= this.floorOf(commit)) return true;
    const reached = new Set([commit]);
    for (const next of reached) {
      if (next === ancestor) return true;
      for (const parent of this.parents[next.index] ?? [])
        if (parent.index >= ancestor.index) reached.add(parent);
    }
    return false;
  }

  firstUnknownTo(commit: Commit): number {
    const wasRewritten = commit.time > commit.authorTime;
    return Math.min(this.floorOf(commit) + 1, wasRewritten ? this.firstAfter(commit.authorTime) : Infinity);
  }

  firstAfter(time: number): number {
    return firstWhere(this.latestTimes, latest => latest > time);
  }

  itemNameAt(path: string): string | undefined {
    const name = this.nameAt(path);
    return name === path || this.paths.isForeign(path) ? undefined : name;
  }

  commitsNaming(item: Item): readonly Commit[] {
    if (!this.naming) {
      this.naming = new Map();
      for (const commit of this.commits)
        for (const name of namesIn(commit.message)) append(this.naming, name, commit);
    }
    return this.naming.get(nameOf(item)) ?? [];
  }

  /** Many items carry their name in their path, which holds where git sees no rename, or has none yet. */
  private nameAt(path: string): string {
    let name = this.names.get(path);
    if (name === undefined) this.names.set(path, (name = this.paths.nameAt(path) ?? path));
    return name;
  }

  /** Where HEAD has an item whose move is not committed: the one file that has gone and has its name or its slug. */
  private movedFrom(path: string): string | undefined {
    if (this.changes.has(path) || this.files.has(path) || !this.itemNameAt(path)) return undefined;
    if (!this.committedItems) {
      this.committedItems = new Map();
      for (const file of this.files.keys()) {
        const name = this.itemNameAt(file);
        for (const key of name ? [name, unnumbered(file)] : []) append(this.committedItems, key, file);
      }
    }
    for (const key of [this.nameAt(path), unnumbered(path)]) {
      const files = this.committedItems.get(key) ?? [];
      const gone = files.length > MAX_NAMESAKES ? [] : files.filter(file => !this.isOnDisk(file));
      if (gone.length === 1) return gone[0];
    }
    return undefined;
  }

  /** It stays the same when an item moves to another folder. */
  private fileKeyOf(path: string): string {
    return `${this.nameAt(path)}\0${posix.basename(path)}`;
  }

  private identityOf(path: string): string {
    return (this.namesakes.size > 0 && this.namesakes.get(this.fileKeyOf(path))) || this.nameAt(path);
  }

  /** A new file under a name that is or was in use is another item, unless the same commit removes the old file. */
  private noteNamesake({ commit, path }: Version): void {
    const name = this.nameAt(path);
    const holder = this.lineages.get(name)?.at(-1)?.path;
    const key = this.fileKeyOf(path);
    if (holder === undefined || this.fileKeyOf(holder) === key || this.namesakes.has(key)) return;
    const removed = commit.versions.filter(other => !other.blob && this.nameAt(other.path) === name);
    const isRenamed = this.nameAt(holder) !== name && !this.changesAt(holder).at(-1)?.blob;
    const former = removed.find(({ movedTo }) => movedTo === path) ?? removed[0];
    if (former) this.namesakes.set(key, this.identityOf(former.path));
    else if (!commit.isMerge && !isRenamed) this.namesakes.set(key, key);
  }

  private floorOf({ index }: Commit): number {
    return this.floors[index] ?? -1;
  }

  private add(version: Version): void {
    const { path, before, blob, movedTo } = version;
    if (blob && !before) this.noteNamesake(version);
    append(this.changes, path, version);
    if (blob) append(this.lineages, this.identityOf(path), version);
    else if (movedTo && this.nameAt(movedTo) !== this.nameAt(path))
      this.lineages.set(this.identityOf(movedTo), [...this.lineageOf(path)]);
  }
}
