import { WorkbenchError, codeOf, type PluginContext } from '../../src/api';
import { RunRecords, type HolderFinder } from '../run-records/contract';
import { isClosed, type ClaimRequest, type Task } from './contract';
import { filterTasks } from './model/filter';
import { isWaiting, type TaskGraph } from './model/graph';
import { sortTasks } from './model/sorting';
import { checkValue } from './model/vocabulary';
import { ClaimLedger } from './store/claim-ledger';
import { CONFIG_PATH, type TaskConfig } from './store/config';
import { hasUnsavedEdits, type TaskStore } from './store/store';

export interface ClaimParts {
  ctx: PluginContext<unknown>;
  store: TaskStore;
  config: TaskConfig;
}

/** The claims of other worktrees at this moment. */
export function worktreeClaims({ project }: PluginContext<unknown>): HolderFinder {
  const ledger = ClaimLedger.open(project);
  const ids = new Map(ledger?.ids().map(id => [`task:${id}`, id]));
  return key => {
    const id = ids.get(key);
    const worktree = id && ledger?.holderOf(id);
    return worktree && `claimed in the worktree ${worktree}`;
  };
}

/** Runs and other worktrees alike. */
export function holderFinder(ctx: PluginContext<unknown>): HolderFinder {
  return ctx.useOptional(RunRecords)?.holderFinder() ?? worktreeClaims(ctx);
}

/** Why a task cannot be started now, if it cannot. */
function obstacleTo(task: Task, graph: TaskGraph): string | undefined {
  if (!isWaiting(task)) return `its status is ${task.status}`;
  const blockers = graph.openBlockersOf(task);
  if (blockers.length > 0) return `it is blocked by ${[...new Set(blockers)].join(', ')}`;
  const closed = graph.closedAncestorOf(task);
  return closed && `its ancestor ${closed.id} is ${closed.status}`;
}

/** A custom status such as "review" counts as ready, but is no work to hand out. Nor is an epic before its children. */
function queueOf(graph: TaskGraph, config: TaskConfig, { types, tags }: ClaimRequest): Task[] {
  const clashing = new Set(graph.clashes().flat());
  const filter = { ready: true, status: ['todo', config.defaultStatus], type: types, tag: tags };
  const ready = sortTasks(filterTasks(graph, filter), config).filter(task => !clashing.has(task));
  const isLeaf = (task: Task): boolean => graph.childrenOf(task).every(isClosed);
  return [...ready.filter(isLeaf), ...ready.filter(task => !isLeaf(task))];
}

/** Claims the task at `path`, or else the next ready one. */
export async function claimTask(
  { ctx, store, config }: ClaimParts,
  request: ClaimRequest,
  path: string | undefined,
): Promise<Task> {
  if (!config.status.includes('in-progress'))
    throw new WorkbenchError('config', 'A claim sets the status "in-progress". Add it to "statuses".', {
      path: CONFIG_PATH,
    });
  for (const type of request.types ?? []) checkValue('type', type, config.type);
  // Indexed before the lock, so that claimers do not wait for each other's reading. Each try reads its task afresh.
  const graph = await store.graph();
  const { files } = ctx;
  const ledger = ClaimLedger.open(ctx.project);
  ledger?.prepare();
  let holderOf: HolderFinder;

  const take = (file: string, expectedStatus?: string): Promise<Task> =>
    store.edit(file, async task => {
      // The claim would land in the buffer, where no other process sees it.
      if (await hasUnsavedEdits(files, file))
        throw new WorkbenchError('unsaved', 'Save the task before you claim it.', { path: file });
      const holder = holderOf(`task:${task.id}`);
      const obstacle =
        obstacleTo(task, graph) ??
        (holder && `it is ${holder}`) ??
        (task.status === (expectedStatus ?? task.status) ? undefined : `its status is ${task.status}`);
      if (obstacle && !(request.force && path))
        throw new WorkbenchError('not-ready', `${task.id} cannot be claimed: ${obstacle}.`);
      ledger?.record(task, config.folder);
      return { status: 'in-progress' };
    });

  const takeNext = async (): Promise<Task> => {
    for (const task of queueOf(graph, config, request)) {
      try {
        return await take(task.path, task.status);
      } catch (error) {
        if (codeOf(error) !== 'not-ready' && codeOf(error) !== 'not-found') throw error;
      }
    }
    throw new WorkbenchError('nothing-ready', 'No task is ready to be claimed.');
  };

  const claim = (): Promise<Task> => {
    holderOf = holderFinder(ctx);
    return path ? take(path) : takeNext();
  };
  // A run claims its task under the inner lock.
  const records = ledger && ctx.useOptional(RunRecords);
  return files.withLock('task claims', () => records?.withLock('claims', claim) ?? claim(), {
    folder: ledger?.folder,
  });
}
