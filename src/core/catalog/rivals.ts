import type { FileSource } from '../../api';
import type { FileIndex } from './file-index';

/** The sources that are more specific than a foreign one, and so get a file before it does. */
export class Rivals {
  /** A walk asks about one folder's files in a row. */
  private last: { all: readonly FileIndex[]; prefix: string; reaching: readonly FileIndex[] } | undefined;

  constructor(
    private readonly source: FileSource,
    private readonly indexes: () => readonly FileIndex[],
  ) {}

  take(path: string): boolean {
    const reaching = this.reaching(path.slice(0, path.lastIndexOf('/') + 1));
    return reaching.length > 0 && reaching.some(index => index.takes(path));
  }

  takeAllIn(folder: string): boolean {
    return this.reaching(`${folder}/`).some(index => index.takesAllIn(folder));
  }

  private reaching(prefix: string): readonly FileIndex[] {
    const all = this.indexes();
    if (this.last?.all === all && this.last.prefix === prefix) return this.last.reaching;
    const isMoreSpecific = ({ foreign, folder }: FileSource): boolean =>
      !foreign || folder.length > this.source.folder.length;
    const reaching = all.filter(index => isMoreSpecific(index.source) && index.reaches(prefix));
    this.last = { all, prefix, reaching };
    return reaching;
  }
}
