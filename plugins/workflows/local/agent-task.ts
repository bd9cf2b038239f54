import { codeOf, messageOf } from '../../../src/api';
import type { PermissionRequest, PreparedAgent, TurnEvent } from '../../agent-launcher/contract';
import { WORKING_FILES, isActive, isOpen } from '../../run-records/contract';
import { Runs, type Run, type RunService, type StepRequest } from '../../runs/contract';
import type { WorkflowTask } from '../contract';
import { wantsWorktree, type Crew } from '../preflight';
import type { LiveRun } from '../runs/live-run';
import type { Context } from '../settings';
import { TaskFailure, describeEnd } from './failure';
import { instructionsOf, rejectionOf, reviewPrompt, withOutputs, workerPrompt } from './prompts';
import { parseReview } from './qc';
import { trackedTask } from '../tracked';

const CUT_NOTE = '[The start of this output was cut off.]\n';
const GO_ON = 'Finish what is left of the task, and give your whole result again.';

/** The refusals that the next attempt is told of. */
const WORTH_AN_ATTEMPT = ['check-failed', 'gate-refused'];

/** One run does the task's work, through all its attempts and resumes. Each review is a run of its own. */
export class AgentTask {
  private readonly runs: RunService;
  private readonly origin: string;
  private readonly isInWorktree: boolean;
  /** What the worker is told when its run goes on. */
  private message: string | undefined;
  private completesTracked = false;

  constructor(
    private readonly ctx: Context,
    private readonly flow: LiveRun,
    private readonly task: WorkflowTask,
    private readonly crew: Crew,
  ) {
    this.runs = ctx.use(Runs);
    this.origin = `run:${flow.record.id}`;
    this.isInWorktree = wantsWorktree(task, flow.workflow);
  }

  /** The worker and its reviewer take turns until a pass, or until the attempts are used up. Returns the output. */
  async perform(): Promise<string> {
    const { ctx, flow, task } = this;
    const { id, feedback } = flow.task(task.id);
    const earlier = await this.earlierRun();
    if (earlier?.status === 'merged' && !feedback) return this.runs.answerOf(earlier.id);
    const brief = withOutputs(flow, task, await instructionsOf(ctx, task));
    const tracked = await trackedTask(ctx.catalog, task.trackerTask);
    const wasClosed = tracked?.phase === 'dropped' || (tracked?.phase === 'done' && !earlier);
    const isLast = flow.workflow.tasks.every(
      other =>
        other === task ||
        other.taskType !== 'agent' ||
        other.trackerTask !== task.trackerTask ||
        flow.task(other.id).status === 'completed',
    );
    this.completesTracked = tracked !== undefined && !wasClosed && isLast;
    this.message = feedback && rejectionOf(feedback);
    if (!earlier && flow.task(id).run) flow.update(id, { run: undefined });
    for (let attempts = 1; ; attempts++) {
      flow.update(id, { status: 'running', attempts });
      flow.log.note(`Attempt ${attempts} of ${task.maxRetries}.`, id);
      const result = await this.attempt(brief);
      if (typeof result === 'string') return result;
      if (attempts >= task.maxRetries || flow.stopped) throw result;
      flow.log.note(result.message, id);
    }
  }

  /** After a failure or a cancel, frees a worktree that holds no work. Returns a sentence on any that stays. */
  async release(): Promise<string> {
    const { flow, runs } = this;
    const { id } = this.task;
    let run = this.ownRun();
    if (!run?.worktree || flow.stopped === 'interrupted') return '';
    const isEmpty = await runs.changes(run.id).then(
      ({ length }) => length === 0,
      () => false,
    );
    if (isEmpty) run = await runs.discard(run.id).catch(() => run);
    flow.update(id, { worktree: run?.worktree });
    if (!run?.worktree) return '';
    const kept = `Its work is kept in ${run.id}, on the branch ${run.branch}, in ${run.worktree}.`;
    flow.log.note(kept, id);
    return kept;
  }

  /** Undefined too if the workflow's folder came from another clone. */
  private ownRun(): Run | undefined {
    const { run: id } = this.flow.task(this.task.id);
    return id === undefined
      ? undefined
      : this.runs.list().find(run => run.id === id && run.origin === this.origin);
  }

  private async earlierRun(): Promise<Run | undefined> {
    const { flow, task } = this;
    const { run: id, worktree } = flow.task(task.id);
    if (worktree && !id) flow.log.note(`Its earlier work stays in ${worktree}.`, task.id);
    let run = this.ownRun();
    // A person may have had it go on by itself.
    if (run) [run] = await this.runs.wait([run.id], { isOver: now => !isActive(now), signal: flow.signal });
    if (!run || run.status === 'discarded') return undefined;
    if (this.isInWorktree === (run.base !== undefined) && run.item === task.trackerTask) return run;
    if (isOpen(run))
      flow.log.note(`The task has changed, so it starts anew. Its earlier work stays in ${run.id}.`, task.id);
    return undefined;
  }

  private async attempt(brief: string): Promise<string | TaskFailure> {
    const { flow, task, message } = this;
    const { id } = task;
    const continues = flow.task(id).run;
    const output = await this.ask('worker', {
      instruction: workerPrompt(task, continues || !message ? brief : `${brief}\n\n${message}`),
      item: (await trackedTask(this.ctx.catalog, task.trackerTask))?.key,
      force: true,
      ...(this.isInWorktree ? { base: WORKING_FILES } : { here: true }),
      continues,
      message: message ?? GO_ON,
    });
    if (typeof output !== 'string') return output;
    this.message = undefined;
    return (await this.review(brief, output)) ?? (await this.deliver(output)) ?? output;
  }

  private async review(brief: string, output: string): Promise<TaskFailure | undefined> {
    const { flow, task } = this;
    if (!task.qcRole) return undefined;
    flow.update(task.id, { status: 'reviewing' });
    const instruction = reviewPrompt(task, brief, output);
    const reply = await this.ask('qc', {
      instruction,
      job: 'review',
      here: true,
      beside: flow.task(task.id).run,
    });
    if (typeof reply !== 'string') return new TaskFailure(reply.message, output);
    const qc = parseReview(reply);
    flow.update(task.id, { qc });
    if (qc.passed) return void flow.log.note(`QC passed with a score of ${qc.score}.`, task.id);
    this.message = rejectionOf(qc);
    return new TaskFailure(
      `QC rejected the work. ${qc.feedback.split('\n')[0]?.slice(0, 300)}`.trim(),
      output,
    );
  }

  /** Takes a tracker task through its gate, and a worktree's edits into the project. */
  private async deliver(output: string): Promise<TaskFailure | undefined> {
    const { flow, task, runs } = this;
    const { run = '' } = flow.task(task.id);
    const options = { verify: this.completesTracked, signal: flow.signal };
    try {
      if (this.isInWorktree) flow.update(task.id, { worktree: (await runs.merge(run, options)).worktree });
      else if (this.completesTracked) await runs.complete(run, options);
      for (const warning of this.ownRun()?.warnings ?? []) flow.log.note(warning, task.id);
      return undefined;
    } catch (error) {
      const failure = new TaskFailure(messageOf((error instanceof Error && error.cause) || error), output);
      if (WORTH_AN_ATTEMPT.includes(codeOf(error) ?? '')) return failure;
      throw failure;
    }
  }

  private async ask(
    role: 'worker' | 'qc',
    request: Omit<StepRequest, 'agent' | 'origin'>,
  ): Promise<string | TaskFailure> {
    const { ctx, flow, task } = this;
    const { id } = task;
    const seconds = task.timeout ?? ctx.settings.timeout;
    const subject = role === 'qc' ? 'The reviewer' : 'The agent';
    const onEvent = (event: TurnEvent): void => {
      if (event.type === 'output') flow.log.output(id, event.stream, event.text);
      else if (event.type === 'message') flow.log.output(id, 'stdout', event.text);
    };
    const onQuestion = ({ command, title }: PermissionRequest, run: string): void =>
      flow.log.note(
        `${subject} asks: ${command ?? title}. Answer with: vwb run answer ${run} allow|deny`,
        id,
      );
    const { run, turn } = await this.runs.step(
      {
        ...request,
        agent: this.crew.get((role === 'qc' && task.reviewAgent) || task.agent) as PreparedAgent,
        title: `${role === 'qc' ? 'Review: ' : ''}${flow.record.title} › ${task.title}`,
        origin: this.origin,
        env: { VECTOR_RUN: flow.record.id, VECTOR_TASK: flow.nameOf(id), VECTOR_ROLE: role },
        timeoutMs: seconds * 1000,
      },
      {
        signal: flow.signal,
        onStart: started =>
          role === 'worker' && flow.update(id, { run: started.id, worktree: started.worktree }),
        onEvent,
        onQuestion: ctx.ui.canAsk ? onQuestion : undefined,
      },
    );
    const output = turn && (turn.truncated ? CUT_NOTE : '') + turn.answer;
    if (run.status === 'done' || run.status === 'ready') return output ?? '';
    if (run.status !== 'failed') throw new TaskFailure(`${subject} was stopped.`, output);
    const end = { outcome: turn?.outcome ?? 'failed', reason: run.reason };
    return new TaskFailure(describeEnd(subject, end, seconds), output);
  }
}
