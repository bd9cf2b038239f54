// Work on many tasks is itself a run. Its branch is the integration branch, into which its tasks' runs merge.
import type { Usage } from '../agent-launcher/contract';
import type { RunRecord, RunRecords } from './contract';

/** `merging` is in the merge queue, and `held` waits for a person to merge its run. */
export type WorkTaskStatus = 'pending' | 'running' | 'merging' | 'merged' | 'failed' | 'held' | 'skipped';

export interface PlannedTask {
  /** Its item's key. */
  id: string;
  /** Its item's id. */
  item: string;
  title: string;
  dependencies: string[];
  status: WorkTaskStatus;
  attempts: number;
  /** How many attempts it had before a person asked to try again. */
  earlierAttempts?: number;
  run?: string;
  reason?: string;
}

export interface WorkLimits {
  jobs: number;
  attempts: number;
  /** These two count from each start, and a resume is a start. */
  maxRuns?: number;
  maxMinutes?: number;
}

export interface Work extends WorkLimits {
  /** In dependency order. */
  tasks: PlannedTask[];
  /** Innermost first. The final merge completes each whose `tasks` are all merged. */
  containers: { key: string; tasks: string[] }[];
  /** Whether its process is to work through the tasks, and not to give the agent a turn. */
  isDue?: boolean;
}

export interface TaskProgress extends PlannedTask {
  /** Its run waits for a person's answer. */
  isWaiting?: boolean;
  /** Those that passed on its merged result. */
  checks: string[];
  /** The project paths that its commit changed. */
  files: string[];
  commit?: string;
  seconds?: number;
  usage?: Usage;
  warnings?: string[];
}

/** A task's own run has the last word, since a person may merge it, and a kill may come before the plan is saved. */
export function progressOf(records: Pick<RunRecords, 'find'>, { work, status }: RunRecord): TaskProgress[] {
  const isAtWork = status === 'running' && work?.isDue;
  return (work?.tasks ?? []).map(task => {
    const run = task.run === undefined ? undefined : records.find(task.run);
    const { checks = [], files = [], commit, seconds, usage, warnings } = run ?? {};
    const facts = { ...task, checks, files, commit, seconds, usage, warnings };
    if (run?.status === 'merged' && run.partOf) return { ...facts, status: 'merged', reason: undefined };
    if (run?.status === 'waiting') return { ...facts, isWaiting: true };
    const isCutOff = !isAtWork && (task.status === 'running' || task.status === 'merging');
    return isCutOff ? { ...facts, status: 'pending' } : facts;
  });
}

/** Whether it is work that can go on. */
export function hasTasksLeft(records: Pick<RunRecords, 'find'>, run: RunRecord): boolean {
  return run.status !== 'merged' && progressOf(records, run).some(({ status }) => status !== 'merged');
}

/** Such as "3 of 5 tasks merged, 1 running, 1 failed". */
export function describeProgress(tasks: readonly Pick<PlannedTask, 'status'>[]): string {
  const count = (status: WorkTaskStatus): number => tasks.filter(task => task.status === status).length;
  const others = (['running', 'merging', 'held', 'failed', 'skipped'] as const)
    .filter(count)
    .map(status => `${count(status)} ${status}`);
  const total = `${tasks.length} ${tasks.length === 1 ? 'task' : 'tasks'}`;
  return [`${count('merged')} of ${total} merged`, ...others].join(', ');
}

/** Tokens and cost, where the agent told them. */
export function describeUsage(...parts: (Usage | undefined)[]): string[] {
  const total = (name: keyof Usage): number => parts.reduce((sum, usage) => sum + (usage?.[name] ?? 0), 0);
  const [tokens, cost] = [total('inputTokens') + total('outputTokens'), total('costUsd')];
  return [tokens ? `${tokens.toLocaleString('en')} tokens` : '', cost ? `$${cost.toFixed(2)}` : ''].filter(
    Boolean,
  );
}

/** Such as "unit passed · 2 attempts · 1,200 tokens". */
export function describeEffort({
  status,
  checks,
  attempts,
  usage,
}: Pick<TaskProgress, 'checks' | 'attempts' | 'usage'> & { status: string }): string {
  return [
    status === 'merged' && (checks.length > 0 ? `${checks.join(', ')} passed` : 'no checks'),
    attempts > 0 && `${attempts} ${attempts === 1 ? 'attempt' : 'attempts'}`,
    ...describeUsage(usage),
  ]
    .filter(Boolean)
    .join(' · ');
}
