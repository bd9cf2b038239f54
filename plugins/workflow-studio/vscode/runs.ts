import {
  EMPTY,
  Subject,
  catchError,
  filter,
  finalize,
  from,
  interval,
  merge,
  startWith,
  switchMap,
  type Observable,
} from 'rxjs';
import * as vscode from 'vscode';
import { Editor, WorkbenchError, answered, codeOf, inertMessage, type PluginContext } from '../../../src/api';
import {
  Workflows,
  describeAbout,
  type RunState,
  type RunSummary,
  type StartedRun,
  type WorkflowEvent,
  type WorkflowService,
} from '../../workflows/contract';
import type { ShownRun } from '../model/messages';
import { describeRun, isLive } from '../model/statuses';
import type { CommandName, Target } from './ids';
import { RunLog } from './run-log';

const OTHERS_POLL_MS = 500;
/** A dialog does not scroll everywhere. The step's card has more. */
const MAX_DETAIL = 1200;

const execute = (command: CommandName, target: Target): unknown =>
  vscode.commands.executeCommand(`vectorWorkbench.studio.${command}`, target);

/** Starts runs, and tells the person how they go: on the canvas, in the output channel and in the status bar. */
export class Runs {
  /** Any run changed, in this process or another. */
  readonly changed$: Observable<unknown>;
  private readonly service: WorkflowService;
  private readonly shown$ = new Subject<void>();
  /** The run on each workflow's canvas. */
  private readonly shown = new Map<string, RunState | undefined>();
  /** The latest state of each run that this process has under way. */
  private readonly live = new Map<string, RunState>();
  /** The id of each workflow's newest run, when it was last looked up. */
  private readonly newest = new Map<string, string | undefined>();
  private readonly starting = new Set<string>();
  private readonly others$: Observable<unknown>;
  private channel: RunLog | undefined;

  constructor(private readonly ctx: PluginContext) {
    this.service = ctx.use(Workflows);
    this.others$ = ctx.events.items$.pipe(filter(({ kind }) => kind === 'run'));
    this.changed$ = merge(this.shown$, this.others$);
  }

  private get log(): RunLog {
    return (this.channel ??= this.ctx.own(new RunLog()));
  }

  canResume(run: RunSummary): boolean {
    const hasStopped = run.status !== 'running' && run.status !== 'completed';
    return hasStopped && run.workflow !== '' && !(isLive(run) && this.service.isRunningHere(run.id));
  }

  shownOn(path: string): ShownRun | undefined {
    const run = this.shown.get(path);
    return run && { ...run, canResume: this.canResume(run) };
  }

  show(path: string, run: RunState | undefined): void {
    this.shown.set(path, run);
    this.shown$.next();
  }

  /** Emits when what a canvas shows may have changed. Meanwhile it looks for runs that other processes hold. */
  follow(path: string): Observable<unknown> {
    // The catalog does not tell when a task of another process merely starts, or goes to its reviewer.
    const ticks$ = interval(OTHERS_POLL_MS).pipe(filter(() => this.shown.get(path)?.status === 'running'));
    const lookUps$ = merge(this.others$, ticks$).pipe(
      startWith(undefined),
      switchMap(() => from(this.lookUp(path)).pipe(catchError(() => EMPTY))),
    );
    return merge(this.shown$, lookUps$).pipe(finalize(() => this.newest.delete(path)));
  }

  private async lookUp(path: string): Promise<void> {
    const before = this.shown.get(path);
    if (before && this.live.has(before.id)) return;
    const [latest] = await this.service.history({ workflow: path, limit: 1 });
    const hasBegunSince = this.newest.has(path) && this.newest.get(path) !== latest?.id;
    const isUnfinished = latest && (isLive(latest) || latest.status === 'interrupted');
    const isNews = hasBegunSince || latest?.status === 'running' || (isUnfinished && !this.shown.has(path));
    const id = isNews ? latest?.id : before?.id;
    const run = id === undefined ? undefined : await this.service.state(id);
    this.newest.set(path, latest?.id);
    if (run && this.shown.get(path) === before) this.shown.set(path, run);
  }

  notice(event: WorkflowEvent): void {
    if (event.type === 'log') return this.log.write(event);
    const { run } = event;
    this.newest.delete(run.workflow);
    if (isLive(run)) this.live.set(run.id, run);
    else this.live.delete(run.id);
    this.show(run.workflow, run);
  }

  async start(path: string): Promise<void> {
    if (this.starting.has(path) || [...this.live.values()].some(run => run.workflow === path))
      return this.ctx.ui.notify('info', 'This workflow is already running.');
    this.starting.add(path);
    this.watch(await this.service.start(path).finally(() => this.starting.delete(path)));
  }

  async resume(runId: string): Promise<void> {
    this.watch(await this.service.resume(runId));
  }

  async showLog(runId: string): Promise<void> {
    if (this.service.isRunningHere(runId)) this.log.show();
    else await this.ctx.ui.showText(`${runId}.log`, await this.service.log(runId));
  }

  async askToDecide(runId: string, taskId: string | undefined): Promise<void> {
    const run = this.live.get(runId) ?? (await this.service.state(runId));
    const waiting = run.tasks.filter(({ id, status }) => status === 'waiting' && id === (taskId ?? id));
    const choices = waiting.map(value => ({ label: value.title, value }));
    const task = waiting.length > 1 ? answered(await this.ctx.ui.pick('Choose a step', choices)) : waiting[0];
    if (!task) throw new WorkbenchError('not-waiting', 'No step of this run is waiting for approval.');
    const message = inertMessage(`${run.title}: "${task.title}" is waiting for your approval.`);
    const answer = await vscode.window.showInformationMessage(
      message,
      { modal: true, detail: describeAbout(task).slice(0, MAX_DETAIL) },
      'Approve',
      'Reject…',
    );
    if (answer) await this.decide(runId, task.id, answer === 'Approve');
  }

  async decide(runId: string, taskId: string, approved: boolean): Promise<void> {
    const note = approved
      ? ''
      : answered(
          await this.ctx.ui.input('Why is the step rejected? With a reason, the step before it is redone.'),
        );
    const isHere = this.service.isRunningHere(runId);
    await this.service.decide(runId, taskId, { approved, note: note || undefined });
    if (isHere) return;
    // Unless another process holds the run, nobody else would carry on with it.
    await this.resume(runId).catch(error => (codeOf(error) === 'busy' ? undefined : Promise.reject(error)));
  }

  private watch({ id, ended }: StartedRun): void {
    const { showError } = this.ctx.use(Editor);
    const watching = vscode.window.withProgress({ location: vscode.ProgressLocation.Window }, progress => {
      const reports = this.shown$.pipe(startWith(undefined)).subscribe(() => {
        const run = this.live.get(id);
        if (run) progress.report({ message: inertMessage(`${run.title}: ${describeRun(run)}`) });
      });
      return ended.finally(() => reports.unsubscribe());
    });
    Promise.resolve(watching)
      .then(run => this.announce(run))
      .catch(showError);
  }

  private async announce(run: RunState): Promise<void> {
    this.live.delete(run.id);
    this.show(run.workflow, run);
    if (run.status === 'cancelled' || this.ctx.signal.aborted) return;
    const failure = run.tasks.find(({ status }) => status === 'failed');
    const cause = run.error ?? (failure && `"${failure.title}": ${failure.error ?? 'It failed.'}`);
    const message = inertMessage(`${run.title}: ${describeRun(run)}. ${cause ?? ''}`.trim());
    const offers = new Map<string, CommandName>([
      ['Open Deliverable', 'openDeliverable'],
      ['Show Log', 'showLog'],
    ]);
    if (this.canResume(run)) offers.set('Resume', 'resume');
    const { showInformationMessage: inform, showErrorMessage: warn } = vscode.window;
    const answer = await (run.status === 'completed' ? inform : warn)(message, ...offers.keys());
    const command = offers.get(answer ?? '');
    if (command) execute(command, { runId: run.id });
  }
}
