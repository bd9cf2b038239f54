/** Where a project lies in git. All paths are absolute. */
export interface Repository {
  /** The top of this checkout. */
  top: string;
  /** The git folder that all worktrees share. */
  commonFolder: string;
  /** @internal This checkout's own git folder. */
  gitFolder: string;
  /** The project's root in the main checkout. */
  mainRoot: string;
  /** The project's root in every worktree, this one first. */
  roots(): string[];
}

export interface Project {
  /** Absolute, with symlinks resolved. */
  root: string;
  host: 'editor' | 'cli' | 'mcp';
  version: string;
  /** Where this product is installed. Its programs are in `bin/`. */
  installFolder: string;
  /** Disposable files of this project, outside the repository. */
  cacheFolder: string;
  /** The user's own settings for all projects, such as `config.yaml`, outside the repository. */
  userFolder: string;
  /** The user's folder for work that must be kept, such as worktrees, for all projects. */
  dataFolder: string;
  /** Read from git's files, so it starts no program. Undefined outside a repository. */
  repository(): Repository | undefined;
  /** False in VS Code's Restricted Mode, where nothing may run. */
  isTrusted(): boolean;
  /** Lets a child process run `vwb` and `mcp-vector`: put `folder` first on its PATH, and give it `variables`. */
  launchers(): Promise<{ folder: string; variables: Record<string, string> }>;
}

export interface Log {
  debug(message: string): void;
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}

export interface Choice<Value> {
  label: string;
  description?: string;
  value: Value;
}

export interface PageLocation {
  anchor?: string;
  line?: number;
  /** Values for the page's `#{name}` placeholders. The file is not changed. */
  variables?: Record<string, string>;
  /** Leaves the focus where it is, as a click in a tree should. */
  preserveFocus?: boolean;
}

/** The person at the host. Where nobody can be asked, questions resolve to undefined or false. */
export interface Ui {
  readonly canAsk: boolean;
  /** Does not wait for the reader. */
  notify(level: 'info' | 'warning' | 'error', message: string): void;
  confirm(question: { message: string; detail?: string; accept: string }): Promise<boolean>;
  pick<Value>(title: string, choices: readonly Choice<Value>[]): Promise<Value | undefined>;
  input(title: string, initial?: string): Promise<string | undefined>;
  /** Shows a file in the preview. */
  openPage(path: string, location?: PageLocation): Promise<void>;
  openSource(path: string, line?: number): Promise<void>;
  /** Shows read-only text. The extension of `name` picks the language. */
  showText(name: string, text: string): Promise<void>;
}

/** What the user agreed to in this project. Stored outside the repository and shared by all hosts. */
export interface Approvals {
  /** Whether `subject` was approved with exactly this content. */
  has(subject: string, content: string): Promise<boolean>;
  grant(subject: string, content: string): Promise<void>;
  /**
   * Call before starting a program that the repository configures. The editor shows a new or changed command and
   * asks; elsewhere asking for the run was the consent. Throws `untrusted` or `cancelled`.
   */
  allowRun(subject: string, command: string): Promise<void>;
}
