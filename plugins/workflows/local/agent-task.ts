import type { HeadlessAgent, HeadlessResult } from '../../agent-launcher/contract';
import type { QcResult, WorkflowTask } from '../contract';
import type { Crew } from '../preflight';
import type { LiveRun } from '../runs/live-run';
import type { Context } from '../settings';
import { TaskFailure, describeEnd } from './failure';
import { instructionsOf, reviewPrompt, withOutputs, workerPrompt } from './prompts';
import { parseReview } from './qc';

const CUT_NOTE = '[The start of this output was cut off.]\n';

/** The worker and its reviewer take turns until a pass, or until the attempts are used up. Returns the output. */
export async function runAgentTask(
  ctx: Context,
  run: LiveRun,
  task: WorkflowTask,
  crew: Crew,
  cwd?: string,
): Promise<string> {
  const { id } = task;
  const seconds = task.timeout ?? ctx.settings.timeout;
  const brief = withOutputs(run, task, await instructionsOf(ctx, task));

  async function ask(role: 'worker' | 'qc', prompt: string): Promise<HeadlessResult> {
    const agent = crew.get((role === 'qc' && task.reviewAgent) || task.agent) as HeadlessAgent;
    const result = await agent.run({
      prompt,
      cwd,
      title: `${run.record.title} › ${task.title}`,
      subject: task.trackerTask && `task:${task.trackerTask}`,
      origin: `run:${run.record.id}`,
      env: { VECTOR_RUN: run.record.id, VECTOR_TASK: run.nameOf(id), VECTOR_ROLE: role },
      signal: run.signal,
      timeoutMs: seconds * 1000,
      onOutput: (text, stream) => run.log.output(id, stream, text),
    });
    if (result.outcome === 'cancelled') throw new TaskFailure('The agent was stopped.');
    return result;
  }

  let rejection: QcResult | undefined;
  async function attempt(): Promise<string | TaskFailure> {
    const work = await ask('worker', workerPrompt(task, brief, rejection));
    const output = (work.truncated ? CUT_NOTE : '') + work.stdout;
    if (work.outcome !== 'completed') return new TaskFailure(describeEnd('The agent', work, seconds), output);
    if (!task.qcRole) return output;
    run.update(id, { status: 'reviewing' });
    const review = await ask('qc', reviewPrompt(task, brief, output));
    if (review.outcome !== 'completed')
      return new TaskFailure(describeEnd('The reviewer', review, seconds), output);
    const qc = parseReview(review.stdout);
    run.update(id, { qc });
    if (qc.passed) {
      run.log.note(`QC passed with a score of ${qc.score}.`, id);
      return output;
    }
    rejection = qc;
    return new TaskFailure(
      `QC rejected the work. ${qc.feedback.split('\n')[0]?.slice(0, 300)}`.trim(),
      output,
    );
  }

  for (let attempts = 1; ; attempts++) {
    run.update(id, { status: 'running', attempts });
    run.log.note(`Attempt ${attempts} of ${task.maxRetries}.`, id);
    const result = await attempt();
    if (typeof result === 'string') return result;
    if (attempts >= task.maxRetries) throw result;
    run.log.note(result.message, id);
  }
}
