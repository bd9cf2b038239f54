export const VIEW_TYPE = 'vectorWorkbench.studio';
export const DELIVERABLE_SCHEME = 'vector-workbench-deliverable';

/** Each is `vectorWorkbench.studio.<name>`. */
export const COMMANDS = [
  'open',
  'create',
  'draft',
  'import',
  'export',
  'openSource',
  'run',
  'cancel',
  'resume',
  'decide',
  'showRun',
  'showLog',
  'openDeliverable',
  'saveDeliverable',
  'setToken',
  'refresh',
] as const;

export type CommandName = (typeof COMMANDS)[number];

/** What a command acts on. It asks for whatever is missing. */
export interface Target {
  path?: string;
  runId?: string;
  taskId?: string;
  /** A deliverable's name. */
  name?: string;
}
