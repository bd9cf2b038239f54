import { stripVTControlCharacters } from 'node:util';
import { Subject } from 'rxjs';
import { WorkbenchError, answered, codeOf, messageOf, token, type PluginContext } from '../../src/api';
import { AgentLauncher, type AgentDefinition } from '../agent-launcher/contract';
import { nameOf, threadAsMarkdown } from './describe';
import { present, type Thread } from './format';
import { threadIn, type Reviews } from './reviews';
import { pathOf, type Review } from './store';

export const TheAsking = token<Asking>('review.asking');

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

/** Hands threads to an agent, and knows which are waiting for one. It never calls a model itself. */
export class Asking {
  readonly changed$ = new Subject<void>();
  /** A person typed a comment in this window. */
  readonly commented$ = new Subject<{ review: string; thread: string }>();
  private readonly states = new Map<string, AskState & { before: Set<string> }>();

  constructor(
    private readonly ctx: PluginContext<ReviewSettings>,
    private readonly reviews: Reviews,
  ) {}

  /** Undefined once an agent has answered, even if it is still running. Without a thread, for the whole review. */
  stateOf(reviewId: string, thread?: Thread): AskState | undefined {
    const state = this.states.get(`${reviewId} ${thread?.id ?? ''}`);
    return state && agentComments(thread ? [thread] : []).every(id => state.before.has(id))
      ? state
      : undefined;
  }

  /** Resolves when the agent has ended, and throws if it gave no answer. */
  async ask(
    reviewId: string,
    name: string | undefined,
    { agent, signal }: { agent?: string; signal?: AbortSignal } = {},
  ): Promise<{ agent: string; replies: number }> {
    const review = await this.reviews.store.get(reviewId);
    const only = name === undefined ? undefined : threadIn(review.file, name);
    const threads = only ? [only] : review.file.threads.filter(({ state }) => state !== 'resolved');
    const keys = [...threads.map(({ id }) => id), ...(only ? [] : [''])].map(id => `${reviewId} ${id}`);
    const busy = this.stateOf(reviewId, only);
    if (busy && !busy.failure) throw new WorkbenchError('busy', `${busy.agent} is already working on this.`);
    const chosen = await this.choose(agent);
    const before = new Set(agentComments(review.file.threads));
    const setState = (state?: AskState): void => {
      for (const key of keys) if (state) this.states.set(key, { ...state, before });
      for (const key of state ? [] : keys) this.states.delete(key);
      this.changed$.next();
    };
    setState({ agent: chosen.name });
    try {
      const printed = await this.run(chosen, review, threads, only, signal);
      const { file } = await this.reviews.store.get(reviewId);
      let replies = agentComments(file.threads.filter(({ id }) => !only || id === only.id)).filter(
        id => !before.has(id),
      ).length;
      if (replies === 0) {
        if (printed.trim() === '')
          throw new WorkbenchError('agent-failed', `${chosen.name} ended without an answer.`);
        const author = { kind: 'agent', name: chosen.name };
        await (only
          ? this.reviews.reply(reviewId, only.id, printed, author)
          : this.reviews.startThread(reviewId, undefined, printed, author));
        replies = 1;
      }
      setState();
      return { agent: chosen.name, replies };
    } catch (error) {
      setState(codeOf(error) === 'cancelled' ? undefined : { agent: chosen.name, failure: messageOf(error) });
      throw error;
    }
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

  private async choose(name: string | undefined): Promise<AgentDefinition> {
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

  /** Returns what the agent printed. One with no headless command works in a terminal. */
  private async run(
    agent: AgentDefinition,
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
    const request = { agent: agent.name, fallback: agent, title: `Review ${review.id}`, signal };
    if (!agent.headless) {
      await (
        await launcher.launch({ ...request, prompt: { text: PROMPT }, variables })
      ).ended;
      return '';
    }
    const { text: prompt } = await launcher.resolvePrompt({ prompt: { text: PROMPT }, variables });
    const limits = { timeoutMs: this.ctx.settings.timeout * 1000, maxOutputBytes: MAX_ANSWER_BYTES };
    const { outcome, exitCode, stdout, stderr, truncated } = await launcher.runHeadless({
      ...request,
      ...limits,
      prompt,
    });
    if (outcome === 'completed') return stripVTControlCharacters(truncated ? `…${stdout}` : stdout);
    if (outcome === 'cancelled') throw new WorkbenchError('cancelled', 'Cancelled.');
    const cause =
      outcome === 'timed-out'
        ? `took over ${this.ctx.settings.timeout} s`
        : `exited with ${exitCode ?? 'a signal'}`;
    // Some agents explain a failure on standard output.
    const said = stripVTControlCharacters(stderr.trim() || stdout.trim()).slice(-300);
    throw new WorkbenchError('agent-failed', `${agent.name} ${cause}. ${said}`.trim());
  }
}
