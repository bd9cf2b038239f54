import { touches, type Disposable, type FileChange, type FileSource } from '../../api';

/** Sources that follow from other files. They are looked for only when the catalog is asked. */
export class SourceGroup {
  private added = new Map<string, Disposable>();
  private finding: Promise<void> = Promise.resolve();
  private isStale = true;
  private isDisposed = false;

  constructor(
    private readonly paths: readonly string[],
    private readonly find: () => Promise<readonly FileSource[]>,
    private readonly add: (source: FileSource) => Disposable,
  ) {}

  /** Returns whether the change may concern which sources there are. */
  invalidate(change: FileChange): boolean {
    const isTouched = this.paths.some(path => touches(change, path));
    this.isStale ||= isTouched;
    return isTouched;
  }

  current(): Promise<void> {
    if (this.isStale) this.finding = this.finding.then(this.find).then(sources => this.keep(sources));
    this.isStale = false;
    return this.finding;
  }

  async dispose(): Promise<void> {
    this.isDisposed = true;
    await Promise.all([...this.added.values()].map(handle => handle.dispose()));
  }

  /** A source that is as it was keeps its index. */
  private keep(sources: readonly FileSource[]): void {
    if (this.isDisposed) return;
    const wanted = new Map(sources.map(source => [JSON.stringify(source), source]));
    for (const [name, handle] of this.added) if (!wanted.has(name)) void handle.dispose();
    this.added = new Map(
      [...wanted].map(([name, source]) => [name, this.added.get(name) ?? this.add(source)]),
    );
  }
}
