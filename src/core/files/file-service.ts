import { statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { inject, injectable } from '../di';
import {
  codeOf,
  type Disposable,
  type FileEdit,
  type FileWrite,
  type Files,
  type Guard,
  type WalkOptions,
} from '../../api';
import { HOST, type Host } from '../host';
import { FileWriter } from './file-writer';
import { ProjectPaths } from './project-paths';
import { alreadyExists, ioError, isMissing, notFound, readText } from './text-io';
import { walk } from './walk';

const MOST_REMEMBERED = 64;

@injectable()
export class FileService implements Files {
  private recent: Map<string, string | undefined> | undefined;

  constructor(
    @inject(HOST) private readonly host: Host,
    @inject(ProjectPaths) private readonly paths: ProjectPaths,
    @inject(FileWriter) private readonly writer: FileWriter,
  ) {}

  async read(path: string, options?: { unsaved?: boolean }): Promise<string> {
    const text = await this.readIfExists(path, options);
    if (text === undefined) throw notFound(path);
    return text;
  }

  async readIfExists(path: string, options?: { unsaved?: boolean }): Promise<string | undefined> {
    if (this.recent?.has(path)) return this.recent.get(path);
    const file = await this.absolute(path);
    const text = (options?.unsaved ? this.writer.unsavedText(path) : undefined) ?? readText(file, path);
    if (this.recent?.size === MOST_REMEMBERED) this.recent.clear();
    this.recent?.set(path, text);
    return text;
  }

  /** For one pass over all pages, which writes nothing and reads the same prompts and config files for each. */
  freeze(): Disposable {
    this.recent = new Map();
    return { dispose: () => (this.recent = undefined) };
  }

  async kind(path: string): Promise<'file' | 'folder' | undefined> {
    try {
      // Thousands of links are checked with this, and the thread pool's round trip costs ten times the call.
      const stats = statSync(await this.absolute(path), { throwIfNoEntry: false });
      return stats && (stats.isDirectory() ? 'folder' : 'file');
    } catch (error) {
      if (isMissing(error)) return undefined;
      throw ioError(error, path);
    }
  }

  async children(folder: string): Promise<{ name: string; kind: 'file' | 'folder' }[]> {
    const entries = await readdir(await this.paths.absolute(folder, true), { withFileTypes: true }).catch(
      error => {
        if (isMissing(error)) return [];
        throw ioError(error, folder);
      },
    );
    const children: { name: string; kind: 'file' | 'folder' }[] = [];
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const plainKind = entry.isDirectory() ? 'folder' : 'file';
      const kind = entry.isSymbolicLink() ? await this.linkedKind(posix.join(folder, entry.name)) : plainKind;
      if (kind) children.push({ name: entry.name, kind });
    }
    return children;
  }

  walk(options: WalkOptions = {}): Promise<string[]> {
    const { project } = this.host;
    return walk(project.root, options, project.repository());
  }

  absolute(path: string): Promise<string> {
    return this.paths.absolute(path);
  }

  relative(absolutePath: string): string | undefined {
    return this.paths.relative(absolutePath);
  }

  async update(path: string, change: (text: string) => string | Promise<string>): Promise<string> {
    let result = '';
    await this.edit([
      {
        path,
        async change(text) {
          if (text === undefined) throw notFound(path);
          return (result = await change(text));
        },
      },
    ]);
    return result;
  }

  async create(path: string, text: string): Promise<void> {
    await this.edit([
      { path, change: existing => (existing === undefined ? text : Promise.reject(alreadyExists(path))) },
    ]);
  }

  async move(from: string, to: string): Promise<void> {
    await this.edit([{ path: from, moveTo: to }]);
  }

  async remove(path: string): Promise<void> {
    await this.edit([{ path, change: () => undefined }]);
  }

  edit(edits: readonly FileEdit[], options?: { undoable?: boolean }): Promise<FileWrite[]> {
    return this.writer.edit(edits, options?.undoable ?? false);
  }

  withLock<T>(name: string, work: () => Promise<T>, options?: { folder?: string }): Promise<T> {
    const file = join(options?.folder ?? this.paths.root, `named lock ${encodeURIComponent(name)}`);
    return this.writer.locks.hold([file], name, work);
  }

  guard(check: Guard): Disposable {
    return this.writer.guards.add(check);
  }

  vet(write: FileWrite): Promise<void> {
    return this.writer.vet(write);
  }

  /** A link that dangles or leaves the project is no child. */
  private linkedKind(path: string): Promise<'file' | 'folder' | undefined> {
    return this.kind(path).catch(error => {
      if (codeOf(error) === 'outside-project' || codeOf(error) === 'io') return undefined;
      throw error;
    });
  }
}
