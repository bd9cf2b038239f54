import type { Observable } from 'rxjs';
import { token, type Disposable } from '../../src/api';
import type {
  AgentJob,
  Decision,
  PermissionRequest,
  PreparedAgent,
  TurnEvent,
  Usage,
} from '../agent-launcher/contract';
import type { Work } from './work';

export { HEARTBEAT_MS, isAlive, processOf } from './owner';

export * from './work';

export const RUN_KIND = 'agent-run';

/** Put this in `activateOn` to be started when a killed command has left a step unfinished. */
export const RECOVERY_TOPIC = 'run-recovery';

/** In a run's folder: the standard error of the process that looks after it. */
export const ERRORS_FILE = 'supervisor.log';

/** As a run's base: the project's files as they are, committed or not. Its merge edits them, and commits nothing. */
export const WORKING_FILES = 'working files';

/** The ref that keeps a run's work as it was last saved, also once its branch is gone. */
export const savedRefOf = (id: string): string => `refs/vector/runs/${id}`;

export type RunStatus =
  'running' | 'waiting' | 'ready' | 'done' | 'failed' | 'stopped' | 'interrupted' | 'merged' | 'discarded';

/** One start of an agent, as commands print it. It is also the `data` of its item. */
export interface Run {
  id: string;
  status: RunStatus;
  agent: string;
  title: string;
  /** The id of the item that it works on. */
  item?: string;
  /** That item's key, or a project path. */
  subject?: string;
  /** Any name by which the caller recognises its runs. */
  origin?: string;
  /** Shared by the runs that were started together on one task. */
  race?: string;
  /** The id of the work whose task it does. */
  partOf?: string;
  /** The branch that it started from, and merges into. Absent for a run that works in place. */
  base?: string;
  branch?: string;
  /** Absolute. Absent once it is freed. */
  worktree?: string;
  /** The id of its review. */
  review?: string;
  openThreads?: number;
  /** The first of its ten ports. */
  port?: number;
  /** Why it has this status, or why its last merge was refused. */
  reason?: string;
  /** What was doubtful when its tasks were last completed, such as a gate that could not be applied. */
  warnings?: string[];
  /** What it is waiting for. */
  question?: PermissionRequest;
  /** The commit that merged it. */
  commit?: string;
  /** ISO 8601. */
  startedAt: string;
  /** When its status last changed. */
  updatedAt: string;
  /** The time that its finished turns took. */
  seconds?: number;
  usage?: Usage;
}

/** The process that holds a run. */
export interface Owner {
  token: string;
  pid: number;
  host: string;
  /** On Linux, its start time, which tells it from a later process with its id. */
  birth?: string;
}

/** A merge that is being written to the base branch. `commit` is made, and has the parent `parent`. */
export interface Landing {
  commit: string;
  parent: string;
  /** The files before and after, with the person's uncommitted ones that the run was given. */
  before: string;
  after: string;
  /** Where the base branch is checked out, if it is. */
  checkout?: string;
}

/** Written before a step begins, so that the next command can finish or undo it after a kill. */
export type Pending =
  | { step: 'start' | 'checkout' | 'commit' | 'free' }
  | { step: 'update'; commit: string; start: string }
  | { step: 'verify'; paths: string[] }
  | ({ step: 'land' } & Landing);

/** What stood in the way of a merge. The agent is told of it when the run goes on. */
export interface Obstacle {
  text: string;
  isConflict?: boolean;
}

/** All that is stored about a run. */
export interface RunRecord extends Run {
  version: 1;
  /** The project folder in which it was started. */
  root: string;
  /** Where the agent works: `root`, or the same folder in the worktree. */
  folder: string;
  /** Absent for a launch that its own window or command looks after. */
  prepared?: PreparedAgent;
  /** For such a launch, the launcher's own id of it. */
  launch?: string;
  job?: AgentJob;
  timeoutMs?: number;
  /** Added to its agent's environment. */
  env?: Record<string, string>;
  /** Whether its owner is the window or command that asked for it, and so must not be killed to stop it. */
  isAttended?: boolean;
  /** Whether its item is a task, which it holds and which its merge completes. */
  isTask?: boolean;
  /** Where a task that is a whole file was at the start, so that the merge can follow a rename. */
  taskFile?: { path: string; title: string; commit: string };
  /** For a run in place that marked its task as taken: the status to which a discard sets it back. */
  statusBefore?: string;
  /** The commit that its changes are measured from. */
  start?: string;
  /** Project files that it is given even while they are uncommitted. */
  carried?: string[];
  /** The approved set-up command, until it has succeeded in this worktree. */
  setup?: string;
  conversation?: string;
  /** How many turns have begun, and whether one has completed. */
  turns?: number;
  hasAnswered?: boolean;
  /** Messages that the agent has not finished with. */
  inbox?: string[];
  answer?: Decision;
  isStopping?: boolean;
  obstacle?: Obstacle;
  /** When its review last changed, so that views of it follow. */
  reviewedAt?: string;
  /** The status to which a discarded run is restored. */
  discardedFrom?: RunStatus;
  /** Files in which conflict markers were left for the agent. */
  conflicts?: string[];
  /** It works through many tasks, and holds them all. */
  work?: Work;
  /** The work that it is part of will merge it, or have it go on. */
  isQueued?: boolean;
  /** For such a run, once it is merged: the checks that it passed, and the project paths that it changed. */
  checks?: string[];
  files?: string[];
  owner?: Owner;
  pending?: Pending;
}

export type RunEvent =
  | Exclude<TurnEvent, { type: 'conversation' }>
  | { type: 'status'; status: RunStatus; reason?: string }
  /** What the agent was told. */
  | { type: 'prompt'; text: string }
  /** What we did, such as running the set-up command or a check. */
  | { type: 'note'; text: string }
  | { type: 'permission'; title: string; decision: Decision };

export type LoggedEvent = RunEvent & { at: string };

/** Returns the fields to change. Undefined removes one. */
export type Change = Partial<RunRecord> | ((run: RunRecord) => Partial<RunRecord>);

/** The right to work on a run. It ends with its process. */
export interface Lease {
  readonly token: string;
  /** The record as of the last update. */
  readonly run: RunRecord;
  /** Throws `lease-lost` if another process has taken the run. A change of `owner` ends the lease. */
  update(change: Change): Promise<RunRecord>;
  /** Harmless once the lease has ended. */
  release(change?: Partial<RunRecord>): Promise<RunRecord>;
  /** Passes it to a process that will adopt it by its token. */
  handOver(pid: number): Promise<RunRecord>;
}

/**
 * The runs of a project, as every worktree and host sees them. Reads are always current, and a run whose process is
 * gone reads `interrupted`. Error codes: `not-found`, `busy`, `lease-lost`, `timeout`, `io`.
 */
export interface RunRecords {
  /** Oldest first. */
  list(): RunRecord[];
  /** Also takes an id without its `run-`. */
  get(id: string): RunRecord;
  find(id: string): RunRecord | undefined;
  /** The folder for a run's own files. */
  folderOf(id: string): string;
  newId(): string;
  create(run: Omit<RunRecord, 'version' | 'startedAt' | 'updatedAt'>): Lease;
  /** Throws `busy` while a live process holds the run, unless `token` is that of its lease. */
  take(id: string, token?: string): Promise<Lease>;
  /** For what others may set while a run is held: a message, an answer, a request to stop. */
  update(id: string, change: Change): Promise<RunRecord>;
  remove(id: string): void;
  isHeld(run: RunRecord): boolean;
  /**
   * Who holds which task at this moment. An open run holds its task, but not against itself, the other runs of its
   * race or of its work, or the agent in its worktree.
   */
  holderFinder(asker?: Partial<Pick<Run, 'id' | 'race' | 'partOf'>>): HolderFinder;
  /** For a source of tasks that has claims of its own. Pass the result to `ctx.own`. */
  addClaims(current: () => HolderFinder): Disposable;
  /** Across all worktrees. `claims` is held while anything checks and takes a claim. */
  withLock<T>(name: 'claims' | 'merge' | 'worktrees', work: () => Promise<T>): Promise<T>;
  /** Never throws. Only the last few MiB of a log are kept. */
  log(id: string, events: readonly RunEvent[]): void;
  /** With `cursor` from an earlier call, only what is new. */
  events(id: string, cursor?: LogCursor): { events: LoggedEvent[]; cursor: LogCursor };
  /** Resolves once `isOver` holds for each. By default, that is once none is `running`. */
  wait(ids: readonly string[], options?: WaitOptions): Promise<RunRecord[]>;
  /** Finishes or undoes what killed commands have left. */
  recover(): Promise<void>;
  onRecover(finish: (lease: Lease) => Promise<void>): Disposable;
  /** A record changed, or a process died. On the command line, only this process's own changes are seen. */
  changed$: Observable<unknown>;
  /** As `changed$`, but only when `view` gives other JSON than before. It spares the catalog needless work. */
  changesIn(view: (runs: RunRecord[]) => unknown): Observable<unknown>;
}

/** Takes a task's key, and gives a phrase such as "taken by run-k3x9ab". */
export type HolderFinder = (key: string) => string | undefined;

export interface LogCursor {
  file: number;
  offset: number;
}

export interface WaitOptions {
  isOver?(run: RunRecord): boolean;
  timeoutMs?: number;
  signal?: AbortSignal;
}

export const RunRecords = token<RunRecords>('run-records');

export function isActive({ status }: Pick<Run, 'status'>): boolean {
  return status === 'running' || status === 'waiting';
}

export function isDecided({ status }: Pick<Run, 'status'>): boolean {
  return status === 'merged' || status === 'discarded';
}

/** Whether it is at work, or has work in a worktree that nobody has decided on. */
export function isOpen(run: Run): boolean {
  return isActive(run) || (run.base !== undefined && !isDecided(run) && run.status !== 'done');
}

export function needsPerson(run: Run & Pick<RunRecord, 'isQueued'>): boolean {
  return isOpen(run) && run.status !== 'running' && (run.status === 'waiting' || !run.isQueued);
}

export function phraseOf(status: RunStatus): string {
  return status === 'waiting' ? 'needs an answer' : status === 'ready' ? 'ready to review' : status;
}

type Standing = Run & Pick<RunRecord, 'isQueued' | 'obstacle'>;

/** Whether its agent has finished, and a conflict, check, gate or hook has refused the work. */
export function isRefused({ status, isQueued, obstacle }: Standing): boolean {
  return status === 'ready' && !isQueued && obstacle !== undefined;
}

export function stateOf(run: Standing): string {
  if (isRefused(run)) return 'needs a fix';
  return run.isQueued && run.status === 'ready' ? 'merging' : phraseOf(run.status);
}

/** Such as "robo: ready to review". */
export function describeRun(run: Standing): string {
  return `${run.agent}: ${stateOf(run)}`;
}

/** The keys of the items that an open run holds. */
export function heldBy({ isTask, subject, work }: Pick<RunRecord, 'isTask' | 'subject' | 'work'>): string[] {
  if (work) return [...work.tasks.map(({ id }) => id), ...work.containers.map(({ key }) => key)];
  return isTask && subject ? [subject] : [];
}

/** For rows and cards: a phrase about the open runs of each item that has any, by the item's key. A row cuts off its end. */
export function describeOpenRuns(runs: readonly Run[] = []): Map<string, string> {
  const phrases = new Map<string, string>();
  for (const run of runs.filter(isOpen))
    if (run.subject)
      phrases.set(
        run.subject,
        [phrases.get(run.subject) ?? [], `${stateOf(run)} (${run.agent})`].flat().join(', '),
      );
  return phrases;
}

const PUBLIC_FIELDS = [
  ...['id', 'status', 'agent', 'title', 'item', 'subject', 'origin', 'race', 'base', 'branch', 'worktree'],
  ...[
    'partOf',
    'review',
    'openThreads',
    'port',
    'reason',
    'warnings',
    'question',
    'commit',
    'startedAt',
    'updatedAt',
    'seconds',
    'usage',
  ],
] as (keyof Run)[];

/** Leaves out our own bookkeeping. */
export function publicRun(record: Run): Run {
  const run: Partial<Record<keyof Run, unknown>> = {};
  for (const name of PUBLIC_FIELDS) if (record[name] !== undefined) run[name] = record[name];
  return run as Run;
}

/** For the command line's tables. */
export function rowOf({ id, status, agent, title, reason, question }: Run): string[] {
  // A person allows a command by this row, so none of its lines is left out.
  const asked = (question?.command ?? question?.title)?.trim().replace(/\s*\n\s*/g, ' ⏎ ');
  return [id, status, agent, title, asked ?? reason?.split('\n')[0] ?? ''];
}
