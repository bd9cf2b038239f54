import type { Disposable, FileChange, Log, Project, Ui } from '../api';
import type { PluginPackage } from './plugins/plugin-package';

/** One file's change, with absolute paths. */
export interface BufferEdit {
  path: string;
  movedTo: string | undefined;
  before: string | undefined;
  after: string | undefined;
  /** For a text that the editor will not save: puts it on the disk, unless that no longer holds `before`. */
  writeToDisk(): Promise<boolean>;
}

export interface Buffers {
  /** The text of an open, modified buffer. */
  unsavedText(absolutePath: string): string | undefined;
  /**
   * Applies the edits as one step of Undo, and saves the files that had no unsaved changes.
   * Returns false, having changed nothing, if the editor's copy of a file is not its `before`.
   */
  apply(edits: readonly BufferEdit[]): Promise<boolean>;
}

/** What a composition root gives the core. */
export interface Host {
  project: Project;
  ui: Ui;
  log: Log;
  builtIns: readonly PluginPackage[];
  /** Services that every plugin may use, by token. */
  services?: Readonly<Record<string, unknown>>;
  buffers?: Buffers;
  /** Reports absolute paths that changed below `folder`. A host without it calls `Workbench.refresh` per request. */
  watch?(folder: string, onChange: (change: FileChange) => void): Disposable;
  /** Runs the project's plugins without stored approval. */
  allowPlugins?: boolean;
  /** Whether the answer itself will name the plugins that failed, so that no notice does. Gets those that are on. */
  listsFailures?(plugins: readonly PluginPackage[]): boolean;
  /** One person's plugin toggles, which override the team's. */
  overrides?(): Readonly<Record<string, unknown>>;
}

export const HOST = 'core.host';
export const CONTAINER = 'core.container';
