import { existsSync, lstatSync, statSync, type Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { posix, sep } from 'node:path';
import picomatch from 'picomatch';
import { problemFrom, type Disposable, type FileSource, type Files, type Problem } from '../../api';
import type { FileWatcher } from '../files/file-watcher';
import type { ProjectPaths } from '../files/project-paths';
import { ioError, isMissing } from '../files/text-io';

export interface Listing {
  paths: readonly string[];
  /** Folders and links that could not be followed. */
  problems: Problem[];
  /** The paths in each folder that holds nothing else. */
  filled?: ReadonlyMap<string, readonly string[]>;
}

/** What the listing of a `foreign` source needs besides. */
export interface Foreign {
  files: Pick<Files, 'walk'>;
  /** Whether a more specific source has the file. The answer holds once `startSources` has resolved. */
  isTaken(path: string): boolean;
  /** Whether one is known to have all that is in the folder, which then need not be read again. */
  isFolderTaken(folder: string): boolean;
  startSources(): Promise<void>;
}

/** `a.MD`, `a.markdown` and Notepad's `a.md.txt` were all meant to be `a.md`. */
function withUsualExtension(path: string): string {
  return path.replace(/(\.\w+?)(\.txt)?$/, (_all, end: string) =>
    end.toLowerCase().replace('.markdown', '.md'),
  );
}

type Entry = Pick<Dirent, 'name' | 'isFile' | 'isDirectory' | 'isSymbolicLink'>;

/** With `named`, other Markdown files are left out. Bare names are read in half the time. */
async function entriesIn(folder: string, named: string): Promise<Entry[]> {
  if (named === '') return readdir(folder, { withFileTypes: true });
  return (await readdir(folder))
    .filter(name => name.includes(named) || !name.endsWith('.md'))
    .flatMap(name => {
      const stats = lstatSync(folder + sep + name, { throwIfNoEntry: false });
      return stats ? Object.assign(stats, { name }) : [];
    });
}

/** Finds the files of one source by name alone. */
export class FileListing {
  readonly folder: string;
  private readonly prefix: string;
  private readonly matcher: RegExp;
  private readonly isExcluded: ((path: string) => boolean) | undefined;
  private readonly maxDepth: number;
  private readonly entersDotFolders: boolean;
  private linkedWatch: { folder: string; watch: Disposable | undefined } | undefined;

  constructor(
    { folder, pattern, exclude = [] }: FileSource,
    private readonly paths: ProjectPaths,
    private readonly watcher: FileWatcher,
    private readonly foreign?: Foreign,
  ) {
    this.folder = paths.normalize(folder);
    this.prefix = this.folder === '' ? '' : `${this.folder}/`;
    this.matcher = picomatch.makeRe(pattern);
    this.isExcluded = exclude.length > 0 ? picomatch([...exclude], { dot: true }) : undefined;
    this.maxDepth = pattern.includes('**') ? Infinity : pattern.split('/').length;
    this.entersDotFolders = /(^|[/{,])\.[^/]*\//.test(pattern);
  }

  contains(path: string): boolean {
    return path.startsWith(this.prefix);
  }

  /** Whether a file directly in the folder could match. `prefix` is empty or ends in a slash. */
  reaches(prefix: string): boolean {
    return this.contains(prefix) && prefix.slice(this.prefix.length).split('/').length <= this.maxDepth;
  }

  matches(path: string): boolean {
    if (!this.contains(path)) return false;
    const below = path.slice(this.prefix.length);
    return this.matcher.test(below) && !this.isExcluded?.(below);
  }

  /** As `matches`, but for a foreign source it also asks the other sources and git's ignore files. */
  async holds(path: string): Promise<boolean> {
    if (!this.matches(path)) return false;
    if (!this.foreign) return true;
    if (this.foreign.isTaken(path)) return false;
    // A file that is about to be written cannot be found by walking.
    if (!existsSync(`${this.paths.root}/${path}`)) return true;
    const enters = (folder: string): boolean => path.startsWith(`${folder}/`);
    return (
      (await this.foreign.files.walk({ enters, takes: other => other === path, wanted: this.folder }))
        .length > 0
    );
  }

  /** Whether a change at `path` could add or remove files. */
  concerns(path: string): boolean {
    if (this.foreign && !this.matches(path)) return this.concernsWalk(path);
    const isBelow = this.maxDepth === 1 ? this.matches(path) : path.startsWith(this.prefix);
    return isBelow || this.prefix.startsWith(`${path}/`);
  }

  isReadable(path: string): Promise<boolean> {
    return this.paths.absolute(path).then(Boolean, () => false);
  }

  /** With `named`, it may pass over the files whose name does not hold that. */
  async scan(named = ''): Promise<Listing> {
    if (this.foreign) return { paths: (await this.walk(this.foreign)).sort(), problems: [] };
    const found: string[] = [];
    const problems: Problem[] = [];
    const filled = new Map<string, string[]>();
    const report = (error: unknown, path: string): void => {
      if (!isMissing(error)) problems.push(problemFrom(ioError(error, path), path));
    };

    const visit = async (real: string, prefix: string, above: readonly string[]): Promise<void> => {
      const entries = await entriesIn(real, named);
      const here: string[] = [];
      const others = entries.filter(entry => {
        if (!entry.isFile()) return true;
        if (!entry.name.includes(named)) return false;
        const path = prefix + entry.name;
        return !(this.matches(path) && here.push(path));
      });
      for (const entry of others) {
        const path = prefix + entry.name;
        const isWanted = this.matches(path);
        const mayEnter =
          above.length + 1 < this.maxDepth &&
          entry.name !== 'node_modules' &&
          (this.entersDotFolders || !entry.name.startsWith('.'));
        const usual = isWanted ? path : withUsualExtension(path);
        if (usual !== path && this.matches(usual)) {
          const message = `This file is not read, because of its extension. Rename it to end in "${posix.extname(usual)}".`;
          problems.push({ path, line: 1, rule: 'file-name', severity: 'warning', message });
        }
        if (!isWanted && !mayEnter) continue;
        try {
          const target = entry.isSymbolicLink()
            ? await this.paths.absolute(path, !isWanted)
            : real + sep + entry.name;
          const stats = entry.isSymbolicLink() ? statSync(target) : entry;
          if (stats.isFile() && isWanted) here.push(path);
          else if (stats.isDirectory() && mayEnter && target !== real && !above.includes(target)) {
            await visit(target, `${path}/`, [...above, real]);
          }
        } catch (error) {
          report(error, path);
        }
      }
      here.forEach(path => found.push(path));
      // A flat source is not told of other files in its folder.
      if (here.length === entries.length && this.maxDepth > 1) filled.set(prefix.slice(0, -1), here);
    };

    try {
      const real = await this.paths.absolute(this.folder, true);
      this.followIfLinked(real);
      await visit(real, this.prefix, []);
    } catch (error) {
      report(error, this.folder);
    }
    return { paths: found.sort(), problems, filled };
  }

  dispose(): void {
    this.linkedWatch?.watch?.dispose();
  }

  /** A source that spans the project would otherwise be listed again whenever a source file is saved. */
  private concernsWalk(path: string): boolean {
    if (/(^|\/)\.gitignore$/.test(path)) return true;
    if (!this.mayEnter(path)) return false;
    return (
      statSync(`${this.paths.root}/${path}`, { throwIfNoEntry: false })?.isDirectory() ?? !/\.\w+$/.test(path)
    );
  }

  private mayEnter(folder: string): boolean {
    if (this.prefix.startsWith(`${folder}/`)) return true;
    if (!folder.startsWith(this.prefix)) return false;
    const names = folder.slice(this.prefix.length).split('/');
    const isHidden = (name: string): boolean =>
      name === 'node_modules' || (name.startsWith('.') && !this.entersDotFolders);
    return names.length < this.maxDepth && !names.some(isHidden);
  }

  private async walk({ files, isTaken, isFolderTaken, startSources }: Foreign): Promise<string[]> {
    if (!existsSync(`${this.paths.root}/${this.folder}`)) return [];
    await startSources();
    return files.walk({
      enters: folder => this.mayEnter(folder) && !isFolderTaken(folder),
      takes: path => !isTaken(path) && this.matches(path),
      wanted: this.folder,
    });
  }

  /** Watchers follow no symlinks, and the project's own sees nothing outside it. */
  private followIfLinked(real: string): void {
    const isPlain = this.paths.normalize(real) === this.folder && !this.folder.startsWith('..');
    if (isPlain || this.linkedWatch?.folder === real) return;
    this.dispose();
    this.linkedWatch = { folder: real, watch: this.watcher.watch(real, this.folder) };
  }
}
