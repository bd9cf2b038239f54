import { WorkbenchError, type ActionCall, type TextStyle } from '../../../src/api';
import { CHECKS_PATH } from '../../gates/contract';
import {
  describeEffort,
  describeProgress,
  isActive,
  progressOf,
  type LogCursor,
  type RunRecord,
  type RunStatus,
  type TaskProgress,
} from '../../run-records/contract';
import { someOf, type Parts } from '../parts';
import { stop } from '../steering';
import { findWork, propose, resumeWork, startWork, type Proposal, type WorkRequest } from './start';

/** A dialog has room for no more. */
const MAX_SHOWN = 12;
const STOPPED_FIRST = 'The work stopped first.';

interface TaskResult extends Pick<
  TaskProgress,
  'title' | 'status' | 'attempts' | 'checks' | 'commit' | 'usage' | 'reason' | 'warnings'
> {
  id: string;
  run: string | null;
  /** The ids of the tasks that it waits for. */
  after: string[];
  /** With `failed`: it changes what checks it, so a person must merge it. */
  held?: true;
}

export interface WorkResult {
  /** Absent for a plan. */
  run?: string;
  status?: RunStatus;
  branch?: string;
  reason?: string;
  tasks: TaskResult[];
  leftOut?: Proposal['leftOut'];
}

function resultsOf(tasks: readonly TaskProgress[]): TaskResult[] {
  const ids = new Map(tasks.map(({ id, item }) => [id, item]));
  return tasks.map(
    ({
      item,
      title,
      status,
      run = null,
      attempts,
      dependencies,
      checks,
      commit,
      usage,
      reason,
      warnings,
    }) => {
      const after = dependencies.map(key => ids.get(key) ?? key);
      return { id: item, title, status, run, attempts, after, checks, commit, usage, reason, warnings };
    },
  );
}

export function resultOf({ records }: Parts, record: RunRecord): WorkResult {
  const { id: run, status, branch, reason } = record;
  return { run, status, branch, reason, tasks: resultsOf(progressOf(records, record)) };
}

/** At the end, a task is merged, failed or skipped. */
function ended(task: TaskResult): TaskResult {
  if (task.status === 'held') return { ...task, status: 'failed', held: true };
  return task.status === 'pending' ? { ...task, status: 'skipped', reason: STOPPED_FIRST } : task;
}

const plannedTasks = ({ tasks }: Proposal): TaskResult[] =>
  resultsOf(tasks.map(task => ({ ...task, checks: [], files: [] })));

function describeChecks({ checks, taskChecks, attempts }: Proposal): string {
  if (checks.length === 0)
    return `No checks are configured in ${CHECKS_PATH}, so nothing will test this work before you review it.`;
  const later = checks.filter(name => !taskChecks.includes(name));
  return [
    taskChecks.length > 0
      ? `Checks: ${taskChecks.join(', ')}. A task has ${attempts} ${attempts === 1 ? 'attempt' : 'attempts'}.`
      : `The tasks' gate in ${CHECKS_PATH} requires no check, so nothing will test this work before you review it.`,
    ...(later.length > 0 ? [`Only the final merge runs ${later.join(', ')}.`] : []),
  ].join(' ');
}

function describePlan(proposal: Proposal, maxLines = Infinity): { message: string; detail: string } {
  const { tasks, leftOut, lists, jobs, base } = proposal;
  const cut = (lines: string[], most: number): string =>
    [...lines.slice(0, most), ...(lines.length > most ? [`and ${lines.length - most} more`] : [])].join('\n');
  const planned = plannedTasks(proposal).map(
    ({ id, title, after }) => `${id}: ${title}${after.length > 0 ? ` (after ${someOf(after)})` : ''}`,
  );
  const left = leftOut.map(({ id, reason }) => `${id} is left out: ${reason}.`);
  const paragraphs = [
    cut(planned, maxLines),
    cut(left, Math.floor(maxLines / 3)),
    jobs > 1 &&
      lists.length > 0 &&
      `The tasks in ${someOf(lists)} wait only for what is shown here. If each builds on the one before, use "vwb work --jobs 1".`,
    describeChecks(proposal),
    `The tasks are merged into a new branch. Your branch "${base}" changes only when you merge that.`,
  ];
  const pace = jobs === 1 ? 'one at a time' : `up to ${jobs} at once`;
  return {
    message: `Work on ${tasks.length === 1 ? '1 task' : `${tasks.length} tasks, ${pace}`}`,
    detail: paragraphs.filter(Boolean).join('\n\n'),
  };
}

export function taskRows(tasks: readonly TaskResult[]): string[][] {
  return tasks.map(task => [
    task.id,
    task.held ? 'held' : task.status,
    task.run ?? '',
    task.title,
    [describeEffort(task), task.reason?.split('\n')[0], ...(task.warnings ?? [])].filter(Boolean).join(' · '),
  ]);
}

function formatResult({ run, status, branch, reason, tasks }: WorkResult, style: TextStyle): string {
  if (run === undefined) return '';
  const count = tasks.filter(task => task.status === 'merged').length;
  const lines = [
    `${branch}: ${describeProgress(tasks.map(task => (task.held ? { status: 'held' } : task)))}.`,
    tasks.some(task => task.reason === STOPPED_FIRST) && `It is ${status}. ${reason ?? ''}`.trim(),
    count < tasks.length && `Resume with "vwb work ${run}".`,
    count > 0 && `Review it with "vwb run diff ${run}", and merge it with "vwb run merge ${run}".`,
  ];
  return `${style.table(taskRows(tasks))}\n\n${lines.filter(Boolean).join('\n')}`;
}

/** Prints its notes until it ends. Ctrl+C pauses the work, and a terminal that closes leaves it running. */
async function follow(
  parts: Parts,
  id: string,
  from: LogCursor | undefined,
  { signal }: ActionCall,
): Promise<void> {
  const { ctx, records } = parts;
  let [cursor, hasHungUp] = [from, false];
  const onHangUp = (): void => void (hasHungUp = true);
  process.once('SIGHUP', onHangUp);
  const isOver = (run: RunRecord): boolean => {
    const news = records.events(id, cursor);
    cursor = news.cursor;
    for (const event of news.events) if (event.type === 'note') ctx.ui.notify('info', event.text);
    return !isActive(run) || signal.aborted;
  };
  await records.wait([id], { isOver }).finally(() => process.off('SIGHUP', onHangUp));
  if (hasHungUp) throw new WorkbenchError('cancelled', `${id} continues in the background.`);
  if (signal.aborted) await stop(parts, id);
}

export function handleWork(parts: Parts): void {
  const { ctx, records } = parts;
  const isEditor = ctx.project.host === 'editor';

  async function announce(proposal: Proposal): Promise<void> {
    const { message, detail } = describePlan(proposal, isEditor ? MAX_SHOWN : undefined);
    if (!isEditor) ctx.ui.notify('info', `${message}:\n\n${detail}\n`);
    else if (!(await ctx.ui.confirm({ message: `${message}?`, detail, accept: 'Start' })))
      throw new WorkbenchError('cancelled', 'Cancelled.');
  }

  ctx.actions.handle<WorkRequest & { dryRun?: boolean }, WorkResult>('work', {
    async run({ dryRun, ...request }, call) {
      await records.recover();
      const { scope, run: open } = await findWork(parts, request.id);
      const cursor = open && records.events(open.id).cursor;
      let id = open?.id;
      if (open && dryRun) return resultOf(parts, open);
      if (id) {
        if (!isEditor)
          ctx.ui.notify(
            'info',
            `${id} has this work already: ${describeProgress(progressOf(records, records.get(id)))}.`,
          );
        await resumeWork(parts, id, request);
      } else {
        const proposal = await propose(parts, scope, request);
        await announce(proposal);
        if (dryRun) return { tasks: plannedTasks(proposal), leftOut: proposal.leftOut };
        ({ id } = await startWork(parts, proposal, request.agent));
      }
      if (isEditor) return resultOf(parts, records.get(id));
      await follow(parts, id, cursor, call);
      const result = resultOf(parts, records.get(id));
      return { ...result, tasks: result.tasks.map(ended) };
    },
    format: formatResult,
    exitCode: ({ run, tasks }) =>
      run === undefined || tasks.every(({ status }) => status === 'merged') ? 0 : 1,
  });
}
