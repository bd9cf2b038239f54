import { posix } from 'node:path';
import { giveWay, type Item, type PathFacts } from '../../src/api';
import { nameOf, namesIn, namesOfItemAt, type Commit, type History, type Version } from './contract';
import type { LoggedCommit } from './git-log';
import { coverOf, prefixOf } from './patterns';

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

export class CommitHistory implements History {
  isPartial = false;
  /** By its present path, where HEAD has each item whose move is not committed. */
  private formers: ReadonlyMap<string, string> = new Map();
  private presents: ReadonlyMap<string, string> = new Map();
  private readonly sharedNames = new Set<string>();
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
  /** Every path that has carried each item's name. */
  private readonly pathsNamed = new Map<string, string[]>();
  private sortedPaths: string[] | undefined;
  private naming: Map<string, Commit[]> | undefined;

  constructor(
    readonly files: ReadonlyMap<string, string>,
    private readonly paths: PathFacts,
    private readonly isOnDisk: (path: string) => boolean,
  ) {}

  /** Call it once, before any question about the past. */
  async read(log: readonly LoggedCommit[], isShallow: boolean): Promise<void> {
    const byId = new Map(log.map(({ commit }) => [commit.id, commit]));
    const childless = new Set<Commit>();
    for (const [index, { commit, parents: ids }] of log.entries()) {
      const parents = ids.flatMap(id => byId.get(id) ?? []);
      commit.index = index;
      commit.isBoundary = ids.length === 0 ? isShallow : parents.length < ids.length;
      for (const parent of parents) childless.delete(parent);
      childless.add(commit);
      this.isPartial ||= commit.isBoundary;
      this.commits.push(commit);
      this.parents.push(parents);
      this.latestTimes.push(Math.max(this.latestTimes.at(-1) ?? 0, commit.time, commit.authorTime));
      this.floors.push(
        childless.size === 1 ? index : Math.max(-1, ...parents.map(parent => this.floorOf(parent))),
      );
      for (const version of commit.versions) {
        this.add(version);
        await giveWay();
      }
    }
  }

  /** Takes {@link formers} anew, since the working tree changes while HEAD stays. */
  setUncommittedMoves(formers: ReadonlyMap<string, string>): void {
    this.formers = formers;
    this.presents = new Map([...formers].map(([now, former]) => [former, now]));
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
    const known = this.formers.get(path) ?? path;
    const identity = this.identityOf(known);
    const versions = this.lineages.get(identity) ?? [];
    const last = versions.at(-1)?.path;
    if (!last || known === identity || this.changes.has(known) || this.files.has(known)) return versions;
    // A file that git has never seen continues neither one that was deleted nor one that is still there.
    const isNew =
      this.fileKeyOf(last) !== this.fileKeyOf(path) && (this.isOnDisk(path) || !this.files.has(last));
    return isNew ? [] : versions;
  }

  pathAtHead(path: string): string | undefined {
    const visited = new Set([path]);
    for (const name of visited) {
      if (this.files.has(name)) return name;
      const next = this.changesAt(name).findLast(({ movedTo }) => movedTo)?.movedTo;
      if (next) visited.add(next);
    }
    return undefined;
  }

  presentPathOf(path: string): string | undefined {
    const committed = this.pathAtHead(path);
    return committed && (this.presents.get(committed) ?? committed);
  }

  isShared(name: string): boolean {
    return this.sharedNames.has(name);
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
    const names = new Set([nameOf(item), ...namesOfItemAt(item.path, this)]);
    const commits = new Set([...names].flatMap(name => this.naming?.get(name) ?? []));
    return [...commits]
      .filter(commit => {
        const renumbered = this.renumberedIn(commit);
        if (renumbered.some(({ path }) => path === item.path)) return true;
        const isOthers = renumbered.some(({ name }) => name === nameOf(item));
        return !isOthers && namesIn(commit.message).has(nameOf(item));
      })
      .sort((a, b) => a.index - b.index);
  }

  renumberedIn({ message }: Commit): { name: string; path: string }[] {
    return [...namesIn(message)].flatMap(name =>
      (this.pathsNamed.get(name) ?? []).flatMap(former => {
        const path = this.presentPathOf(former);
        // Of two with one number, only a full id tells which is meant.
        const isMeant = !this.isShared(name) || message.includes(posix.parse(former).name);
        return path && isMeant && this.nameAt(path) !== name ? [{ name, path }] : [];
      }),
    );
  }

  /** Many items carry their name in their path, which holds where git sees no rename, or has none yet. */
  private nameAt(path: string): string {
    let name = this.names.get(path);
    if (name === undefined) this.names.set(path, (name = this.paths.nameAt(path) ?? path));
    return name;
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
    if (holder === undefined) return;
    const isKnown = this.fileKeyOf(holder) === key || this.namesakes.has(key);
    // A twin may take an id that the other has given up.
    if (isKnown && !this.isShared(name)) return;
    const removed = commit.versions.filter(other => !other.blob && this.nameAt(other.path) === name);
    const isRenamed = this.nameAt(holder) !== name && !this.changesAt(holder).at(-1)?.blob;
    const moved = removed.find(({ movedTo }) => movedTo === path);
    if (isKnown && !moved) return;
    const former = moved ?? removed.find(({ movedTo }) => !movedTo);
    if (former) this.namesakes.set(key, this.identityOf(former.path));
    else if (!commit.isMerge && !isRenamed) {
      this.namesakes.set(key, key);
      this.sharedNames.add(name);
    }
  }

  private floorOf({ index }: Commit): number {
    return this.floors[index] ?? -1;
  }

  private add(version: Version): void {
    const { path, before, blob, movedTo } = version;
    if (blob && !before) this.noteNamesake(version);
    if (!this.changes.has(path) && this.nameAt(path) !== path)
      append(this.pathsNamed, this.nameAt(path), path);
    append(this.changes, path, version);
    if (blob) append(this.lineages, this.identityOf(path), version);
    else if (movedTo && this.nameAt(movedTo) !== this.nameAt(path))
      this.lineages.set(this.identityOf(movedTo), [...this.lineageOf(path)]);
  }
}
