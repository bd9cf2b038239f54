import { statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { sep } from 'node:path';
import picomatch from 'picomatch';
import { problemFrom, type Disposable, type FileSource, type Problem } from '../../api';
import type { FileWatcher } from '../files/file-watcher';
import type { ProjectPaths } from '../files/project-paths';
import { ioError, isMissing } from '../files/text-io';

export interface Listing {
  paths: readonly string[];
  /** Folders and links that could not be followed. */
  problems: Problem[];
}

/** Finds the files of one source by name alone. */
export class FileListing {
  readonly folder: string;
  private readonly prefix: string;
  private readonly matcher: RegExp;
  private readonly maxDepth: number;
  private readonly entersDotFolders: boolean;
  private linkedWatch: { folder: string; watch: Disposable | undefined } | undefined;

  constructor(
    { folder, pattern }: FileSource,
    private readonly paths: ProjectPaths,
    private readonly watcher: FileWatcher,
  ) {
    this.folder = paths.normalize(folder);
    this.prefix = this.folder === '' ? '' : `${this.folder}/`;
    this.matcher = picomatch.makeRe(pattern);
    this.maxDepth = pattern.includes('**') ? Infinity : pattern.split('/').length;
    this.entersDotFolders = /(^|[/{,])\.[^/]*\//.test(pattern);
  }

  matches(path: string): boolean {
    return path.startsWith(this.prefix) && this.matcher.test(path.slice(this.prefix.length));
  }

  /** Whether a change at `path` could add or remove files. */
  concerns(path: string): boolean {
    const isBelow = this.maxDepth === 1 ? this.matches(path) : path.startsWith(this.prefix);
    return isBelow || this.prefix.startsWith(`${path}/`);
  }

  isReadable(path: string): Promise<boolean> {
    return this.paths.absolute(path).then(Boolean, () => false);
  }

  async scan(): Promise<Listing> {
    const found: string[] = [];
    const problems: Problem[] = [];
    const report = (error: unknown, path: string): void => {
      if (!isMissing(error)) problems.push(problemFrom(ioError(error, path), path));
    };

    const visit = async (real: string, prefix: string, above: readonly string[]): Promise<void> => {
      for (const entry of await readdir(real, { withFileTypes: true })) {
        const path = prefix + entry.name;
        const isWanted = this.matches(path);
        const mayEnter =
          above.length + 1 < this.maxDepth &&
          entry.name !== 'node_modules' &&
          (this.entersDotFolders || !entry.name.startsWith('.'));
        if (!isWanted && !mayEnter) continue;
        try {
          const target = entry.isSymbolicLink()
            ? await this.paths.absolute(path, !isWanted)
            : real + sep + entry.name;
          const stats = entry.isSymbolicLink() ? statSync(target) : entry;
          if (stats.isFile() && isWanted) found.push(path);
          else if (stats.isDirectory() && mayEnter && target !== real && !above.includes(target)) {
            await visit(target, `${path}/`, [...above, real]);
          }
        } catch (error) {
          report(error, path);
        }
      }
    };

    try {
      const real = await this.paths.absolute(this.folder, true);
      this.followIfLinked(real);
      await visit(real, this.prefix, []);
    } catch (error) {
      report(error, this.folder);
    }
    return { paths: found.sort(), problems };
  }

  dispose(): void {
    this.linkedWatch?.watch?.dispose();
  }

  /** Watchers follow no symlinks, and the project's own sees nothing outside it. */
  private followIfLinked(real: string): void {
    const isPlain = this.paths.normalize(real) === this.folder && !this.folder.startsWith('..');
    if (isPlain || this.linkedWatch?.folder === real) return;
    this.dispose();
    this.linkedWatch = { folder: real, watch: this.watcher.watch(real, this.folder) };
  }
}
