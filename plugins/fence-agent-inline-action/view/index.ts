import { defineView, type MountedBlock, type ViewBlock } from '../../../src/api/view';
import type { ChatInput, ChatInputs } from '../../chat-input/view/contract';
import { OverlayMemory } from './overlay-memory';

const OPENER = '[data-opens-overlay]';

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), properties);
}

/** Asks for a message. Closing it keeps the text; only a launch that succeeded clears it. */
class Overlay implements MountedBlock {
  private readonly slot: HTMLElement;
  private readonly label: string;
  private readonly memory: OverlayMemory;
  private draftKey: string | undefined;
  private panel: HTMLElement | undefined;
  private input: ChatInput | undefined;
  private isBusy = false;

  constructor(private readonly block: ViewBlock) {
    this.slot = block.element.querySelector('.agent-overlay-slot') as HTMLElement;
    this.label = this.slot.dataset.label ?? '';
    this.memory = new OverlayMemory(block, this.label);
    const remembered = this.memory.recall();
    this.draftKey = remembered?.draftKey;
    block.element.addEventListener('click', ({ target }) => {
      if (!(target instanceof Element) || !target.closest(OPENER)) return;
      if (this.panel) this.close();
      else void this.open().then(() => this.focus());
    });
    // Typing goes on where it was when an edit replaced the block, which left the focus nowhere.
    const tookFocus = document.hasFocus() && document.activeElement === document.body;
    if (remembered?.isOpen) void this.open().then(() => tookFocus && this.input?.focus());
    this.update();
  }

  update(): void {
    this.block.element.querySelector(OPENER)?.setAttribute('aria-expanded', String(this.panel !== undefined));
  }

  dispose(): void {
    this.input?.dispose();
    this.panel?.remove();
    this.input = this.panel = undefined;
  }

  private async open(): Promise<void> {
    const inputs = await this.block.page.use<ChatInputs>('chat-input');
    if (this.panel) return;
    const { label } = this;
    const draftKey =
      (this.draftKey ??= `agent-overlay:${crypto.getRandomValues(new Uint32Array(2)).join('-')}`);
    this.panel = element('div', { className: 'agent-overlay', role: 'dialog', ariaLabel: label });
    const field = element('div', {});
    this.panel.append(field, this.buttons());
    this.slot.append(this.panel);
    this.input = inputs.create(field, {
      label: `Message for the agent: ${label}`,
      placeholder: 'Tell the agent what you want. Type @ to mention a file.',
      draftKey,
      onSubmit: () => void this.send('launch'),
      onEscape: () => this.close(),
    });
    this.memory.store({ draftKey, label, isOpen: true });
    this.update();
  }

  private focus(): void {
    this.input?.focus();
    this.panel?.scrollIntoView({ block: 'nearest' });
  }

  private buttons(): HTMLElement {
    const button = (
      textContent: string,
      className: string,
      title: string,
      onclick: () => unknown,
    ): HTMLElement => element('button', { type: 'button', textContent, className, title, onclick });
    const row = element('div', { className: 'agent-row' });
    row.append(
      button('Run', '', 'Ctrl+Enter or Cmd+Enter', () => this.send('launch')),
      button('Cancel', 'secondary', 'Esc. Your text is kept.', () => this.close()),
      button('Show prompt', 'agent-quiet', 'What the agent would get', () => this.send('preview')),
    );
    row.addEventListener('keydown', ({ key }) => key === 'Escape' && this.close());
    return row;
  }

  private close({ refocus = true } = {}): void {
    const { draftKey, label } = this;
    const hasText = Boolean(this.input?.value().text);
    this.memory.store(hasText && draftKey ? { draftKey, label, isOpen: false } : undefined);
    this.dispose();
    this.update();
    if (refocus) this.block.element.querySelector<HTMLElement>(OPENER)?.focus();
  }

  private async send(event: 'launch' | 'preview'): Promise<void> {
    if (!this.input || this.isBusy) return;
    const message = this.input.value();
    this.isBusy = true;
    try {
      await this.block.send(event, { message });
      // What was typed while the launch was under way has not been sent.
      if (event !== 'launch' || this.input?.value().text !== message.text) return;
      this.input.clear();
      this.close({ refocus: false });
    } catch {
      // The host has shown the error, and the text stays for another try.
    } finally {
      this.isBusy = false;
    }
  }
}

const mount = (block: ViewBlock): MountedBlock => new Overlay(block);

export default defineView({ blocks: { 'vector-agent-inline-action': mount, 'heading-agent': mount } });
