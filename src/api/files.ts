import type { Disposable } from './disposable';

const MIB = 1024 * 1024;

/** Sizes in bytes. Markdown files count as documents, all others as data files. */
export const LIMITS = { document: 10 * MIB, dataFile: 16 * MIB, yamlDepth: 100, yamlAliases: 100 } as const;

/** A hint to look again. A path may name a folder; `all` means that anything may have changed. */
export interface FileChange {
  paths: readonly string[] | 'all';
}

/** Whether `change` may concern `path`: the path itself, something below it or a folder above it. */
export function touches(change: FileChange, path: string): boolean {
  return (
    change.paths === 'all' ||
    change.paths.some(other => other === path || path.startsWith(`${other}/`) || other.startsWith(`${path}/`))
  );
}

/** One file's part in an edit. */
export interface FileEdit {
  path: string;
  /**
   * Gets the current text, undefined for a missing file, and returns the new text, or undefined for no file.
   * It may be called again if another program writes meanwhile, so it must have no side effects.
   */
  change?(text: string | undefined): string | undefined | Promise<string | undefined>;
  /** Never overwrites. */
  moveTo?: string;
}

/** What a write is about to do. `before` is undefined for a new file, and `after` for a removed one. */
export interface FileWrite {
  path: string;
  movedTo?: string;
  before: string | undefined;
  after: string | undefined;
}

/**
 * It may return work for when the write is in place. Whatever it removes belongs there, since the write can still fail.
 * Where another program makes the write, that work follows at once.
 */
export type Guard = (write: FileWrite) => void | AfterWrite | Promise<void | AfterWrite>;
export type AfterWrite = () => Promise<void>;

export interface WalkOptions {
  /** Asked about each file and folder, by project path, before git's rules are. Both default to yes. */
  takes?(path: string): boolean;
  enters?(folder: string): boolean;
  /**
   * A folder that is entered even if git ignores it, or one above it.
   * @internal
   */
  wanted?: string;
  /** Stops at about this many files or folders. */
  limit?: number;
}

/**
 * The one way to the project's files. Paths are project-relative with forward slashes, and must stay inside the
 * project, through symlinks too. Text is strict UTF-8 and keeps its BOM and line endings.
 * Error codes: `not-found`, `already-exists`, `outside-project`, `too-large`, `bad-encoding`, `busy`, `io`.
 */
export interface Files {
  /** With `unsaved`, an editor's modified buffer wins over the disk. */
  read(path: string, options?: { unsaved?: boolean }): Promise<string>;
  readIfExists(path: string, options?: { unsaved?: boolean }): Promise<string | undefined>;
  kind(path: string): Promise<'file' | 'folder' | undefined>;
  /** A folder's direct children, sorted by name. A missing folder has none. */
  children(folder: string): Promise<{ name: string; kind: 'file' | 'folder' }[]>;
  /** The files that git would not ignore, shallowest first. It enters no symlink, `node_modules` or nested project. */
  walk(options?: WalkOptions): Promise<string[]>;
  /** The real, absolute form of a path that need not exist. */
  absolute(path: string): Promise<string>;
  /** The project-relative form of an absolute path, or undefined if it lies outside. */
  relative(absolutePath: string): string | undefined;
  /** Changes an existing file under a cross-process lock, and returns its new text. See {@link FileEdit.change}. */
  update(path: string, change: (text: string) => string | Promise<string>): Promise<string>;
  /** Fails if the file exists. Missing folders are made. */
  create(path: string, text: string): Promise<void>;
  move(from: string, to: string): Promise<void>;
  remove(path: string): Promise<void>;
  /**
   * Applies all the edits or none; if the process is killed among them, the next writer finishes them.
   * In the editor, `undoable` makes them one step of Undo, and an unsaved buffer is always changed in place
   * and left unsaved.
   */
  edit(edits: readonly FileEdit[], options?: { undoable?: boolean }): Promise<FileWrite[]>;
  /** Runs `work` while no other of our processes holds `name`. `folder` is absolute and defaults to the root. */
  withLock<T>(name: string, work: () => Promise<T>, options?: { folder?: string }): Promise<T>;
  /** Every guard sees every write first, and refuses by throwing. Declare `writes` in `activateOn`. */
  guard(check: Guard): Disposable;
  /** Asks the guards about a write that another program is about to make for us. */
  vet(write: FileWrite): Promise<void>;
}
