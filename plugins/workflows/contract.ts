// All of this is safe to import in a browser.
import type { Observable } from 'rxjs';
import { token } from '../../src/api/token';
import type { WorkflowJson, WorkflowProblem } from './format/model';

export { inDependencyOrder } from './format/graph';
export * from './format/model';
export { readWorkflow } from './format/read';

/** The `data` of a catalog item of kind `workflow`. That of kind `run` is a {@link RunSummary}. */
export interface WorkflowFacts {
  tasks: number;
  valid: boolean;
}

/**
 * `waiting`: nothing goes on until a person decides. `interrupted`: the process that ran it is gone.
 * `completed` means that every task did.
 */
export type RunStatus = 'running' | 'waiting' | 'completed' | 'failed' | 'cancelled' | 'interrupted';

/** `waiting` is for approval, and `reviewing` is QC at work. `skipped` follows a dependency that failed. */
export type TaskStatus =
  'pending' | 'waiting' | 'running' | 'reviewing' | 'completed' | 'failed' | 'skipped' | 'cancelled';

export interface QcResult {
  passed: boolean;
  score: number;
  feedback: string;
  issues: string[];
  requiredFixes: string[];
}

/** Its texts may come from an agent: show them as text. Times are epoch milliseconds. */
export interface TaskState {
  id: string;
  title: string;
  status: TaskStatus;
  attempts: number;
  startedAt?: number;
  endedAt?: number;
  /** Why it failed or was skipped. */
  error?: string;
  /** The latest review. */
  qc?: QcResult;
  /** The absolute folder of a worktree that was kept, because it holds unmerged work. */
  worktree?: string;
  /** The id of its worker's run. */
  run?: string;
  /** While it is `waiting`: the start of its first dependencies' outputs, which the approval is about. */
  about?: { id: string; title: string; output: string }[];
}

/** What a waiting task's approval is about, as plain text. */
export function describeAbout({ about = [] }: Pick<TaskState, 'about'>): string {
  return about.map(({ title, output }) => `Output of "${title}":\n${output}`).join('\n\n');
}

export interface RunSummary {
  id: string;
  /** The workflow's path. Empty for a run that only the server knows. */
  workflow: string;
  title: string;
  runner: 'local' | 'mimir';
  status: RunStatus;
  startedAt: number;
  endedAt?: number;
  total: number;
  completed: number;
  failed: number;
  /** What went wrong outside any task. */
  error?: string;
}

export interface RunState extends RunSummary {
  /** In the file's order. */
  tasks: TaskState[];
}

export interface LogEvent {
  type: 'log';
  runId: string;
  taskId?: string;
  /** `runner` lines are ours and whole. The others are pieces of output as they come, cut off past a limit. */
  source: 'runner' | 'stdout' | 'stderr';
  text: string;
  /** @internal Set on the run's last line, which repeats its final state. */
  isSummary?: boolean;
}

/** `task` is the one that changed, if any did. */
export type WorkflowEvent = { type: 'state'; run: RunState; task?: TaskState } | LogEvent;

export interface RunOptions {
  /** The agent of agents.yaml for tasks that name none. */
  agent?: string;
  concurrency?: number;
  /** Cancels the run. */
  signal?: AbortSignal;
}

export interface StartedRun {
  id: string;
  /** The last state. It never rejects. */
  ended: Promise<RunState>;
}

export interface Deliverable {
  /** Safe as a file name. */
  name: string;
  taskId?: string;
  size: number;
}

/**
 * The host supplies no consent of its own: `start`, `resume` and `draft` ask through `ctx.approvals.allowRun` for each
 * agent's command and for the scripts, and through `ctx.ui` which agent to use.
 * Error codes: `invalid-workflow`, `not-found`, `busy`, `not-waiting`, `no-draft`, `server`, `unauthorized`, and the
 * agent launcher's and git's.
 */
export interface WorkflowService {
  /** The problems of `readWorkflow`, and the agents, prompts, tasks and files that this project lacks. */
  check(text: string): Promise<WorkflowProblem[]>;
  /** Writes a new file, named after the workflow, in the first of `WORKFLOW_FOLDERS`. Returns its path. */
  create(workflow: WorkflowJson & { name: string }): Promise<string>;
  /** Has the PM agent plan `goal`. The result is free of errors, and nothing is written. */
  draft(
    goal: string,
    options?: Pick<RunOptions, 'agent' | 'signal'>,
  ): Promise<WorkflowJson & { name: string }>;
  /** Runs the file, or its unsaved buffer. It throws before anything runs, or resolves once the run is under way. */
  start(path: string, options?: RunOptions): Promise<StartedRun>;
  /** Goes on with whatever did not complete, as the workflow's file now describes it. */
  resume(runId: string, options?: RunOptions): Promise<StartedRun>;
  /** Works on a run of any process. It does not wait for the end. */
  cancel(runId: string): Promise<void>;
  /**
   * Answers a task that is `waiting`. A rejection with a note has the agent tasks before it redone, and any other
   * fails it. A run that no process holds then needs `resume`.
   */
  decide(runId: string, taskId: string, decision: { approved: boolean; note?: string }): Promise<void>;
  state(runId: string): Promise<RunState>;
  /** Whether this process is running it. */
  isRunningHere(runId: string): boolean;
  /** Newest first. With a server as the runner, its other runs too, unless `workflow` (a path) is given. */
  history(filter?: { workflow?: string; limit?: number }): Promise<RunSummary[]>;
  /** The last MiB of a run's log. */
  log(runId: string): Promise<string>;
  /** A Markdown file for each task that has ended: its output, or a report of its failure. */
  deliverables(runId: string): Promise<Deliverable[]>;
  readDeliverable(runId: string, name: string): Promise<string>;
  /** Keeps the Mimir server's token in the editor's secret storage. Undefined forgets it. */
  setServerToken(token: string | undefined): Promise<void>;
  /** The runs of this process. Those of others show as `ctx.events.items$` of kind `run`. */
  events$: Observable<WorkflowEvent>;
}

export const Workflows = token<WorkflowService>('workflows');

/** A workflow's steps as Markdown, for readers without the studio. Undefined for any other item, and for a broken file. */
export const WorkflowPages =
  token<(item: { kind: string; path: string }) => Promise<string | undefined>>('workflows.pages');
