import { selectedLines, type SelectedLines } from './layout';

const STEPS: Record<string, number | undefined> = { ArrowUp: -1, ArrowDown: 1 };
const KEYS = '↑ ↓ move · Shift extends · Enter';

/** The smallest pieces of the page that have source lines and text. A list item counts even with a list inside it. */
function passagesOf(main: HTMLElement): HTMLElement[] {
  return [...main.querySelectorAll<HTMLElement>('[data-line]')].filter(
    element =>
      (!element.querySelector('[data-line]') ||
        (element.matches('li') && !element.querySelector(':scope > p'))) &&
      element.textContent.trim() !== '' &&
      element.checkVisibility(),
  );
}

/**
 * The Comment button below a selection. A page has no caret to select with, so while the button has the focus
 * the arrow keys move the selection from passage to passage.
 */
export class Offer {
  readonly button = Object.assign(document.createElement('button'), {
    className: 'comment-offer idle',
    textContent: 'Comment',
    ariaKeyShortcuts: 'C',
  });
  private ends: { anchor: HTMLElement; head: HTMLElement } | undefined;

  constructor(
    private readonly main: HTMLElement,
    signal: AbortSignal,
    accept: (selected: SelectedLines) => void,
  ) {
    const { button } = this;
    button.dataset.keep = '';
    button.append(Object.assign(document.createElement('small'), { textContent: KEYS }));
    document.addEventListener('selectionchange', () => this.follow(), { signal });
    window.addEventListener('resize', () => this.follow(), { signal });
    document.addEventListener('keydown', event => this.summon(event), { signal });
    // A press would otherwise clear the selection before the click.
    button.addEventListener('pointerdown', event => event.preventDefault());
    button.addEventListener('focus', ({ relatedTarget }) => this.begin(relatedTarget));
    button.addEventListener('blur', () => this.end());
    button.addEventListener('keydown', event => this.steer(event));
    button.addEventListener('click', () => {
      const selected = selectedLines(main);
      if (selected) accept(selected);
    });
  }

  private summon(event: KeyboardEvent): void {
    const { key, ctrlKey, metaKey, altKey, target } = event;
    if (key.toLowerCase() !== 'c' || ctrlKey || metaKey || altKey) return;
    if ((target as Element).closest('input, textarea, select, [contenteditable], [role="dialog"]')) return;
    event.preventDefault();
    this.button.focus({ preventScroll: true });
  }

  /** Starts from what is selected, as by Find; else from the passage in view that had the focus, or the first in view. */
  private begin(left: EventTarget | null): void {
    const passages = passagesOf(this.main);
    const selected = selectedLines(this.main);
    const inView = passages.filter(passage => {
      const { top } = passage.getBoundingClientRect();
      return top >= 0 && top < innerHeight;
    });
    const first = selected
      ? passages.findLast(({ dataset }) => Number(dataset.line) <= selected.from)
      : (inView.find(passage => passage === left) ??
        inView.find(passage => !passage.matches('.frontmatter')) ??
        passages.findLast(passage => passage.getBoundingClientRect().top < 0) ??
        passages[0]);
    if (!first) return;
    this.ends = { anchor: first, head: first };
    if (!selected) this.select(first, first);
  }

  private end(): void {
    // When the whole page loses the focus, the choice waits for it to come back.
    if (document.activeElement !== this.button && this.ends) getSelection()?.removeAllRanges();
  }

  private steer(event: KeyboardEvent): void {
    if (!this.ends) return;
    const { anchor, head } = this.ends;
    const step = STEPS[event.key];
    if (event.key === 'Escape') Object.assign(head, { tabIndex: -1 }).focus({ preventScroll: true });
    if (!step) return;
    event.preventDefault();
    const passages = passagesOf(this.main);
    // An edit may have replaced the passage.
    const at = head.isConnected
      ? passages.indexOf(head)
      : passages.findLastIndex(({ dataset }) => Number(dataset.line) <= Number(head.dataset.line));
    const next = passages[at + step];
    if (next) this.select(event.shiftKey && anchor.isConnected ? anchor : next, next);
  }

  private select(anchor: HTMLElement, head: HTMLElement): void {
    this.ends = { anchor, head };
    const isBackward = anchor.compareDocumentPosition(head) & Node.DOCUMENT_POSITION_PRECEDING;
    const [first, last] = isBackward ? [head, anchor] : [anchor, head];
    getSelection()?.setBaseAndExtent(first, 0, last, last.childNodes.length);
    this.follow();
    this.button.scrollIntoView({ block: 'nearest' });
    head.scrollIntoView({ block: 'nearest' });
  }

  private follow(): void {
    const { button } = this;
    const selected = selectedLines(this.main);
    button.classList.toggle('idle', !selected);
    button.ariaDescription = selected?.text.slice(0, 200) ?? null;
    if (!selected) return button.removeAttribute('style');
    const { top, left, width } = this.main.getBoundingClientRect();
    button.style.top = `${selected.box.bottom - top + 4}px`;
    button.style.left = `${Math.max(0, Math.min(selected.box.right - left - 40, width - button.offsetWidth))}px`;
  }
}
