import {
  EMPTY,
  catchError,
  defer,
  fromEvent,
  lastValueFrom,
  retry,
  takeUntil,
  throwError,
  timer,
} from 'rxjs';
import { WorkbenchError, codeOf, messageOf } from '../../../src/api';
import type { MimirServer } from '../../mimir/contract';
import type { TaskJson } from '../contract';
import { failureReport } from '../local/prompts';
import type { LiveRun } from '../runs/live-run';
import { ServerRuns, isExecutionId, unlessMissing } from './queries';
import { replayOf } from './tasks';
import { listOf, numberOf, recordOf, taskStatusOf, textOf } from './wire';

const RECONNECTS = 5;
const FIRST_DELAY_MS = 100;

type Payload = Record<string, unknown>;

/** Hands a run to a Mimir server and mirrors it. The verdict is ours, from each task: the server's own can be wrong. */
export class ServerRunner {
  private readonly runs: ServerRuns;
  /** The tasks that the server has to do. Events about any other are ignored. */
  private readonly open: Set<string>;
  private readonly leaving = new AbortController();

  constructor(
    private readonly server: MimirServer,
    private readonly run: LiveRun,
    private readonly tasks: readonly TaskJson[],
  ) {
    this.runs = new ServerRuns(server);
    this.open = new Set(tasks.map(({ id }) => id).filter(id => run.task(id).status !== 'completed'));
  }

  async drive(): Promise<void> {
    const { run } = this;
    const id = run.record.executionId ?? (await this.submit());
    // It becomes part of addresses, and run.json may have come with the repository.
    if (!isExecutionId(id))
      throw new WorkbenchError(
        'broken-run',
        'The "executionId" in run.json is not one that the server gives.',
      );
    const onStop = (): void => {
      if (run.stopped === 'interrupted') return this.leaving.abort();
      run.log.note('Asked the server to stop. It first finishes the task that it is on.');
      this.runs.cancel(id).catch(error => {
        run.log.note(`The server may still be running it. ${messageOf(error)}`);
        this.leaving.abort();
      });
    };
    if (run.stopped) onStop();
    else run.signal.addEventListener('abort', onStop);
    try {
      await this.follow(id);
      if (!this.leaving.signal.aborted) await this.collect(id);
    } catch (error) {
      // The server may be going on without us, and resuming joins it again.
      if (codeOf(error) !== 'not-found') run.stop('interrupted');
      throw error;
    } finally {
      run.signal.removeEventListener('abort', onStop);
    }
  }

  private async submit(): Promise<string> {
    const { run, open } = this;
    const needed = new Set(
      this.tasks.flatMap(({ id, dependencies = [] }) => (open.has(id) ? dependencies : [])),
    );
    const tasks = this.tasks.flatMap(task =>
      open.has(task.id) ? task : needed.has(task.id) ? replayOf(task, run.outputOf(task.id)) : [],
    );
    const executionId = textOf(
      recordOf(await this.server.json('/api/execute-workflow', { body: { tasks } })).executionId,
    );
    if (!isExecutionId(executionId)) throw new WorkbenchError('server', 'The server gave no id for the run.');
    run.save({ executionId });
    run.log.note(`The server runs it as ${executionId}.`);
    return executionId;
  }

  /** The stream has no replay or keep-alive, so it may drop. Each new one opens with the state of every task. */
  private async follow(id: string): Promise<void> {
    const { signal } = this.leaving;
    let failures = 0;
    const listen = async (): Promise<void> => {
      for await (const { event, data } of this.server.events(`/api/execution-stream/${id}`, { signal })) {
        failures = 0;
        if (this.apply(event, recordOf(data))) return;
      }
      throw new WorkbenchError('unreachable', 'The server closed the stream before the run ended.');
    };
    const backOff = (error: unknown) =>
      codeOf(error) === 'unreachable' && failures < RECONNECTS
        ? timer(FIRST_DELAY_MS * 2 ** failures++)
        : throwError(() => error);
    const following$ = defer(listen).pipe(
      retry({ delay: backOff }),
      catchError(error => (signal.aborted ? EMPTY : throwError(() => error))),
      takeUntil(fromEvent(signal, 'abort')),
    );
    await lastValueFrom(following$, { defaultValue: undefined });
  }

  /** True once the run has ended. */
  private apply(event: string, data: Payload): boolean {
    if (event === 'init') {
      if (!data.taskStatuses)
        throw new WorkbenchError('not-found', 'The server no longer knows this run. It may have restarted.');
      for (const [id, status] of Object.entries(recordOf(data.taskStatuses))) this.mark(id, status);
      if (data.status === 'cancelled') this.run.stop('cancelled');
      return data.status !== 'running';
    }
    if (event === 'execution-complete' || event === 'execution-cancelled') {
      if (event === 'execution-cancelled') this.run.stop('cancelled');
      for (const { taskId, status } of listOf(data.results).map(recordOf)) this.mark(textOf(taskId), status);
      // A cancellation is sent twice, and only the second is the end.
      return event === 'execution-complete' || 'results' in data;
    }
    const id = textOf(data.taskId);
    if (this.open.has(id)) this.applyToTask(id, event, data);
    return false;
  }

  private applyToTask(id: string, event: string, data: Payload): void {
    const { run } = this;
    if (event === 'task-start') this.mark(id, 'executing');
    else if (event === 'task-complete') this.mark(id, data.status ?? 'success');
    else if (event === 'task-fail') this.mark(id, 'failed', textOf(data.error));
    else if (event === 'worker-start')
      run.update(id, { status: 'running', attempts: numberOf(data.attemptNumber) || 1 });
    else if (event === 'qc-start') run.update(id, { status: 'reviewing' });
    else if (event === 'agent-chatter' && data.output)
      run.log.output(id, 'stdout', `${textOf(data.output)}\n`);
    else if (event === 'qc-complete') {
      const { feedback, issues, requiredFixes } = recordOf(data.gap);
      const gap = {
        feedback: textOf(feedback),
        issues: listOf(issues).map(textOf),
        requiredFixes: listOf(requiredFixes).map(textOf),
      };
      run.update(id, { qc: { passed: data.passed === true, score: numberOf(data.score), ...gap } });
    }
    if (data.message) run.log.note(textOf(data.message), id);
  }

  private mark(id: string, said: unknown, error?: string): void {
    const status = taskStatusOf(said);
    if (!this.open.has(id) || status === 'pending' || this.run.task(id).status === status) return;
    const { attempts, startedAt = Date.now() } = this.run.task(id);
    const endedAt = status === 'running' ? undefined : Date.now();
    this.run.update(id, { status, attempts: attempts || 1, startedAt, endedAt, error: error || undefined });
  }

  /** Deliverables appear only at the end, and vanish when the server restarts, so they are copied now. */
  private async collect(executionId: string): Promise<void> {
    const { run } = this;
    for (const id of this.open) {
      const { status, error = 'It failed on the server.' } = run.task(id);
      const download = (suffix: string): Promise<string | undefined> =>
        this.runs.download(executionId, `${id}-${suffix}.md`).catch(error => {
          unlessMissing(error);
          run.log.note('The server has no deliverable for it.', id);
          return undefined;
        });
      if (status === 'completed') run.complete(id, (await download('output')) ?? '');
      else if (status === 'failed')
        run.fail(id, error, (await download('FAILURE-REPORT')) ?? failureReport(run, id, error));
      else if (!run.stopped)
        run.update(id, { status: 'skipped', error: 'The server drops all tasks after a failure.' });
    }
  }
}
