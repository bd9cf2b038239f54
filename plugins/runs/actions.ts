import {
  WorkbenchError,
  type ActionCall,
  type ActionHandler,
  type Item,
  type TextStyle,
} from '../../src/api';
import type { Decision } from '../agent-launcher/contract';
import { describeProgress, isOpen, needsPerson, publicRun, rowOf, type Run } from '../run-records/contract';
import { clean } from './clean';
import { formatBytes, type DiskUse, type RunDiff, type RunService } from './contract';
import { rivalsOf } from './discard';
import type { Parts } from './parts';
import { pushRun, type Pushed } from './push';
import { supervise } from './supervisor';
import { handleWork, resultOf, taskRows, type WorkResult } from './work/action';
import { isContainer } from './work/plan';

const MAX_LISTED_TASKS = 10;

interface StartInput {
  item?: string;
  message?: string;
  prompt?: string;
  input?: Record<string, unknown>;
  agent?: string[];
  here?: boolean;
}

type Named = Pick<Item, 'id' | 'kind' | 'title'>;

const named = ({ id, kind, title }: Item): Named => ({ id, kind, title });

interface Status {
  running: Run[];
  needsYou: Run[];
  /** Other records that wait for a person, such as a workflow's run before an approval. */
  waiting: Named[];
  ready: Named[];
  work: (WorkResult & Pick<Run, 'title'>)[];
}

function formatRun({ id, status, reason, base, commit }: Run): string {
  const merged = status === 'merged' ? ` into ${base} as ${commit?.slice(0, 7)}` : '';
  const undo = status === 'discarded' ? ` "vwb run restore ${id}" undoes that, for 30 days.` : '';
  return `${id} is ${status}${merged}.${undo}${reason ? `\n${reason}` : ''}`;
}

function formatStatus({ running, needsYou, waiting, ready, work }: Status, style: TextStyle): string {
  const tasks = ready.slice(0, MAX_LISTED_TASKS).map(({ id, title }) => [id, title]);
  if (ready.length > tasks.length) tasks.push([`and ${ready.length - tasks.length} more`]);
  const groups = {
    'Needs you': [...needsYou.map(rowOf), ...waiting.map(({ id, title }) => [id, 'waiting', '', title, ''])],
    Running: running.map(rowOf),
    'Ready to start': tasks,
  };
  const progress = work.map(({ run, title, tasks: all }): [string, string[][]] => {
    const unmerged = all.filter(({ status }) => status !== 'merged');
    const rows = taskRows(unmerged.length > 0 ? unmerged : all);
    const rest = rows.length > MAX_LISTED_TASKS ? [[`and ${rows.length - MAX_LISTED_TASKS} more`]] : [];
    return [`${title} (${run}): ${describeProgress(all)}`, [...rows.slice(0, MAX_LISTED_TASKS), ...rest]];
  });
  const shown = [...progress, ...Object.entries(groups)].filter(([, rows]) => rows.length > 0);
  return (
    shown.map(([name, rows]) => `${style.bold(name)}\n${style.table(rows)}`).join('\n\n') ||
    'Nothing is running, and no task is ready.'
  );
}

function formatClean({ bytes, freed, kept }: Awaited<ReturnType<typeof clean>>, style: TextStyle): string {
  const rows = (verb: string, uses: DiskUse[]): string[][] =>
    uses.map(use => [verb, formatBytes(use.bytes), use.path, use.reason]);
  const total = freed.length > 0 ? `Freed ${formatBytes(bytes)}.` : 'There is nothing to free.';
  return `${style.table([...rows('freed', freed), ...rows('kept', kept)])}\n${total}`.trim();
}

export function handleActions(parts: Parts, runs: RunService): void {
  const { ctx, records } = parts;
  const { actions, ui } = ctx;

  /** An agent of a run has our command line too. This keeps it from deciding by accident, and is no sandbox. */
  function requirePerson({ surface }: ActionCall, what: string): void {
    if (surface === 'mcp' || records.find(process.env.VECTOR_RUN ?? '') || process.env.VECTOR_ROLE)
      throw new WorkbenchError('people-only', `Only a person can ${what}.`);
  }

  async function offerToDiscardRivals(id: string): Promise<void> {
    const ids = rivalsOf(parts, records.get(id)).map(rival => rival.id);
    if (ids.length === 0) return;
    const message = `Discard the other ${ids.length === 1 ? 'run' : `${ids.length} runs`} of this race?`;
    if (!ui.canAsk)
      ui.notify('info', `${message}\n${ids.map(rival => `vwb run discard ${rival}`).join('\n')}`);
    else if (
      await ui.confirm({ message, detail: 'A discarded run can be restored for 30 days.', accept: 'Discard' })
    )
      for (const rival of ids) await runs.discard(rival);
  }

  const onRun = <Input>(action: string, run: ActionHandler<{ id: string } & Input, Run>['run']): unknown =>
    actions.handle(action, { run, format: formatRun });

  actions.handle<StartInput, Run[]>('run.start', {
    run({ agent, input = {}, ...request }) {
      const variables = Object.fromEntries(
        Object.entries(input).map(([name, value]) => [name, String(value)]),
      );
      return runs.start({ ...request, agents: agent, variables });
    },
    format: (started, style) =>
      style.table(
        started.map(({ id, status, agent, worktree, reason }) => [
          id,
          status,
          agent,
          reason ?? worktree ?? 'in place',
        ]),
      ),
  });
  actions.handle<{ id: string }, RunDiff>('run.diff', {
    run: ({ id }) => runs.diff(id),
    format: ({ files, patch }) =>
      patch || files.map(({ path, status }) => `${status} ${path}`).join('\n') || 'No changes.',
  });
  onRun<{ text?: string }>('run.send', ({ id, text }) => runs.send(id, text));
  onRun<{ decision: Decision }>('run.answer', ({ id, decision }, call) => {
    requirePerson(call, 'answer for a run');
    return runs.answer(id, decision);
  });
  onRun('run.stop', ({ id }) => runs.stop(id));
  onRun('run.merge', async ({ id }, call) => {
    requirePerson(call, 'merge a run');
    const run = await runs.merge(id, call);
    await offerToDiscardRivals(run.id);
    return run;
  });
  onRun('run.discard', ({ id }, call) => {
    requirePerson(call, 'discard a run');
    return runs.discard(id);
  });
  actions.handle<{ id: string }, Pushed>('run.push', {
    async run({ id }, call) {
      requirePerson(call, 'push a run');
      await records.recover();
      return pushRun(parts, id, call);
    },
    format: ({ branch, remote, url }) => `Pushed ${branch} to ${remote}.${url ? `\n${url}` : ''}`,
  });
  onRun('run.restore', ({ id }) => runs.restore(id));
  actions.handle('run.clean', { run: () => records.recover().then(() => clean(parts)), format: formatClean });

  actions.handle<object, Status>('status', {
    async run() {
      await records.recover();
      const [graph, all, holderOf] = [await ctx.catalog.graph(), records.list(), records.holderFinder()];
      const items = await ctx.catalog.list();
      const ready = items.filter(
        item => graph.isReady(item) && !isContainer(graph, item) && !holderOf(item.key),
      );
      return {
        running: all.filter(({ status }) => status === 'running').map(publicRun),
        needsYou: all.filter(needsPerson).map(publicRun),
        waiting: items
          .filter(({ id, role, status }) => role === 'record' && status === 'waiting' && !records.find(id))
          .map(named),
        ready: ready.map(named),
        work: all
          .filter(run => run.work && isOpen(run))
          .map(run => ({ title: run.title, ...resultOf(parts, run) })),
      };
    },
    format: formatStatus,
  });

  handleWork(parts);

  actions.handle<{ id: string; token: string }, void>('run.supervise', {
    run: ({ id, token }, { signal }) => supervise(parts, id, token, signal),
  });
}
