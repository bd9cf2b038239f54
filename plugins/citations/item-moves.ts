// Finds the moves of our own items, in commits and in the working tree.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { giveWay, type PluginContext } from '../../src/api';
import { textOfBlob, type GitService } from '../git/contract';
import type { Commit, Version } from './contract';
import { Pairing, seriesOf, type ItemFile, type TextsOf } from './pairing';

type Change = ItemFile & { version: Version };

/** Within one tick of the file system's clock, a folder could change again and keep its time. */
const LONGEST_TICK_MS = 2000;

export class ItemMoves {
  /** The folders that had all their committed items, with the time of their last change. */
  private readonly wholeSince = new Map<string, number>();
  private folders: Promise<Map<string, ItemFile[]>> | undefined;

  private readonly textsOf: TextsOf = async files => {
    const blobs = await this.git.blobs(files.flatMap(({ blob }) => blob ?? []));
    const texts = new Map<ItemFile, string | undefined>();
    for (const file of files) {
      const { blob, path } = file;
      texts.set(
        file,
        blob ? textOfBlob(blobs.get(blob)) : await this.ctx.files.read(path).catch(() => undefined),
      );
    }
    return texts;
  };

  constructor(
    private readonly ctx: PluginContext,
    private readonly git: GitService,
    /** The blob of each path at HEAD. */
    private readonly files: ReadonlyMap<string, string>,
    private readonly itemNameAt: (path: string) => string | undefined,
  ) {}

  /** Corrects `movedTo` where git missed the move of an item, or took two items for one. */
  async markIn(commits: readonly Commit[]): Promise<void> {
    const vanished = this.vanishedIn(commits);
    const seen = new Set<string>();
    const changes = [];
    for (const commit of commits) {
      const { versions, isMerge } = commit;
      const hidden = isMerge && versions.length > 0 ? vanished.filter(({ path }) => seen.has(path)) : [];
      const gone = this.itemsIn([
        ...versions.filter(({ blob }) => !blob),
        ...hidden.map(last => removal(last, commit)),
      ]);
      // A merge gives a moved file the blob that it had under its old name.
      const isAdded = ({ path, before, blob }: Version): boolean =>
        Boolean(blob) && (isMerge ? !seen.has(path) : !before);
      const added = gone.length > 0 ? this.itemsIn(versions.filter(isAdded)) : [];
      if (added.length > 0) changes.push({ commit, gone, added, pairing: new Pairing(gone, added) });
      for (const { path } of versions) seen.add(path);
      await giveWay();
    }
    await Pairing.settle(
      changes.map(({ pairing }) => pairing),
      this.textsOf,
    );
    for (const { commit, gone, added, pairing } of changes) {
      const fates = new Map([...pairing.formers].map(([now, old]) => [old, now.path]));
      const series = new Map(added.map(file => [file.path, seriesOf(file)]));
      for (const file of gone) {
        // A move to another series, as when a document changes its type, is git's to tell.
        const isOurs = series.get(file.movedTo ?? '') === seriesOf(file);
        file.version.movedTo = fates.get(file) ?? (isOurs ? undefined : file.movedTo);
      }
      // A file's past is handed on before its new version is added to it.
      const moved = gone.map(({ version }) => version).filter(({ movedTo }) => movedTo);
      commit.versions = [...new Set([...moved, ...commit.versions])];
    }
  }

  /** By its present path, where HEAD has each item whose move is not committed. Unless one has gone, git is not asked. */
  async uncommitted(): Promise<Map<string, string>> {
    const folders = await (this.folders ??= this.committedByFolder());
    const gone = [...folders].flatMap(([folder, files]) => this.goneFrom(folder, files));
    if (gone.length === 0) return new Map();
    const pairing = new Pairing(gone, await this.newItems());
    await Pairing.settle([pairing], this.textsOf);
    return new Map([...pairing.formers].map(([now, old]) => [now.path, old.path]));
  }

  private goneFrom(folder: string, files: readonly ItemFile[]): ItemFile[] {
    const path = join(this.ctx.project.root, folder);
    const changed = existsSync(path) ? statSync(path).ctimeMs : NaN;
    if (this.wholeSince.get(folder) === changed) return [];
    // One listing spares a look at each file.
    const listed = new Set(this.namesIn(folder));
    const gone = files.filter(file => !listed.has(posix.basename(file.path)) && !this.exists(file.path));
    if (gone.length === 0 && Date.now() - changed > LONGEST_TICK_MS) this.wholeSince.set(folder, changed);
    return gone;
  }

  private async newItems(): Promise<ItemFile[]> {
    const listed = await this.git.run(['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
    // The index may still have a name that the file had in between.
    return [...new Set(String(listed).split('\0'))].flatMap(path => {
      const name = path && !this.files.has(path) && this.itemNameAt(path);
      return name && this.exists(path) ? [{ path, name }] : [];
    });
  }

  private async committedByFolder(): Promise<Map<string, ItemFile[]>> {
    const folders = new Map<string, ItemFile[]>();
    for (const [path, blob] of this.files) {
      const name = this.itemNameAt(path);
      if (!name) continue;
      const [folder, file] = [posix.dirname(path), { path, name, blob }];
      if (!folders.get(folder)?.push(file)) folders.set(folder, [file]);
      await giveWay();
    }
    return folders;
  }

  private exists(path: string): boolean {
    return existsSync(join(this.ctx.project.root, path));
  }

  private namesIn(folder: string): string[] {
    try {
      return readdirSync(join(this.ctx.project.root, folder));
    } catch {
      return [];
    }
  }

  private itemsIn(versions: readonly Version[]): Change[] {
    return versions.flatMap(version => {
      const { path, before, blob, movedTo } = version;
      const name = this.itemNameAt(path);
      return name ? [{ path, name, blob: blob ?? before, movedTo, version }] : [];
    });
  }

  /** The last versions of files that HEAD lacks, though no commit shows their removal. A merge hides that of a file that one side had. */
  private vanishedIn(commits: readonly Commit[]): Version[] {
    const last = new Map<string, Version>();
    for (const { versions } of commits)
      for (const version of versions) if (!this.files.has(version.path)) last.set(version.path, version);
    return [...last.values()].filter(({ path, blob }) => blob && this.itemNameAt(path));
  }
}

function removal({ path, blob }: Version, commit: Commit): Version {
  return { commit, path, before: blob, blob: undefined };
}
