import { WorkbenchError, codeOf, type Files } from '../../src/api';
import { isClosed, type ClaimRequest, type Task } from './contract';
import { filterTasks } from './model/filter';
import { isWaiting, type TaskGraph } from './model/graph';
import { sortTasks } from './model/sorting';
import { checkValue } from './model/vocabulary';
import { ClaimLedger } from './store/claim-ledger';
import { CONFIG_PATH, type TaskConfig } from './store/config';
import { hasUnsavedEdits, type TaskStore } from './store/store';

export interface ClaimParts {
  root: string;
  files: Files;
  store: TaskStore;
  config: TaskConfig;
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
  { root, files, store, config }: ClaimParts,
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
  const ledger = ClaimLedger.open(root);

  const take = (file: string, expectedStatus?: string): Promise<Task> =>
    store.edit(file, async task => {
      // The claim would land in the buffer, where no other process sees it.
      if (await hasUnsavedEdits(files, file))
        throw new WorkbenchError('unsaved', 'Save the task before you claim it.', { path: file });
      const holder = ledger?.holderOf(task);
      const obstacle =
        obstacleTo(task, graph) ??
        (holder && `it is claimed in the worktree ${holder}`) ??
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

  return files.withLock('task claims', () => (path ? take(path) : takeNext()), { folder: ledger?.folder });
}
