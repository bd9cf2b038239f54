import type { ActionCall, Problem, TextStyle } from '../../src/api';
import {
  describeAbout,
  type Deliverable,
  type RunOptions,
  type RunState,
  type RunSummary,
  type StartedRun,
  type TaskState,
  type WorkflowFacts,
  type WorkflowService,
} from './contract';
import { brokenRuns, unlistedWorkflows, warnOf } from './overlooked';
import type { Context } from './settings';

type Located = Problem & { column: number; taskId?: string };
type Listed = WorkflowFacts & { id: string; title: string; path: string };
type Timed = { startedAt?: number; endedAt?: number };
type Dated<Value> = Omit<Value, keyof Timed> & { startedAt?: string; endedAt?: string };
type RunResult = Dated<Omit<RunState, 'tasks'>> & { tasks: Dated<TaskState>[] };

/** Tasks or problems in one answer to an agent. */
const MCP_PAGE = 100;

/** A run stores milliseconds, but every time in a result is ISO 8601. */
function dated<Value extends Timed>(value: Value): Dated<Value> {
  const textOf = (time: number | undefined): string | undefined =>
    new Date(time ?? NaN).toJSON() ?? undefined;
  return { ...value, startedAt: textOf(value.startedAt), endedAt: textOf(value.endedAt) };
}

const resultOf = (state: RunState): RunResult => ({ ...dated(state), tasks: state.tasks.map(dated) });

function painted(status: string, style: TextStyle): string {
  if (status === 'completed') return style.green(status);
  return status === 'failed' ? style.red(status) : style.yellow(status);
}

function formatRun({ id, status, completed, total, tasks, error }: RunResult, style: TextStyle): string {
  const rows = tasks.map(task => [
    task.id,
    painted(task.status, style),
    task.attempts > 1 ? `${task.attempts} attempts` : '',
    task.error ?? '',
  ]);
  const waiting = tasks.some(task => task.status === 'waiting');
  return [
    style.table(rows),
    ...tasks
      .filter(task => task.about)
      .map(task => `\n"${task.id}" waits for your approval of this.\n${describeAbout(task)}\n`),
    error,
    `${id} ${painted(status, style)}: ${completed} of ${total} tasks completed.`,
    waiting && `Decide with: vwb workflow approve ${id} TASK [--reject --note WHY]`,
    status !== 'completed' && status !== 'running' && `Resume with: vwb workflow resume ${id}`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function handleActions(ctx: Context, workflows: WorkflowService): void {
  const { actions, catalog } = ctx;

  /** A workflow may be named by its id as well as its path. */
  async function pathOf(file: string): Promise<string> {
    if (await ctx.files.kind(file)) return file;
    const items = await catalog.find(`workflow:${file}`);
    return items.length === 1 && items[0] ? items[0].path : file;
  }

  async function follow(start: () => Promise<StartedRun>, call: ActionCall): Promise<RunResult> {
    // The command line's process has just this run, and its id must be known before any crash.
    const following = workflows.events$.subscribe(event => {
      if (ctx.project.host !== 'cli' || event.type !== 'log' || event.source !== 'runner') return;
      if (event.isSummary) return; // The result says the same.
      ctx.ui.notify('info', event.taskId === undefined ? event.text : `[${event.taskId}] ${event.text}`);
    });
    try {
      const { id, ended } = await start();
      following.add(
        workflows.events$.subscribe(event => {
          if (ctx.project.host === 'cli' || event.type !== 'state' || event.run.id !== id) return;
          const { completed, total } = event.run;
          call.progress(`${completed} of ${total} tasks`, completed / total);
        }),
      );
      return resultOf(await ended);
    } finally {
      following.unsubscribe();
    }
  }
  const runResult = {
    format: formatRun,
    exitCode: ({ status }: RunResult) => (status === 'completed' ? 0 : 1),
  };

  actions.handle<object, Listed[]>('workflow.list', {
    async run() {
      const listed = await catalog.list<WorkflowFacts>('workflow');
      const paths = new Set(listed.map(({ path }) => path));
      warnOf(
        ctx,
        (await catalog.problems('workflow')).filter(({ path }) => !paths.has(path)),
      );
      warnOf(ctx, await unlistedWorkflows(ctx));
      return listed
        .toSorted((a, b) => (a.path < b.path ? -1 : 1))
        .map(({ id, title, path, data }) => ({ id, title, path, ...data }));
    },
    format: (listed, style) =>
      style.table(
        listed.map(({ id, title, path, tasks, valid }) => [
          id,
          title,
          valid ? `${tasks} ${tasks === 1 ? 'task' : 'tasks'}` : style.red('invalid'),
          style.dim(path),
        ]),
      ) || 'There are no workflows. Draft one with: vwb workflow draft GOAL',
  });

  actions.handle<{ file: string }, { problems: Located[]; more?: number }>('workflow.validate', {
    async run({ file }, { surface }) {
      const path = await pathOf(file);
      const problems = await workflows.check(await ctx.files.read(path, { unsaved: true }));
      const shown = surface === 'mcp' ? problems.slice(0, MCP_PAGE) : problems;
      return {
        more: problems.length - shown.length || undefined,
        problems: shown.map(({ line, column, rule, severity, message, taskId }) => ({
          path,
          line,
          column,
          rule,
          severity,
          message,
          taskId,
        })),
      };
    },
    format: ({ problems }, style) =>
      problems
        .map(
          ({ path, line, column, severity, message }) =>
            `${path}:${line}:${column}: ${severity === 'error' ? style.red(severity) : style.yellow(severity)}: ${message}`,
        )
        .join('\n') || 'No problems.',
    exitCode: ({ problems }) => (problems.some(({ severity }) => severity === 'error') ? 1 : 0),
  });

  actions.handle<RunOptions & { file: string }, RunResult>('workflow.run', {
    run: ({ file, ...options }, call) =>
      follow(async () => workflows.start(await pathOf(file), { ...options, signal: call.signal }), call),
    ...runResult,
  });

  actions.handle<RunOptions & { run: string }, RunResult>('workflow.resume', {
    run: ({ run, ...options }, call) =>
      follow(() => workflows.resume(run, { ...options, signal: call.signal }), call),
    ...runResult,
  });

  actions.handle<{ run: string; offset?: number }, RunResult & { nextOffset?: number }>('workflow.status', {
    async run({ run, offset = 0 }, { surface }) {
      const state = resultOf(await workflows.state(run));
      const end = surface === 'mcp' ? offset + MCP_PAGE : Infinity;
      return {
        ...state,
        tasks: state.tasks.slice(offset, end),
        nextOffset: end < state.tasks.length ? end : undefined,
      };
    },
    format: formatRun,
  });

  actions.handle<{ file?: string; limit?: number }, Dated<RunSummary>[]>('workflow.runs', {
    async run({ file, limit }) {
      warnOf(ctx, await brokenRuns(ctx));
      return (await workflows.history({ workflow: file && (await pathOf(file)), limit })).map(dated);
    },
    format: (runs, style) =>
      style.table(
        runs.map(({ id, status, completed, total, title }) => [
          id,
          painted(status, style),
          `${completed}/${total}`,
          title,
        ]),
      ) || 'Nothing has run yet.',
  });

  actions.handle<{ run: string }, { id: string; wasOver: boolean }>('workflow.cancel', {
    async run({ run }) {
      const { status } = await workflows.state(run);
      const wasOver = ['completed', 'failed', 'cancelled'].includes(status);
      if (!wasOver) await workflows.cancel(run);
      return { id: run, wasOver };
    },
    format: ({ id, wasOver }) => (wasOver ? `${id} had already ended.` : `Asked ${id} to stop.`),
  });

  actions.handle<{ run: string; task: string; reject?: boolean; note?: string }, { approved: boolean }>(
    'workflow.approve',
    {
      run: ({ run, task, reject, note }) =>
        workflows.decide(run, task, { approved: !reject, note }).then(() => ({ approved: !reject })),
      format: ({ approved }, _style, { run }) =>
        `${approved ? 'Approved' : 'Rejected'}. If the run has stopped, resume with: vwb workflow resume ${run}`,
    },
  );

  actions.handle<{ run: string }, string>('workflow.log', { run: ({ run }) => workflows.log(run) });

  actions.handle<{ run: string; name?: string }, Deliverable[] | string>('workflow.deliverables', {
    run: ({ run, name }) => (name ? workflows.readDeliverable(run, name) : workflows.deliverables(run)),
    format: (result, style) =>
      typeof result === 'string'
        ? result
        : style.table(result.map(({ name, size }) => [name, `${size} bytes`])) || 'There are none yet.',
  });

  actions.handle<{ goal: string; agent?: string }, { path: string; tasks: number }>('workflow.draft', {
    async run({ goal, agent }, { signal }) {
      const draft = await workflows.draft(goal, { agent, signal });
      return { path: await workflows.create(draft), tasks: draft.tasks.length };
    },
    format: ({ path, tasks }) => `Wrote ${tasks} tasks to ${path}. Read them before you run it.`,
  });
}
