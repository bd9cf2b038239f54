export type ScriptLanguage = 'javascript' | 'typescript' | 'python';
export type AgentKind = 'pm' | 'worker' | 'qc';
export type JsonPath = (string | number)[];

/** A task as a file holds it. Other keys may stand beside these, and must be kept. */
export interface TaskJson {
  id: string;
  title?: string;
  taskType?: 'agent' | 'transformer';
  description?: string;
  dependencies?: string[];
  /** A label for people. Only `dependencies` order a run. 0 is a real group. */
  parallelGroup?: number | null;
  /** The worker's role, in prose. */
  agentRoleDescription?: string;
  /** May hold `{Previous task output: <id>}`. */
  prompt?: string;
  /** Background and aims, which follow the prompt. */
  context?: string;
  successCriteria?: string[];
  /** The reviewer's role, in prose. Without one there is no QC. */
  qcRole?: string;
  /** One to a line, if it is a string. */
  verificationCriteria?: string | string[];
  /** Attempts in all. 0 means the default of 2. */
  maxRetries?: number;
  recommendedModel?: string;
  estimatedToolCalls?: number;
  estimatedDuration?: string;
  lambdaId?: string;
  lambdaName?: string;
  lambdaScript?: string;
  lambdaLanguage?: ScriptLanguage;
  position?: { x: number; y: number };

  // A Mimir server knows none of the following.
  /** The agent of agents.yaml that does the work. */
  agent?: string;
  /** The agent of agents.yaml that reviews it. The default is the worker's. */
  reviewAgent?: string;
  /** A governed prompt, by id. */
  promptId?: string;
  /** A task of the tracker, by id. */
  trackerTask?: string;
  /** Project-relative. */
  files?: string[];
  /** Waits for a person before it starts. On a transformer without a script, that makes a plain gate. */
  approval?: boolean;
  /** Overrides the workflow's `worktrees`. */
  worktree?: boolean;
  /** Seconds for each start of an agent or a script. */
  timeout?: number;
}

export interface WorkflowJson {
  name?: string;
  description?: string;
  /** The agent of agents.yaml for tasks that name none. */
  agent?: string;
  concurrency?: number;
  /** Gives each agent task a git worktree. */
  worktrees?: boolean;
  tasks: TaskJson[];
  parallelGroups?: { id: number; name?: string; color?: string }[];
  lambdas?: { id: string; name?: string; language?: ScriptLanguage; script?: string }[];
}

/** A task with its defaults filled in. A value of the wrong type reads as absent. */
export interface WorkflowTask extends TaskJson {
  /** Its place in the file's `tasks`. */
  index: number;
  /** Empty if the file gives none. */
  id: string;
  title: string;
  taskType: 'agent' | 'transformer';
  dependencies: string[];
  parallelGroup: number | null;
  verificationCriteria: string[];
  maxRetries: number;
  files: string[];
  /** A transformer's script, from the task or from `lambdas`. Without one it joins its inputs. */
  script?: { name: string; language: ScriptLanguage; source: string };
}

export interface Workflow extends WorkflowJson {
  tasks: WorkflowTask[];
  parallelGroups: NonNullable<WorkflowJson['parallelGroups']>;
  lambdas: NonNullable<WorkflowJson['lambdas']>;
  /** Roles that the file offers for a palette: its `agentTemplates`, and the `agents` of Mimir's early format. */
  roles: { id: string; name: string; role: string; kind: AgentKind }[];
}

export interface WorkflowProblem {
  /** `workflow-` and one of: syntax, schema, empty, too-large, duplicate-id, unknown-dependency, cycle, missing-agent, script, placeholder, reference. */
  rule: string;
  severity: 'error' | 'warning';
  message: string;
  /** The value at fault. */
  at: JsonPath;
  /** The task at fault, as its `index` and its id. */
  taskIndex?: number;
  taskId?: string;
  /** Both start at 1. */
  line: number;
  column: number;
  /** Into the text as given, BOM included. */
  offset: number;
  length: number;
}

export interface WorkflowReading {
  /** Undefined if the text is not a JSON object, or holds too many tasks. A blank text is an empty workflow. */
  workflow: Workflow | undefined;
  /** In the order of the text. An error stops a run. */
  problems: WorkflowProblem[];
}

export const MAX_TASKS = 1000;
export const DEFAULT_ATTEMPTS = 2;

export const WORKFLOW_EXTENSION = '.mimir-workflow';
/** Every `.json` below these is a workflow. New ones go to the first. */
export const WORKFLOW_FOLDERS = ['.mimir/workflows', '.vscode/mimir-workflows'] as const;

export function isWorkflowPath(path: string): boolean {
  return (
    path.endsWith(WORKFLOW_EXTENSION) ||
    (path.endsWith('.json') && WORKFLOW_FOLDERS.some(folder => path.startsWith(`${folder}/`)))
  );
}

/** A workflow's id in the catalog: its file's name without the extension. */
export function workflowIdOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1).replace(/\.(json|mimir-workflow)$/, '');
}

/** Matches `{Previous task output: <id>}`. */
export const OUTPUT_PLACEHOLDER = /\{Previous task output: *([^{}\n]+)\}/g;
