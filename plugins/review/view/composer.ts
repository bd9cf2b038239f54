import type { Fields, ViewBlock } from '../../../src/api/view';
import { focusLine, focusThread } from './layout';

const DRAFT_KEY = 'review comment';

/** New lines to comment on, or a thread to answer. */
type Subject = { from: number; to: number; quote: string } | { thread: string };

function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), properties);
}

/** The one box in which a comment is typed. Its text is a draft until the comment is stored. */
export class Composer {
  private readonly card = make('div', { className: 'thread composer', hidden: true });
  private readonly caption = make('p', { className: 'muted' });
  private readonly input = make('textarea', {
    rows: 3,
    ariaLabel: 'Comment',
    placeholder: 'Comment, with /tags if you like',
  });
  private readonly submitButton = make('button', { textContent: 'Add Comment', title: 'Ctrl+Enter' });
  private subject: Subject | undefined;

  constructor(
    private readonly block: ViewBlock,
    private readonly layOut: () => void,
  ) {
    const cancel = make('button', {
      className: 'secondary',
      textContent: 'Close',
      onclick: () => this.close(),
    });
    const buttons = make('div', { className: 'thread-buttons' });
    buttons.append(this.submitButton, cancel);
    this.card.dataset.keep = '';
    this.card.append(this.caption, this.input, buttons);
    block.element.append(this.card);
    this.submitButton.addEventListener('click', () => void this.submit());
    this.input.addEventListener('input', () => this.show(this.subject));
    this.input.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
      if (key === 'Escape') this.close();
      else if (key === 'Enter' && (ctrlKey || metaKey)) void this.submit();
    });
    const draft = block.page.drafts.get<{ subject?: Subject; text: string }>(DRAFT_KEY);
    this.input.value = draft?.text ?? '';
    if (draft) this.show(draft.subject);
  }

  open(subject: Subject): void {
    this.show(subject);
    this.input.focus();
  }

  /** The keyboard carries on from the thread that was answered, or from the text that was commented on. */
  private close(): void {
    const { subject, block } = this;
    const hadFocus = this.card.matches(':focus-within') || document.activeElement === document.body;
    this.show(undefined);
    if (!subject || !hadFocus) return;
    if ('thread' in subject) focusThread(block.element, subject.thread);
    else focusLine(block.element.parentElement as HTMLElement, subject.from);
  }

  private show(subject: Subject | undefined): void {
    const text = this.input.value;
    this.subject = subject;
    this.card.hidden = !subject;
    this.card.dataset.answers = subject && 'thread' in subject ? subject.thread : '';
    this.card.dataset.from = subject && 'from' in subject ? String(subject.from) : '0';
    this.caption.textContent =
      subject && 'quote' in subject
        ? `On “${subject.quote.slice(0, 60)}${subject.quote.length > 60 ? '…' : ''}”`
        : 'Reply';
    this.block.page.drafts.set(DRAFT_KEY, subject || text ? { subject, text } : undefined);
    this.layOut();
  }

  private async submit(): Promise<void> {
    const { subject } = this;
    if (!subject || this.submitButton.disabled) return;
    const where: Fields =
      'thread' in subject
        ? { value: { text: subject.thread } }
        : { from: { text: String(subject.from) }, to: { text: String(subject.to) } };
    this.submitButton.disabled = true;
    try {
      await this.block.send('thread' in subject ? 'reply' : 'comment', {
        ...where,
        body: { text: this.input.value },
      });
      this.input.value = '';
      this.close();
    } catch {
      // The host has shown the error, and the text stays for another try.
    } finally {
      this.submitButton.disabled = false;
    }
  }
}
