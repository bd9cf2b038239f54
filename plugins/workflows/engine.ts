import { Subscription, fromEvent, interval, type Subject } from 'rxjs';
import { WorkbenchError, anchorOf, codeOf, messageOf } from '../../src/api';
import { Mimir, type MimirServer } from '../mimir/contract';
import {
  WORKFLOW_FOLDERS,
  readWorkflow,
  workflowIdOf,
  type Deliverable,
  type RunOptions,
  type RunState,
  type RunSummary,
  type StartedRun,
  type Workflow,
  type WorkflowEvent,
  type WorkflowProblem,
  type WorkflowService,
} from './contract';
import { draftLocally, type Draft } from './draft';
import { LocalRunner } from './local/runner';
import { allowScripts, assembleCrew, readRunnable, requireRuns } from './preflight';
import { readInProject } from './project-checks';
import { withDecisionsMoved, writeDecision, type Decision } from './runs/decisions';
import { safeName, summaryOf, type RunFolder, type RunRecord, type TaskRecord } from './runs/folder';
import { LiveRun } from './runs/live-run';
import { isHeld } from './runs/owner';
import { RUNS_FOLDER, RunStore } from './runs/store';
import { ServerRuns, isExecutionId } from './server/queries';
import { ServerRunner } from './server/runner';
import { tasksForServer } from './server/tasks';
import type { Context } from './settings';

const CANCEL_POLL_MS = 200;

/** What a runner settled before the run, and how it then drives it. */
interface Plan {
  record: Partial<RunRecord>;
  drive(run: LiveRun): Promise<void>;
}

export class Engine implements Omit<WorkflowService, 'events$'> {
  private readonly store: RunStore;
  private readonly live = new Map<string, { run: LiveRun; ended: Promise<RunState> }>();

  constructor(
    private readonly ctx: Context,
    private readonly events$: Subject<WorkflowEvent>,
  ) {
    this.store = new RunStore(ctx.files);
    ctx.signal.addEventListener('abort', () => this.live.forEach(({ run }) => run.stop('interrupted')));
    ctx.own(() => Promise.all([...this.live.values()].map(({ ended }) => ended)));
  }

  async check(text: string): Promise<WorkflowProblem[]> {
    return (await readInProject(this.ctx, text)).problems;
  }

  async create(workflow: Draft): Promise<string> {
    const name = /[\p{L}\p{N}]/u.test(workflow.name) ? safeName(anchorOf(workflow.name)) : 'workflow';
    for (let number = 1; ; number++) {
      const path = `${WORKFLOW_FOLDERS[0]}/${name}${number > 1 ? `-${number}` : ''}.json`;
      try {
        await this.ctx.files.create(path, `${JSON.stringify(workflow, undefined, 2)}\n`);
        return path;
      } catch (error) {
        if (codeOf(error) !== 'already-exists') throw error;
      }
    }
  }

  async draft(goal: string, options: RunOptions = {}): Promise<Draft> {
    if (!goal.trim()) throw new WorkbenchError('invalid-input', 'Say what the workflow should achieve.');
    if (this.ctx.settings.runner === 'mimir') return this.remote.draft(goal, options.signal);
    return draftLocally(this.ctx, goal, options);
  }

  async start(path: string, options: RunOptions = {}): Promise<StartedRun> {
    const { ctx } = this;
    const text = await ctx.files.read(path, { unsaved: true });
    const workflow = await readRunnable(ctx, text, path);
    const base = {
      workflow: ctx.files.relative(await ctx.files.absolute(path)) ?? path,
      title: workflow.name ?? workflowIdOf(path),
      runner: ctx.settings.runner,
    };
    const plan = await this.plan(workflow, base, options);
    const folder = await this.store.create();
    folder.write('workflow.json', text);
    const counts = { total: workflow.tasks.length, completed: 0, failed: 0 };
    const record: RunRecord = { id: folder.id, ...base, status: 'running', startedAt: Date.now(), ...counts };
    return this.launch(folder, workflow, record, [], plan, options);
  }

  async resume(runId: string, options: RunOptions = {}): Promise<StartedRun> {
    const folder = await this.store.open(runId);
    const refuseIfHeld = (): void => {
      if (isHeld(folder.ownerFile))
        throw new WorkbenchError('busy', `${runId} is still running. Cancel it first.`);
    };
    refuseIfHeld();
    const record = folder.record();
    if (record.status === 'completed') return { id: runId, ended: Promise.resolve(folder.state()) };
    const { files } = this.ctx;
    const stored = folder.readText('workflow.json');
    // A server that is still at work has the tasks as they were sent.
    const isOnServer = record.status === 'interrupted' && record.executionId;
    const hasFile = !isOnServer && record.workflow && (await files.kind(record.workflow)) === 'file';
    const text = hasFile ? await files.read(record.workflow, { unsaved: true }) : stored;
    const workflow = await readRunnable(
      this.ctx,
      text,
      hasFile ? record.workflow : `${folder.path}/workflow.json`,
    );
    const before = readWorkflow(stored).workflow;
    for (const key of ['agent', 'concurrency'] as const)
      if (before?.[key] !== workflow[key]) delete record[key];
    const plan = await this.plan(workflow, record, options);
    const claim = async (): Promise<StartedRun> => {
      refuseIfHeld();
      // A server goes on without us, so an interrupted run is joined again. Any other is handed over anew.
      const { executionId, ...rest } = folder.record();
      const current = rest.status === 'interrupted' ? { ...rest, executionId } : rest;
      const tasks = folder.tasks();
      folder.write('workflow.json', text);
      return withDecisionsMoved(folder, tasks, workflow.tasks, () =>
        this.launch(folder, workflow, { ...current, total: workflow.tasks.length }, tasks, plan, options),
      );
    };
    return this.ctx.files.withLock(runId, claim, { folder: await this.ctx.files.absolute(RUNS_FOLDER) });
  }

  async cancel(runId: string): Promise<void> {
    const here = this.live.get(runId);
    if (here) return here.run.stop('cancelled');
    if (isExecutionId(runId)) return this.remote.cancel(runId);
    const folder = await this.store.open(runId);
    if (isHeld(folder.ownerFile)) return folder.write('cancel', '');
    const record = folder.record();
    if (record.status !== 'interrupted' && record.status !== 'waiting') return;
    if (record.executionId) await this.remote.cancel(record.executionId);
    const isOver = ({ status }: TaskRecord): boolean => ['completed', 'failed', 'skipped'].includes(status);
    folder.writeTasks(folder.tasks().map(task => (isOver(task) ? task : { ...task, status: 'cancelled' })));
    folder.write('run.json', JSON.stringify({ ...record, status: 'cancelled', endedAt: Date.now() }));
    this.events$.next({ type: 'state', run: folder.state() });
  }

  async decide(runId: string, taskId: string, { approved, note }: Decision): Promise<void> {
    const folder = await this.store.open(runId);
    const tasks = folder.tasks();
    const index = tasks.findIndex(({ id, status }) => id === taskId && status === 'waiting');
    if (index < 0) {
      const waiting = tasks.filter(({ status }) => status === 'waiting').map(({ id }) => `"${id}"`);
      const hint = waiting.length > 0 ? ` These do: ${waiting.join(', ')}.` : '';
      throw new WorkbenchError('not-waiting', `"${taskId}" does not wait for approval in ${runId}.${hint}`);
    }
    writeDecision(folder, index, { approved, note });
  }

  async state(runId: string): Promise<RunState> {
    if (isExecutionId(runId)) return this.remote.state(runId);
    return this.live.get(runId)?.run.state() ?? (await this.store.open(runId)).state();
  }

  isRunningHere(runId: string): boolean {
    return this.live.has(runId);
  }

  async history({ workflow, limit = 50 }: { workflow?: string; limit?: number } = {}): Promise<RunSummary[]> {
    const records = await this.store.records();
    const runs = records
      .filter(record => workflow === undefined || record.workflow === workflow)
      .map(summaryOf);
    if (this.ctx.settings.runner === 'mimir' && workflow === undefined) {
      const known = new Set(records.map(({ executionId }) => executionId));
      try {
        runs.push(...(await this.remote.history(limit)).filter(({ id }) => !known.has(id)));
      } catch (error) {
        this.ctx.ui.notify('warning', `The server's own runs are not listed. ${messageOf(error)}`);
      }
    }
    return runs.sort((a, b) => b.startedAt - a.startedAt).slice(0, limit);
  }

  async log(runId: string): Promise<string> {
    return isExecutionId(runId) ? '' : (await this.store.open(runId)).log();
  }

  async deliverables(runId: string): Promise<Deliverable[]> {
    if (isExecutionId(runId)) return this.remote.deliverables(runId);
    const tasks = (await this.store.open(runId)).tasks();
    return tasks.flatMap(({ id, deliverable }) => (deliverable ? { ...deliverable, taskId: id } : []));
  }

  async readDeliverable(runId: string, name: string): Promise<string> {
    if (isExecutionId(runId)) return this.remote.readDeliverable(runId, name);
    if (!(await this.deliverables(runId)).some(known => known.name === name))
      throw new WorkbenchError('not-found', `${runId} has no deliverable "${name}".`);
    return (await this.store.open(runId)).read(`deliverables/${name}`);
  }

  setServerToken(token: string | undefined): Promise<void> {
    return this.server.setToken(token);
  }

  private get server(): MimirServer {
    const server = this.ctx.useOptional(Mimir);
    if (!server)
      throw new WorkbenchError('plugin-off', 'A Mimir server needs the plugin "mimir". Switch it on.');
    return server;
  }

  private get remote(): ServerRuns {
    return new ServerRuns(this.server);
  }

  private async plan(
    workflow: Workflow,
    record: Pick<RunRecord, 'runner' | 'workflow' | 'agent' | 'concurrency'>,
    options: RunOptions,
  ): Promise<Plan> {
    const { ctx } = this;
    if (record.runner === 'mimir') {
      const { server } = this;
      const tasks = await tasksForServer(ctx, workflow, record.workflow);
      await server.requireAddress();
      await allowScripts(ctx, workflow, record.workflow);
      return { record: {}, drive: run => new ServerRunner(server, run, tasks).drive() };
    }
    await requireRuns(ctx, workflow);
    const crew = await assembleCrew(
      ctx,
      workflow.tasks,
      options.agent ?? record.agent ?? workflow.agent ?? ctx.settings.agent,
    );
    await allowScripts(ctx, workflow, record.workflow);
    return {
      record: {
        agent: crew.get(undefined)?.name,
        concurrency: options.concurrency ?? record.concurrency ?? workflow.concurrency,
      },
      drive: run => new LocalRunner(ctx, run, crew).drive(),
    };
  }

  private launch(
    folder: RunFolder,
    workflow: Workflow,
    record: RunRecord,
    earlier: readonly TaskRecord[],
    plan: Plan,
    { signal }: RunOptions,
  ): StartedRun {
    if (signal?.aborted || this.ctx.signal.aborted) throw new WorkbenchError('cancelled', 'Cancelled.');
    const { id } = folder;
    // So that whoever hears the first event finds the run here, events wait until it is registered.
    let early: WorkflowEvent[] | undefined = [];
    const emit = (event: WorkflowEvent): void => void (early?.push(event) ?? this.events$.next(event));
    const run = new LiveRun(folder, workflow, { ...record, ...plan.record }, earlier, emit);
    run.log.note(`${earlier.length > 0 ? 'Resumed' : 'Started'} ${id}: ${record.title}`);
    const watching = new Subscription();
    watching.add(interval(CANCEL_POLL_MS).subscribe(() => folder.has('cancel') && run.stop('cancelled')));
    // An action's signal also fires when this plugin stops, which must leave the run resumable rather than cancelled.
    const stop = (): void => run.stop(this.ctx.signal.aborted ? 'interrupted' : 'cancelled');
    if (signal) watching.add(fromEvent(signal, 'abort').subscribe(stop));
    const ended = Promise.resolve()
      .then(() => plan.drive(run))
      .then(() => undefined, messageOf)
      .then(error => {
        watching.unsubscribe();
        this.live.delete(id);
        return run.finish(error);
      });
    this.live.set(id, { run, ended });
    const backlog = early;
    early = undefined;
    backlog.forEach(emit);
    return { id, ended };
  }
}
