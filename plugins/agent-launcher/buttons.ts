// What the agent fences have in common.
import {
  WorkbenchError,
  bodyLineOf,
  html,
  substitute,
  type BlockContext,
  type BlockEvent,
  type BlockRenderer,
  type Html,
  type Page,
  type PluginContext,
} from '../../src/api';
import { candidatesFor } from './choosing';
import type {
  AgentBlock,
  AgentButtons,
  AgentRun,
  ButtonOptions,
  ButtonState,
  LaunchRequest,
  Variables,
} from './contract';
import type { Launcher } from './launcher';
import { describeUnresolved, toVariables } from './prompts';
import { misspeltKeys } from './slips';

const PLAY = html`<svg viewBox="0 0 16 16" aria-hidden="true"><path d="M4.5 2.8v10.4L13 8z" /></svg>`;

/** By item where there is one, since an agent that changes a document's status moves its file. */
function subjectOf({ page }: BlockContext): string {
  return page.item?.key ?? page.path;
}

function originOf(block: BlockContext): string {
  return `${subjectOf(block)} ${block.id}`;
}

/** Terminal tabs are narrow, so a numbered document goes by its number. */
function titleOf({ page, heading }: BlockContext, label: string): string {
  const document = /^.+?-\d+(?=-)/.exec(page.item?.id ?? '')?.[0] ?? page.title;
  return `${document} › ${heading && heading.text !== page.title ? heading.text : label}`;
}

/** A page that is meant to be opened with values, as Create Document opens its form, may be opened without. */
function describeUnfilled({ input }: AgentBlock, fields: object = {}): string | undefined {
  const values = Object.entries(toVariables(input)).filter(([name]) => !Object.hasOwn(fields, name));
  const names = new Set(values.flatMap(([, value]) => substitute(value, {}).unresolved));
  if (names.size === 0) return undefined;
  const list = [...names].map(name => `#{${name}}`).join(', ');
  return `This page was opened without a value for ${list}, so the agent gets that as written.`;
}

export class Buttons implements AgentButtons {
  /** Most buttons of a page name the same profile and prompt, which are then looked up once for each rendering. */
  private readonly obstacles = new WeakMap<Page, Map<string, Promise<ButtonState['obstacle']>>>();

  /** By message, the block that says it. A fault that all buttons share is said once on a page. */
  private readonly speakers = new WeakMap<Page, Map<string, string>>();

  constructor(
    private readonly ctx: PluginContext,
    private readonly launcher: Launcher,
  ) {}

  renderer(
    language: string,
    optionsOf: (data: AgentBlock) => ButtonOptions,
  ): BlockRenderer<AgentBlock, ButtonState> {
    return {
      language,
      load: (data, block) => this.load(data, block, optionsOf(data)),
      faults: (data, { obstacle }) => [
        ...misspeltKeys(data),
        ...(obstacle?.key ? [{ key: obstacle.key, message: obstacle.message }] : []),
      ],
      render: (data, block, state) => this.render(data, block, state, optionsOf(data)),
      handle: (data, event) => this.handle(data, event, optionsOf(data)),
      publish: (data, block) => this.publish(data, block, optionsOf(data)),
    };
  }

  private async publish(data: AgentBlock, block: BlockContext, { action }: ButtonOptions): Promise<Html> {
    const prompt = await this.request(data, { block, form: {}, values: {} }, { action })
      .then(request => this.launcher.prompts.asWritten(request))
      .then(
        text =>
          html`<pre tabindex="0"><code>${text
            .split('\n')
            .slice(bodyLineOf(text) - 1)
            .join('\n')
            .trim()}</code></pre>`,
        error => {
          if (!(error instanceof WorkbenchError)) throw error;
          return html`<p class="agent-obstacle">${error.reason}</p>`;
        },
      );
    return html`<details class="agent-prompt"><summary>${PLAY}${data.label} <span class="muted">Agent prompt</span></summary>${prompt}</details>`;
  }

  runsOf(block: BlockContext): AgentRun[] {
    return this.launcher.runs.list().filter(({ origin }) => origin === originOf(block));
  }

  private async load(data: AgentBlock, block: BlockContext, options: ButtonOptions): Promise<ButtonState> {
    const known = this.obstacles.get(block.page) ?? new Map<string, Promise<ButtonState['obstacle']>>();
    const name = JSON.stringify([data.profile, data.prompt, options.action]);
    this.obstacles.set(block.page, known);
    if (!known.has(name)) known.set(name, this.obstacleOf(data, block, options));
    return { running: this.runsOf(block), obstacle: await known.get(name) };
  }

  private async obstacleOf(
    data: AgentBlock,
    block: BlockContext,
    options: ButtonOptions,
  ): Promise<ButtonState['obstacle']> {
    if (!this.ctx.project.isTrusted()) return { message: 'Agents do not run in Restricted Mode.' };
    let key: string | undefined;
    try {
      const request = await this.request(data, { block, form: {}, values: {} }, options);
      const config = await this.launcher.agentsFile.read();
      if (config.agents.length > 0 && request.profile === data.profile && !config.profiles.has(data.profile))
        key = 'profile';
      candidatesFor(config, request);
      if ('id' in request.prompt) {
        if (request.prompt.id === data.prompt) key = 'prompt';
        await this.launcher.prompts.requirePath(request.prompt.id);
      }
      return undefined;
    } catch (error) {
      if (!(error instanceof WorkbenchError)) throw error;
      const { path, line, remedy } = error.details;
      return { message: error.reason, path, line, remedy, key };
    }
  }

  private obstacleAt({ page, id }: BlockContext, state: ButtonState | undefined): ButtonState['obstacle'] {
    const obstacle = state?.obstacle;
    if (!obstacle || obstacle.key) return obstacle;
    const speakers = this.speakers.get(page) ?? new Map<string, string>();
    this.speakers.set(page, speakers.has(obstacle.message) ? speakers : speakers.set(obstacle.message, id));
    return speakers.get(obstacle.message) === id ? obstacle : undefined;
  }

  private render(
    data: AgentBlock,
    block: BlockContext,
    state: ButtonState | undefined,
    { look, messageVariable }: ButtonOptions,
  ): Html {
    const { message, path, line, remedy } = this.obstacleAt(block, state) ?? {};
    const fix =
      remedy && html` <button type="button" class="secondary" data-event="remedy">${remedy.label}</button>`;
    const asks = messageVariable !== undefined;
    const click = asks ? html`data-opens-overlay aria-haspopup="dialog"` : html`data-event="launch"`;
    const preview = html`<button type="button" class="agent-quiet" data-event="preview">Show prompt</button>`;
    const place = path && html`<a href="#" data-event="mend">${path}${line && `:${line}`}</a> `;
    const notes = [...misspeltKeys(data).map(slip => slip.message), describeUnfilled(data)];
    return html`<div class="agent-row">
        <button type="button" class="agent-launch agent-${look}" ${click}>${PLAY}${data.label}</button>
        ${!asks && preview}${this.renderRuns(state?.running ?? [])}
      </div>
            ${message && html`<p class="agent-obstacle">${place}${message}${fix}</p>`}${notes.map(note => note && html`<p class="agent-obstacle">${note}</p>`)}`;
  }

  renderRuns(runs: readonly AgentRun[]): Html {
    const chips = runs.map(
      ({ id, agent }) =>
        html`<button type="button" class="agent-running" data-event="reveal" data-value="${id}" title="Show its terminal">${agent} is running</button>`,
    );
    return html`<span class="agent-runs" role="status">${chips}</span>`;
  }

  async handle(data: AgentBlock, event: BlockEvent, options: ButtonOptions): Promise<void> {
    const { ui } = this.ctx;
    if (event.name === 'reveal') return this.launcher.runs.reveal(event.values.value?.text ?? '');
    if (event.name === 'mend') {
      const { obstacle } = await this.load(data, event.block, options);
      if (obstacle?.path) await ui.openSource(obstacle.path, obstacle.line);
    } else if (event.name === 'remedy') {
      const { remedy } = (await this.load(data, event.block, options)).obstacle ?? {};
      if (remedy) await this.ctx.actions.run(remedy.action, remedy.input ?? {}, event.call);
    } else if (event.name === 'preview') {
      const { text, unresolved } = await this.launcher.prompts.resolve(
        await this.request(data, event, options),
      );
      await ui.showText(`Prompt for ${data.label}.md`, text);
      if (unresolved.length > 0) ui.notify('warning', describeUnresolved(unresolved));
    } else if (event.name === 'launch') {
      const unfilled = describeUnfilled(data, event.form);
      if (unfilled) ui.notify('warning', unfilled);
      await this.launcher.launch({
        ...(await this.request(data, event, options)),
        signal: event.call.signal,
      });
    }
  }

  private async request(
    data: AgentBlock,
    { block, form, values }: Pick<BlockEvent, 'block' | 'form' | 'values'>,
    { action, messageVariable }: Omit<ButtonOptions, 'look'>,
  ): Promise<LaunchRequest> {
    const fields = { ...form };
    const message = values.message?.text.trim();
    if (messageVariable && message) fields[messageVariable] = { ...values.message, text: message };
    const typed: Variables = Object.fromEntries(
      Object.entries(fields).map(([name, { text }]) => [name, text]),
    );
    const mentioned = Object.values(fields).flatMap(({ mentions = [] }) => mentions.map(({ path }) => path));
    const context = {
      profile: data.profile,
      title: titleOf(block, data.label),
      subject: subjectOf(block),
      origin: originOf(block),
      mentions: [...new Set(mentioned)],
    };
    const { input, ...keys } = data;
    const request = (action &&
      (await this.launcher.actionsFile.request(action, {
        ...context,
        path: block.page.path,
        variables: { ...toVariables({ ...keys, ...input }, JSON.stringify), ...typed },
      }))) || { ...context, prompt: { id: data.prompt }, variables: { ...toVariables(input), ...typed } };
    // A blank overlay leaves no placeholder behind.
    return messageVariable
      ? { ...request, variables: { [messageVariable]: '', ...request.variables } }
      : request;
  }
}
