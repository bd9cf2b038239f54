// A folder of files that are written once and never changed. Processes share it without locks: a file appears whole
// or not at all, and one that is lost only costs the work of making it again.
import { createHash } from 'node:crypto';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../../src/api';
import { DamagedFile } from './packed-file';

const NAME = /^[\da-f]{24}\.bin$/;
/** Anything else that is this old was left by a writer that was killed. */
const ABANDONED_MS = 60_000;

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

export class Shelf<Opened extends { close?(): void }> {
  /** By path. */
  readonly files = new Map<string, Opened>();

  constructor(
    private readonly folder: string,
    private readonly open: (file: string) => Opened,
  ) {}

  /** Follows what other processes wrote and removed. Returns whether anything changed. */
  refresh(): boolean {
    const present = namesIn(this.folder).flatMap(name => (NAME.test(name) ? join(this.folder, name) : []));
    const gone = [...this.files.keys()].filter(file => !present.includes(file));
    for (const file of gone) this.forget(file);
    const before = this.files.size;
    for (const file of present.filter(file => !this.files.has(file))) {
      try {
        this.files.set(file, this.open(file));
      } catch (error) {
        if (error instanceof DamagedFile) this.remove(file);
      }
    }
    return gone.length > 0 || this.files.size > before;
  }

  /** Returns its path, which follows from its content. */
  add(bytes: Buffer): string {
    const file = join(this.folder, `${createHash('sha256').update(bytes).digest('hex').slice(0, 24)}.bin`);
    // It quotes the project's files, which other users may not be allowed to read.
    replaceFile(file, bytes, { mode: 0o600 });
    return file;
  }

  remove(file: string): void {
    this.forget(file);
    try {
      rmSync(file, { force: true });
    } catch {
      // A cache that cannot be written is still read, as far as it is valid.
    }
  }

  sweep(): void {
    for (const name of namesIn(this.folder).filter(name => !NAME.test(name))) {
      const file = join(this.folder, name);
      if ((statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) < Date.now() - ABANDONED_MS)
        this.remove(file);
    }
  }

  close(): void {
    for (const file of this.files.keys()) this.forget(file);
  }

  private forget(file: string): void {
    this.files.get(file)?.close?.();
    this.files.delete(file);
  }
}
