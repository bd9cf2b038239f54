/**
 * A list of JSON records that is only there to save time. Nothing here throws: a record that is damaged, or was
 * written under another version, is left out, and a write that fails is logged.
 */
export interface CacheFile<Record> {
  read(): Promise<Record[]>;
  /** Replaces all records at once. */
  write(records: Iterable<Record>): Promise<void>;
  /** Safe beside other processes that append. */
  append(records: Iterable<Record>): Promise<void>;
}

/** Disposable files, outside the repository. */
export interface Cache {
  /** `version` must change whenever the records would. With `shared`, all worktrees of the repository use one file. */
  file<Record>(name: string, version: string, options?: { shared?: boolean }): CacheFile<Record>;
  /** An absolute folder of this plugin's own, for what is no list of records. It may not exist yet. */
  folder(options?: { shared?: boolean }): string;
}
