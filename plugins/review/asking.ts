import { stripVTControlCharacters } from 'node:util';
import { NEVER, Subject, type Observable } from 'rxjs';
import {
  WorkbenchError,
  answered,
  codeOf,
  messageOf,
  token,
  type Disposable,
  type PluginContext,
} from '../../src/api';
import { AgentLauncher, type AgentDefinition, type AgentInfo } from '../agent-launcher/contract';
import { isActive, type Run } from '../run-records/contract';
import { FEEDBACK_TOPIC, type RunReviewService } from './contract';
import { nameOf, threadAsMarkdown } from './describe';
import { present, type Thread } from './format';
import { threadIn, type Reviews } from './reviews';
import { pathOf, type Review } from './store';

export const AskServiceToken = token<AskService>('review.asking');

/** What is kept of a printed answer. A comment holds 64 KiB. */
const MAX_ANSWER_BYTES = 60 * 1024;

export interface ReviewSettings {
  copilot: { path: string; args: string };
  timeout: number;
}

export type AskState = { agent: string; failure?: string };

const PROMPT = `You are answering a local code review of #{branches}. Its id is "#{review}". The base is the merge base of the two branches.
#{checkout}

#{task}

Answer in the thread with the vector MCP tool review_reply, giving your name, model and version. Without that tool, run
  vwb review reply --agent YOUR_NAME -- REVIEW THREAD 'answer'
or append to the thread's "comments" in #{file}, as {"id", "body", "timestamp", "author": {"kind": "agent", "name"}}.
If you can do none of these, print only your answer, and it will be posted for you.
To propose new text for a thread's lines, put it in a \`\`\`suggestion fence. Start a thread with review_comment.
Resolve a thread only when you have made the change that it asks for. Do not sign the text of a comment.

#{threads}`;

function agentComments(threads: readonly Thread[]): string[] {
  return threads.flatMap(({ id, comments }) =>
    comments.filter(comment => present(comment).isAgent).map(comment => `${id} ${comment.id}`),
  );
}

const originOf = (review: string, thread = ''): string => `review ${review} ${thread}`;

type Agent = AgentDefinition & Pick<AgentInfo, 'unattended'>;
type SendFeedback = Parameters<RunReviewService['onAsk']>[0];

/** Hands threads to an agent, and tells from the records of runs which are waiting for one. It never calls a model. */
export class AskService {
  readonly changed$: Observable<unknown>;
  /** A person typed a comment in this window. */
  readonly commented$ = new Subject<{ review: string; thread: string }>();
  /** A second click comes before the agent has started. */
  private readonly starting = new Set<string>();
  private latest: Map<string, Run> | undefined;
  private sendFeedback: SendFeedback | undefined;

  constructor(
    private readonly ctx: PluginContext<ReviewSettings>,
    private readonly reviews: Reviews,
  ) {
    this.changed$ = reviews.store.runFiles.records?.changed$ ?? NEVER;
    ctx.own(this.changed$.subscribe(() => (this.latest = undefined)));
  }

  sendFeedbackBy(send: SendFeedback): Disposable {
    this.sendFeedback = send;
    return { dispose: () => (this.sendFeedback = undefined) };
  }

  /** Undefined once an agent has answered, even if it is still running. Without a thread, for the whole review. */
  stateOf(reviewId: string, thread?: Thread): AskState | undefined {
    const runs = (this.latest ??= new Map(
      this.reviews.store.runFiles.records
        ?.list()
        .map(run => [run.review ? originOf(run.review) : (run.origin ?? ''), run]),
    ));
    const [run] = [runs.get(originOf(reviewId, thread?.id)), runs.get(originOf(reviewId))]
      .flatMap(found => found ?? [])
      .sort((a, b) => (a.startedAt < b.startedAt ? 1 : -1));
    if (!run || thread?.state === 'resolved') return undefined;
    const since = run.review ? run.updatedAt : run.startedAt;
    const last = thread?.comments.at(-1);
    const isAnswered = last && present(last).isAgent && (last.timestamp ?? since) >= since;
    if (isAnswered || (thread?.comments[0]?.timestamp ?? '') > since) return undefined;
    if (isActive(run)) return { agent: run.agent };
    return run.status === 'failed'
      ? { agent: run.agent, failure: run.reason ?? `${run.agent} failed.` }
      : undefined;
  }

  /** Resolves when the agent has ended, and throws if it gave no answer. */
  async ask(
    reviewId: string,
    name: string | undefined,
    options: { agent?: string; signal?: AbortSignal } = {},
  ): Promise<{ agent: string; replies: number }> {
    const review = await this.reviews.store.get(reviewId);
    const only = name === undefined ? undefined : threadIn(review.file, name);
    const before = new Set(agentComments(review.file.threads));
    const countReplies = async (): Promise<number> => {
      const { threads } = (await this.reviews.store.get(reviewId)).file;
      return agentComments(threads.filter(({ id }) => !only || id === only.id)).filter(id => !before.has(id))
        .length;
    };
    if (review.run) {
      await this.ctx.demand(FEEDBACK_TOPIC);
      if (!this.sendFeedback)
        throw new WorkbenchError('plugin-off', 'This needs the plugin "runs", which is off.');
      await this.sendFeedback(reviewId, options.signal);
      return { agent: review.run.agent, replies: await countReplies() };
    }
    const origin = originOf(reviewId, only?.id);
    const busy = this.stateOf(reviewId, only);
    if (this.starting.has(origin) || (busy && !busy.failure))
      throw new WorkbenchError('busy', `${busy?.agent ?? 'An agent'} is already working on this.`);
    this.starting.add(origin);
    try {
      const chosen = await this.choose(options.agent);
      const threads = only ? [only] : review.file.threads.filter(({ state }) => state !== 'resolved');
      const printed = await this.run(chosen, review, threads, only, options.signal);
      const replies = await countReplies();
      if (replies > 0) return { agent: chosen.name, replies };
      if (printed.trim() === '')
        throw new WorkbenchError('agent-failed', `${chosen.name} ended without an answer.`);
      const author = { kind: 'agent', name: chosen.name };
      await (only
        ? this.reviews.reply(reviewId, only.id, printed, author)
        : this.reviews.startThread(reviewId, undefined, printed, author));
      return { agent: chosen.name, replies: 1 };
    } catch (error) {
      if (codeOf(error) === 'agent-failed') await this.recordFailure(origin, messageOf(error));
      throw error;
    } finally {
      this.starting.delete(origin);
    }
  }

  /** An agent that ends well and answers nothing has failed, which only we can tell. */
  private async recordFailure(origin: string, reason: string): Promise<void> {
    const { records } = this.reviews.store.runFiles;
    const run = records?.list().findLast(other => other.origin === origin);
    if (run) await records?.update(run.id, { status: 'failed', reason });
  }

  private launcher(): AgentLauncher {
    const launcher = this.ctx.useOptional(AgentLauncher);
    if (launcher) return launcher;
    throw new WorkbenchError(
      'plugin-off',
      'Asking an agent needs the plugin "agent-launcher", which is off.',
    );
  }

  private copilot(): AgentDefinition {
    const { path, args } = this.ctx.settings.copilot;
    const program = /\s/.test(path) ? `"${path}"` : path;
    return { name: 'copilot', command: `${program} -i '<instruction>'`, headless: `${program} ${args}` };
  }

  private async choose(name: string | undefined): Promise<Agent> {
    const { ui } = this.ctx;
    const configured = await this.launcher().agents();
    if (configured.length === 0) return this.copilot();
    const installed = configured.filter(agent =>
      name === undefined ? agent.installed : agent.name === name,
    );
    const names = configured.map(agent => agent.name).join(', ');
    if (installed.length === 0)
      throw new WorkbenchError(
        'no-agent',
        name
          ? `There is no agent "${name}". Choose from: ${names}.`
          : `None of the agents is installed: ${names}.`,
      );
    if (installed.length > 1 && !ui.canAsk)
      throw new WorkbenchError('invalid-input', `Choose an agent with --agent: ${names}.`);
    const chosen =
      installed.length === 1
        ? installed[0]
        : await ui.pick(
            'Ask which agent?',
            installed.map(value => ({ label: value.name, value })),
          );
    return answered(chosen);
  }

  /** Returns what the agent printed. One that cannot work unattended works in a terminal. */
  private async run(
    agent: Agent,
    review: Review,
    threads: readonly Thread[],
    only: Thread | undefined,
    signal?: AbortSignal,
  ): Promise<string> {
    const launcher = this.launcher();
    const comparison = await this.reviews.compare(review);
    const variables = {
      branches: nameOf(review.file),
      review: review.id,
      file: pathOf(review.id),
      checkout: comparison.isWorking
        ? 'The working files are the ones under review.'
        : 'The branch is not checked out in this folder. Read it with git, and leave the working files alone.',
      task: only
        ? 'Answer the last comment of the thread below.'
        : 'Answer each open thread below. If there is none, review the changes.',
      threads: (await Promise.all(threads.map(thread => threadAsMarkdown(thread, comparison)))).join('\n\n'),
    };
    const request = {
      agent: agent.name,
      fallback: agent,
      title: `Review ${review.id}`,
      origin: originOf(review.id, only?.id),
      job: 'review' as const,
      signal,
    };
    if (!agent.headless && !agent.unattended) {
      await (
        await launcher.launch({ ...request, prompt: { text: PROMPT }, variables })
      ).ended;
      return '';
    }
    const { text: prompt } = await launcher.resolvePrompt({ prompt: { text: PROMPT }, variables });
    const limits = { timeoutMs: this.ctx.settings.timeout * 1000, maxOutputBytes: MAX_ANSWER_BYTES };
    const { outcome, reason, exitCode, stdout, stderr, truncated } = await launcher.runHeadless({
      ...request,
      ...limits,
      prompt,
    });
    if (outcome === 'completed') return truncated ? `…${stdout}` : stdout;
    if (outcome === 'cancelled') throw new WorkbenchError('cancelled', 'Cancelled.');
    // Some agents explain a failure on standard output.
    const said = stripVTControlCharacters(stderr.trim() || stdout.trim()).slice(-300);
    const why =
      exitCode && said
        ? `${agent.name} exited with ${exitCode}. ${said}`
        : (reason ?? 'The agent failed.').replace(/^The agent\b/, () => agent.name);
    throw new WorkbenchError('agent-failed', why);
  }
}
