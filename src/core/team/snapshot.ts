import { createHash, randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { WorkbenchError, codeOf, decodeText, messageOf, refuseMergeConflict, withoutBom } from '../../api';

const LIMIT = { files: 2000, bytes: 32 * 2 ** 20 };
/** Left by file managers, and never loaded. */
const LITTER = new Set(['.DS_Store', 'Thumbs.db', '.git']);
const MODULE_MARKER = Buffer.from('{ "type": "module" }\n');

/** A plugin's files, read once. What is approved, and what then runs, are these same bytes. */
export class Snapshot {
  readonly hash: string;

  private constructor(readonly files: ReadonlyMap<string, Buffer>) {
    const hash = createHash('sha256');
    for (const name of [...files.keys()].sort()) {
      hash.update(`${name}\0${files.get(name)?.length}\0`).update(files.get(name) ?? '');
    }
    this.hash = hash.digest('hex');
  }

  static of(folder: string): Snapshot {
    const files = new Map<string, Buffer>();
    let bytes = 0;
    const visit = (prefix: string): void => {
      for (const entry of readdirSync(`${folder}/${prefix}`, { withFileTypes: true })) {
        const name = prefix + entry.name;
        if (LITTER.has(entry.name) || entry.name.startsWith('.vwb-')) continue;
        if (entry.isDirectory()) {
          visit(`${name}/`);
          continue;
        }
        if (!entry.isFile())
          throw new WorkbenchError(
            'invalid-plugin',
            `"${name}" is a link or special file. Copy in what it stands for.`,
          );
        bytes += statSync(`${folder}/${name}`).size;
        if (files.size >= LIMIT.files || bytes > LIMIT.bytes) {
          throw new WorkbenchError(
            'too-large',
            `A plugin may hold ${LIMIT.files} files and ${LIMIT.bytes / 2 ** 20} MiB at most.`,
          );
        }
        files.set(name, readFileSync(`${folder}/${name}`));
      }
    };
    visit('');
    return new Snapshot(files);
  }

  has(name: string): boolean {
    return this.files.has(name);
  }

  text(name: string): string {
    const bytes = this.files.get(name.replace(/^\.\//, ''));
    if (!bytes) throw new WorkbenchError('invalid-plugin', `Its folder has no "${name}".`);
    try {
      const text = decodeText(bytes, name);
      refuseMergeConflict(text, name);
      return withoutBom(text);
    } catch (error) {
      throw new WorkbenchError(codeOf(error) ?? 'invalid-plugin', messageOf(error));
    }
  }

  /**
   * Makes `folder` hold exactly these files, as ES modules. Node caches a module by its path, so a folder named after
   * the content reloads a plugin's own imports too.
   */
  copyTo(folder: string): void {
    const copy = new Snapshot(new Map([['package.json', MODULE_MARKER], ...this.files]));
    const isInPlace = (): boolean => existsSync(folder) && Snapshot.of(folder).hash === copy.hash;
    if (isInPlace()) return;
    const staged = `${folder}.${randomUUID()}`;
    for (const [name, bytes] of copy.files) {
      mkdirSync(dirname(join(staged, name)), { recursive: true, mode: 0o700 });
      writeFileSync(join(staged, name), bytes);
    }
    try {
      if (!isInPlace()) rmSync(folder, { recursive: true, force: true });
      renameSync(staged, folder);
    } catch (error) {
      // Another process may have made the same copy first.
      rmSync(staged, { recursive: true, force: true });
      if (!isInPlace()) throw error;
    }
  }
}
