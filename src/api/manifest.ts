export type JsonSchema = Readonly<Record<string, unknown>>;

/** Where an action can be started. A page's script can start only `read` actions, through `preview`. */
export type Surface = 'editor' | 'preview' | 'cli' | 'mcp';

/** `run` starts a program that the repository configures. */
export type Effect = 'read' | 'write' | 'run';

export interface ActionDeclaration {
  id: string;
  title: string;
  description?: string;
  effect: Effect;
  surfaces: Surface[];
  /** An object schema. Without one the action takes no input. */
  input?: JsonSchema;
  /** Gives the action a subcommand. Every input property that is not in `arguments` becomes a flag. */
  cli?: {
    /** One or two words, such as `doc list`. */
    command: string;
    aliases?: string[];
    arguments?: string[];
    /** Spellings by property, such as `-s, --status`. The default is the property's name in kebab case. */
    flags?: Record<string, string>;
    /** The result names the faults of `workbench.yaml` and of the team's plugins, so no warning repeats them. */
    listsFaults?: boolean;
  };
  /** The tool's name. The default is the id, with `_` for each `.` and `-`. */
  tool?: string;
  /** The jobs, such as `task`, `document` and `review`, for which an agent that we launch gets this tool. */
  jobs?: string[];
}

export interface BlockDeclaration {
  /** The first word of the fence's info string. `*` takes every fence that no plugin claims. */
  language: string;
  description?: string;
  /** A Mustache file in a team plugin's folder that renders the block, with no code. */
  template?: string;
  /** Describes the result of the renderer's `parse`. */
  schema?: JsonSchema;
}

/** A `plugin.json`, after schemas given by file name have been read in. See `schemas/plugin.schema.json`. */
export interface Manifest {
  id: string;
  apiVersion: number;
  description: string;
  requires?: string[];
  optional?: string[];
  /**
   * Needs that start the plugin, besides its blocks, actions and item kinds: `startup` (an editor window opens),
   * `pages` (a page renders), `links` (a link resolves), `writes` (a file changes), or a topic of another plugin.
   */
  activateOn?: string[];
  /** Files and folders whose presence marks a project's root and starts the extension. */
  projectMarkers?: string[];
  /** Globs of another tool's files, whose presence starts the extension but marks no root. Built-in plugins only. */
  activationMarkers?: string[];
  /** Globs of the files in which the plugin keeps its data. A change there is no change of the code. */
  dataPaths?: string[];
  blocks?: BlockDeclaration[];
  actions?: ActionDeclaration[];
  itemKinds?: string[];
  /** What a static site leaves out unless it is asked for: kinds of item, or a name that the plugin's blocks ask about. */
  privateKinds?: string[];
  /** What people call one item of a kind, such as `Kiro task`. */
  kindLabels?: Record<string, string>;
  settings?: JsonSchema;
  /** The `contributes` section of a VS Code manifest. Built-in plugins only. */
  vscode?: Record<string, unknown>;
}
