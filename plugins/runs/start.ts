import { join } from 'node:path';
import { WorkbenchError, codeOf, messageOf, requireItem, type Item } from '../../src/api';
import type { PreparedAgent } from '../agent-launcher/contract';
import { WORKING_FILES, type Lease, type RunRecord } from '../run-records/contract';
import { portFor, requireUnclaimed } from './claims';
import type { StartRequest, StepRequest } from './contract';
import { baseCommit, filesDescribing } from './git/carried-files';
import { Worktree } from './git/worktree';
import { approvedSetup, launchSupervisor, worktreesFolder } from './launch';
import { someOf, type Parts } from './parts';
import { firstPrompt, storeText } from './prompts';

const NO_BASE: Record<string, string> = {
  'no-git': 'git is not installed',
  'no-repository': 'this project is not in a git repository',
  'no-commits': 'this repository has no commits yet',
  'detached-head': 'HEAD is detached, and a run needs a branch to merge into',
};

export async function baseOf(
  { git }: Parts,
  given: string | undefined,
): Promise<{ base: string; tip: string }> {
  if (given === WORKING_FILES) return { base: given, tip: await git.service.commitOf('HEAD') };
  const base =
    given ?? (await git.ask(['symbolic-ref', '--quiet', 'HEAD'])).text.replace(/^refs\/heads\//, '');
  if (!base)
    throw new WorkbenchError('detached-head', 'HEAD is detached. Check out the branch to merge into.');
  const tip = given ? await git.tipOf(base) : await git.resolve(`refs/heads/${base}`);
  if (tip) return { base, tip };
  throw new WorkbenchError('no-commits', 'This repository has no commits yet.');
}

/** Undefined if there can be no worktree, and the person would rather work in place. */
async function baseOrInPlace(
  parts: Parts,
  request: StartRequest,
): Promise<{ base: string; tip: string } | undefined> {
  try {
    return await baseOf(parts, request.base);
  } catch (error) {
    const code = codeOf(error) ?? '';
    if (!NO_BASE[code]) throw error;
    const message = `The run cannot have a worktree, because ${NO_BASE[code]}.`;
    const { ui } = parts.ctx;
    if (!ui.canAsk || (request.agents?.length ?? 0) > 1)
      throw new WorkbenchError(code, `${message} Pass --here to run one agent in this folder.`);
    if (await ui.confirm({ message: `${message} Run the agent in this folder?`, accept: 'Run Here' }))
      return undefined;
    throw new WorkbenchError('cancelled', 'Cancelled.');
  }
}

async function requireStartable({ ctx }: Parts, task: Item): Promise<void> {
  const refuse = (why: string): never => {
    throw new WorkbenchError('not-ready', `${task.id} cannot be started: ${why}.`);
  };
  if (task.phase === 'done' || task.phase === 'dropped') refuse(`its status is ${task.status}`);
  const blockers = (await ctx.catalog.graph()).openBlockersOf(task);
  if (blockers.length > 0) refuse(`it is blocked by ${someOf(blockers.map(({ id }) => id))}`);
}

/** A claim and its evidence go by the id, and the merge could not tell which task to complete. */
async function requireOwnId({ ctx }: Parts, task: Item): Promise<void> {
  const twins = (await ctx.catalog.find(task.key)).filter(({ phase }) => phase !== 'dropped');
  if (twins.length < 2) return;
  const places = someOf(twins.map(({ path, line, endLine }) => (endLine ? `${path}:${line}` : path)));
  throw new WorkbenchError('ambiguous', `The id ${task.id} is shared by ${places}. Give each its own.`);
}

function titleOf({ title, message, prompt, instruction }: StartRequest, item: Item | undefined): string {
  const line = (title ?? item?.title ?? message ?? prompt ?? instruction ?? '').trim().split('\n')[0] ?? '';
  return line.length > 72 ? `${line.slice(0, 71)}…` : line;
}

function branchFor(id: string, item: Item | undefined): string {
  const name = item?.id.replace(/[^\p{L}\p{N}]+/gu, '-').replace(/^-|-$/g, '');
  return name ? `vector/${[...name].slice(0, 40).join('')}-${id}` : `vector/${id}`;
}

function checkRequest({ item, message, prompt, instruction, here, agents = [] }: StartRequest): void {
  if (![item, message, prompt, instruction].some(text => text?.trim()))
    throw new WorkbenchError('invalid-input', 'Say what to do: give a task, --message or --prompt.');
  if (here && agents.length > 1)
    throw new WorkbenchError('invalid-input', 'Several agents cannot share one folder. Leave out --here.');
}

async function prepareAgents(
  { launcher }: Parts,
  request: StartRequest,
  title: string,
): Promise<PreparedAgent[]> {
  const prepared: PreparedAgent[] = [];
  for (const agent of request.agents?.length ? request.agents : [undefined])
    prepared.push(typeof agent === 'object' ? agent : await launcher.prepareAgent({ agent }, title));
  return prepared;
}

/** Nothing has worked in the worktree yet, so nothing is lost. */
export async function undoStart(parts: Parts, lease: Lease): Promise<void> {
  if (lease.run.base) await new Worktree(parts, lease.run).remove();
}

/** Each run is ready for its first turn, and held by this process. */
export async function createRuns(
  parts: Parts,
  request: StartRequest & Pick<StepRequest, 'beside'> & Pick<RunRecord, 'work' | 'carried'>,
  attended?: Pick<RunRecord, 'isAttended' | 'env' | 'partOf' | 'isQueued'>,
): Promise<Lease[]> {
  const { ctx, records, git } = parts;
  checkRequest(request);
  const item = request.item === undefined ? undefined : await requireItem(ctx.catalog, request.item);
  const { work } = request;
  const isTask = item?.role === 'task' && !work;
  if (item && !isTask && !(request.message ?? request.prompt ?? request.instruction))
    throw new WorkbenchError(
      'invalid-input',
      `${item.id} is not a task. Say what to do with --message or --prompt.`,
    );
  if (item && isTask && !request.here) await requireOwnId(parts, item);
  if (item && isTask && !request.force) await requireStartable(parts, item);
  const about = {
    item: item?.id,
    subject: item?.key,
    isTask,
    title: titleOf(request, item),
    work,
    partOf: attended?.partOf,
  };
  requireUnclaimed(parts, about);
  const from = request.here ? undefined : await baseOrInPlace(parts, request);
  const agents = await prepareAgents(parts, request, about.title);
  const setup = from && (await approvedSetup(parts));
  const { root } = ctx.project;
  const place = {
    root,
    base: from?.base,
    carried: from && (request.carried ?? (await filesDescribing(parts, item))),
  };
  const [prompt, start] = await Promise.all([
    firstPrompt(parts, { ...request, here: !from }, item),
    from && baseCommit(parts, place, from.tip),
  ]);

  const { origin, job, timeoutMs } = request;
  const race = agents.length > 1 ? records.newId().replace('run', 'race') : undefined;
  const taskFile =
    isTask && start && item.path && !item.endLine
      ? { path: item.path, title: item.title, commit: start }
      : undefined;
  const statusBefore = isTask && !from && item.phase === 'open' ? item.status : undefined;
  const common = { ...about, ...place, start, taskFile, statusBefore, setup, origin, job, timeoutMs, race };
  const leases: Lease[] = [];
  function create(prepared: PreparedAgent): Lease {
    const id = records.newId();
    const worktree = from && join(worktreesFolder(parts), id);
    return records.create({
      id,
      status: 'running',
      agent: prepared.name,
      ...common,
      ...(from && { worktree, branch: branchFor(id, item), review: id }),
      folder: worktree
        ? join(worktree, git.prefix.slice(0, -1))
        : request.beside
          ? records.get(request.beside).folder
          : root,
      prepared,
      port: portFor(parts),
      ...attended,
      // A step in place has nothing to undo, and is spared a write.
      pending: attended && !from ? undefined : { step: 'start' },
    });
  }

  try {
    await records.withLock('claims', async () => {
      requireUnclaimed(parts, about);
      for (const prepared of agents) leases.push(create(prepared));
    });
    for (const { run } of leases) {
      storeText(parts, run.id, 'prompt', prompt);
      if (start) await new Worktree(parts, run).add(start);
    }
  } catch (error) {
    for (const lease of leases)
      await undoStart(parts, lease)
        .then(() => records.remove(lease.run.id))
        .catch(() => lease.release())
        .catch(() => undefined);
    if (error instanceof WorkbenchError) throw error;
    throw new WorkbenchError('io', `The run cannot start: ${messageOf(error)}`, { cause: error });
  }
  // In place, a run holds its task only while it works. After that the status must say that it is taken.
  if (item && statusBefore)
    await ctx.catalog.setStatus(item, 'active').catch(error => ctx.log.info(messageOf(error)));
  return leases;
}

export async function startRuns(parts: Parts, request: StartRequest): Promise<RunRecord[]> {
  const leases = await createRuns(parts, request);
  return Promise.all(leases.map(lease => launchSupervisor(parts, lease)));
}
