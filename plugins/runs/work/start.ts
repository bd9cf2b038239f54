// Starts work on many tasks, or goes on with it.
import { WorkbenchError, requireItem, type Item } from '../../../src/api';
import { Gates } from '../../gates/contract';
import {
  hasTasksLeft,
  isActive,
  isOpen,
  progressOf,
  type RunRecord,
  type Work,
  type WorkLimits,
} from '../../run-records/contract';
import { filesDescribing } from '../git/carried-files';
import { approvedSetup, launchSupervisor } from '../launch';
import { someOf, type Parts } from '../parts';
import { holding } from '../recovery';
import { baseOf, createRuns } from '../start';
import { reopen } from '../steering';
import { planWork, type Plan } from './plan';

const DEFAULTS = { jobs: 3, attempts: 3 };
const MAX_TASKS = 1000;

export interface WorkRequest extends Partial<WorkLimits> {
  id?: string;
  agent?: string;
}

/** What is about to start. */
export interface Proposal extends Plan, WorkLimits {
  scope?: Item;
  base: string;
  /** All the project's, which the final merge runs. */
  checks: string[];
  /** Those that a task's own merge runs. */
  taskChecks: string[];
}

/** The open work that `id` names, by its own id or by its item's. Else that item. */
export async function findWork(
  { ctx, records }: Parts,
  id?: string,
): Promise<{ run?: RunRecord; scope?: Item }> {
  const named = id === undefined ? undefined : records.find(id);
  if (named?.work && isOpen(named)) return { run: named };
  if (named)
    throw new WorkbenchError(
      'wrong-status',
      `${named.id} is ${named.work ? named.status : 'a single run'}, so there is nothing to work through.`,
    );
  const scope = id === undefined ? undefined : await requireItem(ctx.catalog, id);
  return {
    scope,
    run: records.list().findLast(run => run.work && isOpen(run) && run.subject === scope?.key),
  };
}

/** A task's merge runs the checks that its gate requires, or all where no gate covers it. */
async function checksFor({ ctx }: Parts, plan: Plan): Promise<Pick<Proposal, 'checks' | 'taskChecks'>> {
  const gates = ctx.useOptional(Gates);
  const checks = ((await gates?.checks()) ?? []).map(({ name }) => name);
  if (!gates || checks.length === 0) return { checks, taskChecks: [] };
  const planned = new Set(plan.tasks.map(({ id }) => id));
  // Gates go by kind and type, and asking one hashes the code.
  const samples = new Map(
    plan.items.filter(({ key }) => planned.has(key)).map(task => [`${task.kind} ${task.type}`, task]),
  );
  const needs = await Promise.all([...samples.values()].map(task => gates.needsOf(task, 'done')));
  const taskChecks = checks.filter(check =>
    needs.some(ofTask => ofTask.length === 0 || ofTask.some(({ name }) => name === `check:${check}`)),
  );
  return { checks, taskChecks };
}

/** Unfinished work on another item may hold the tasks, as that on an epic does for a plain `vwb work`. */
function adviceToGoOn({ records }: Parts, { leftOut }: Plan): string {
  const ids = new Set(leftOut.map(({ id }) => id));
  const unfinished = records
    .list()
    .findLast(
      run => isOpen(run) && hasTasksLeft(records, run) && run.work?.tasks.some(({ item }) => ids.has(item)),
    );
  return unfinished ? ` Resume with "vwb work ${unfinished.id}".` : '';
}

export async function propose(
  parts: Parts,
  scope: Item | undefined,
  request: WorkRequest,
): Promise<Proposal> {
  const { jobs = DEFAULTS.jobs, attempts = DEFAULTS.attempts, maxRuns, maxMinutes } = request;
  const { base } = await baseOf(parts, undefined);
  const plan = await planWork(parts, scope);
  if (plan.tasks.length === 0) {
    const why = someOf(plan.leftOut.map(({ id, reason }) => `${id} (${reason})`));
    throw new WorkbenchError(
      'nothing-ready',
      `No task${scope ? ` of ${scope.id}` : ''} is ready.${why && ` Left out: ${why}.`}${adviceToGoOn(parts, plan)}`,
    );
  }
  if (plan.tasks.length > MAX_TASKS)
    throw new WorkbenchError(
      'too-large',
      `That is ${plan.tasks.length} tasks, and the limit is ${MAX_TASKS}. Name an epic or a feature.`,
    );
  return { ...plan, ...(await checksFor(parts, plan)), scope, base, jobs, attempts, maxRuns, maxMinutes };
}

/** Nobody can be asked later, and no task should be paid for that could never be merged. */
async function requireUnattended(parts: Parts): Promise<void> {
  const { ctx, git } = parts;
  await git.text(['var', 'GIT_COMMITTER_IDENT']);
  await approvedSetup(parts);
  for (const { name, command } of (await ctx.useOptional(Gates)?.checks()) ?? [])
    await ctx.approvals.allowRun(`the check "${name}"`, command);
}

export async function startWork(parts: Parts, proposal: Proposal, agent?: string): Promise<RunRecord> {
  const { scope, base, tasks, containers, items, jobs, attempts, maxRuns, maxMinutes } = proposal;
  const title = scope?.title ?? 'The ready tasks';
  const prepared = await parts.launcher.prepareAgent({ agent }, title);
  await requireUnattended(parts);
  const carried = new Set<string>();
  for (const item of items) for (const path of await filesDescribing(parts, item)) carried.add(path);
  const instruction = [
    `This git worktree holds the merged work on these tasks, a commit for each:`,
    tasks.map(task => `- ${task.item}: ${task.title}`).join('\n'),
    'Make only the changes that are asked for below. Leave them in the worktree, and do not merge or push.',
  ].join('\n\n');
  const work = { tasks, containers, jobs, attempts, maxRuns, maxMinutes, isDue: true };
  const request = {
    item: scope?.key,
    title,
    base,
    instruction,
    agents: [prepared],
    work,
    carried: [...carried],
  };
  const [lease] = await createRuns(parts, request);
  if (!lease) throw new Error('The work has no run.');
  return launchSupervisor(parts, lease);
}

/** After a pause or a kill, it does what is left. After its end, it tries the failed tasks again. */
export async function resumeWork(parts: Parts, id: string, request: WorkRequest = {}): Promise<void> {
  const { records, launcher } = parts;
  const run = records.get(id);
  if (isActive(run) || !hasTasksLeft(records, run)) return;
  const prepared = await launcher.prepareAgent({ agent: request.agent ?? run.agent }, run.title);
  await requireUnattended(parts);
  await holding(parts, id, async lease => {
    const work = lease.run.work as Work;
    const hasEnded = !progressOf(records, lease.run).some(({ status }) => status === 'pending');
    const { jobs = work.jobs, attempts = work.attempts, maxRuns, maxMinutes } = request;
    const tasks = work.tasks.map(task =>
      hasEnded && task.status === 'failed'
        ? { ...task, status: 'pending' as const, earlierAttempts: task.attempts }
        : task,
    );
    await lease.update({
      agent: prepared.name,
      work: { ...work, tasks, jobs, attempts, maxRuns, maxMinutes, isDue: true },
    });
    await reopen(parts, lease, '', { prepared });
    await launchSupervisor(parts, lease);
  });
}
