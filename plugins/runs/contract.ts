import type { Observable } from 'rxjs';
import { token } from '../../src/api';
import type {
  AgentJob,
  Decision,
  PermissionRequest,
  PreparedAgent,
  TurnEvent,
  TurnResult,
} from '../agent-launcher/contract';
import type { ChangedFile } from '../git/contract';
import type { LoggedEvent, Run, WaitOptions } from '../run-records/contract';

export type { LoggedEvent, Run, RunStatus } from '../run-records/contract';
export { Scheduler, byLongestChain } from './scheduler';

export interface StartRequest {
  /**
   * An item's id or key. One with the role `task` is claimed for the run, and completed by its merge.
   * The agent is given the item and its context, unless there is an `instruction`.
   */
  item?: string;
  /** What to do. With an item or a prompt, it is added to them. */
  message?: string;
  /** The id of a prompt document, whose placeholders `variables` fill. */
  prompt?: string;
  variables?: Record<string, string>;
  /** The whole prompt, sent as it is. */
  instruction?: string;
  title?: string;
  /** Any name by which you find your runs again, also after a kill. */
  origin?: string;
  /** A run starts for each. Give what the launcher's `prepareAgent` gave to settle an agent once for many runs. */
  agents?: (string | PreparedAgent)[];
  /** Works in the project's own folder, and so has nothing to review or merge. */
  here?: boolean;
  /** The local branch to start from and merge into. It need not be checked out. The default is the current one. */
  base?: string;
  /** Starts a task that is blocked or closed here, as when its blockers are merged only into `base`. */
  force?: boolean;
  job?: AgentJob;
  /** For each turn. None by default. */
  timeoutMs?: number;
}

export interface StepRequest extends Pick<
  StartRequest,
  'item' | 'title' | 'here' | 'base' | 'force' | 'job' | 'timeoutMs'
> {
  origin: string;
  instruction: string;
  agent: PreparedAgent;
  /** Added to the agent's environment. */
  env?: Record<string, string>;
  /** With `here`, the run in whose folder it works. */
  beside?: string;
  /** A run that goes on, as after `send`. The instruction, agent and limits replace those that it had. */
  continues?: string;
  /** For a run that goes on. */
  message?: string;
}

/** The caller's part in a step. */
export interface Attendant {
  /** Stops the run. With the reason `interrupted`, that is how it reads. */
  signal: AbortSignal;
  onStart(run: Run): void;
  onEvent(event: TurnEvent): void;
  /** Given this, the run waits for a person's answer. Otherwise what needs one is denied, and fails the turn. */
  onQuestion?(question: PermissionRequest, id: string): void;
}

export interface StepResult {
  run: Run;
  /** Absent if the agent never started. */
  turn?: TurnResult;
}

export interface MergeOptions {
  /** False for one step of a larger piece of work: no check runs, and a task is not completed. */
  verify?: boolean;
  signal?: AbortSignal;
  progress?(message: string): void;
}

export interface RunDiff {
  files: Pick<ChangedFile, 'path' | 'oldPath' | 'status'>[];
  patch: string;
}

/** A worktree, or the log of an old run. */
export interface DiskUse {
  path: string;
  bytes: number;
  run?: string;
  /** Why it is kept, or why it can go. */
  reason: string;
  /** Whether `clean` frees it. */
  isFreeable: boolean;
  /** It belongs to no open run, yet may hold work that exists nowhere else. */
  isLeftover?: boolean;
}

/**
 * Unattended runs. Each is looked after by a process of its own, so it outlives the caller.
 * Error codes, besides those of git and the launcher: `not-found`, `not-ready`, `claimed`, `busy`, `wrong-status`,
 * `nothing-to-send`, `broken-worktree`, `timeout`, and those of {@link RunService.merge}.
 */
export interface RunService {
  /** Resolves once each run has its worktree. All start, or none does. */
  start(request: StartRequest): Promise<Run[]>;
  /**
   * One turn of a larger piece of work, which resolves at its end. This process looks after the run, so it costs no
   * further process, and ends with the caller.
   */
  step(request: StepRequest, attendant: Attendant): Promise<StepResult>;
  /** For a run in place: runs the checks and completes its task. It refuses as `merge` does. */
  complete(id: string, options?: MergeOptions): Promise<Run>;
  /** All runs, oldest first. */
  list(): Run[];
  get(id: string): Run;
  /** Resolves once none is `running`, so also for one that is `waiting`. Giving up does not stop them. */
  wait(ids: readonly string[], options?: WaitOptions): Promise<Run[]>;
  /** The agent's last message of its last turn. */
  answerOf(id: string): Promise<string>;
  events(id: string): LoggedEvent[];
  /** Everything that it changed, committed or not. */
  diff(id: string): Promise<RunDiff>;
  /** As `diff`, without the patch. */
  changes(id: string): Promise<RunDiff['files']>;
  /** Saves the work as it is now, without changing the worktree, and returns a commit that holds it. */
  save(id: string): Promise<string>;
  /**
   * Goes on in the same worktree and conversation with `text`, the review's open threads and what stopped the last
   * merge. A run that was cut off is told so. One that is at work gets it after its turn.
   */
  send(id: string, text?: string): Promise<Run>;
  answer(id: string, decision: Decision): Promise<Run>;
  /** Resolves once it has stopped. Harmless for a run that has ended. */
  stop(id: string): Promise<Run>;
  /**
   * Adds one commit to the run's base branch, or changes nothing there. After `conflict`, `check-failed`,
   * `gate-refused`, `open-threads`, `hook-refused`, `nested-repository` or `stray-commits`, `send` hands the problem to
   * the agent. `checkout-in-the-way` is for the person, and `nothing-to-merge` for nobody.
   */
  merge(id: string, options?: MergeOptions): Promise<Run>;
  /** Stops it if need be. */
  discard(id: string): Promise<Run>;
  restore(id: string): Promise<Run>;
  diskUse(): Promise<DiskUse[]>;
  /** A run changed. The command line sees only its own changes, so use `wait` there. */
  changed$: Observable<unknown>;
}

export const Runs = token<RunService>('runs');

export function formatBytes(bytes: number): string {
  const unit = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** unit).toFixed(1))} ${['bytes', 'KiB', 'MiB', 'GiB'][unit]}`;
}
