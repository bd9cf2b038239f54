import {
  definePlugin,
  html,
  type BlockContext,
  type Html,
  type Page,
  type PluginContext,
  type ResolvedLink,
} from '../../src/api';
import { AgentButtons, type AgentBlock, type AgentRun, type ButtonState } from '../agent-launcher/contract';

interface Settings {
  'heading-prompt': string;
  'heading-profile': string;
}

const HEADING_LABEL = 'Update section';
const SPARKLE = html`<svg viewBox="0 0 16 16" aria-hidden="true"><path d="M6.5 4 8 8l4 1.5L8 11l-1.5 4L5 11 1 9.5 5 8zM12.5 1v5M10 3.5h5" /></svg>`;

/** The browser part builds the overlay in here, where updates of the page leave it alone. */
function overlaySlot(label: string): Html {
  return html`<span class="agent-overlay-slot" data-keep data-label="${label}"></span>`;
}

function addHeadingAction(ctx: PluginContext<Settings>, buttons: AgentButtons): void {
  const { 'heading-prompt': prompt, 'heading-profile': profile } = ctx.settings;
  const blockFor = ({ page, heading }: BlockContext): AgentBlock => ({
    label: HEADING_LABEL,
    profile,
    prompt,
    input: { 'document-stem': page.item?.id, 'document-header': heading?.source },
  });
  // Looked up once for each rendering, and not for each heading.
  const prompts = new WeakMap<Page, Promise<ResolvedLink | undefined>>();
  ctx.pages.addSection<AgentRun[] | undefined>({
    id: 'heading-agent',
    place: 'heading',
    // Not a package's documents: they are copies, which the next sync would overwrite.
    appliesTo: ({ item }) =>
      (item !== undefined && !item.external && item.role === 'decision') ||
      (item?.type === 'task' && item.role === 'task'),
    async load(block) {
      if (!prompts.has(block.page)) prompts.set(block.page, ctx.catalog.resolve(prompt));
      return (await prompts.get(block.page))?.item ? buttons.runsOf(block) : undefined;
    },
    render: (_block, runs) =>
      runs
        ? html`<button type="button" class="heading-button heading-agent" data-opens-overlay aria-haspopup="dialog" aria-label="${HEADING_LABEL}" title="${HEADING_LABEL} with an agent">${SPARKLE}</button>${buttons.renderRuns(runs)}${overlaySlot(HEADING_LABEL)}`
        : html``,
    handle: event =>
      buttons.handle(blockFor(event.block), event, { look: 'link', messageVariable: 'prompt-message' }),
  });
}

export default definePlugin<Settings>({
  activate(ctx) {
    const buttons = ctx.use(AgentButtons);
    const button = buttons.renderer('vector-agent-inline-action', data => ({
      look: 'link',
      action: 'vector-action',
      messageVariable: String(data['prompt-field']),
    }));
    ctx.blocks.register<AgentBlock, ButtonState>({
      ...button,
      render: (data, block, state) =>
        html`<div>${button.render(data, block, state)}</div>${overlaySlot(data.label)}`,
    });
    addHeadingAction(ctx, buttons);
  },
});
