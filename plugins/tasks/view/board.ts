import type { FromPanel } from './messages';

const CARD = '.card';
const COLUMN = '.column';
const STEPS: Record<string, [across: number, down: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const all = (selector: string, within: ParentNode = document): HTMLElement[] => [
  ...within.querySelectorAll<HTMLElement>(selector),
];
const around = (target: EventTarget | null, selector: string): HTMLElement | undefined =>
  (target instanceof Element && target.closest<HTMLElement>(selector)) || undefined;

/** Dragging and the keyboard. Returns what to call after each patch. */
export function installBoard(post: (message: FromPanel) => void): () => void {
  let dragged: HTMLElement | undefined;
  let currentId = '';
  let lastFocused: HTMLElement | undefined;

  function move(card: HTMLElement, column: HTMLElement, above?: string): void {
    post({ type: 'move', id: card.dataset.key ?? '', status: column.dataset.status ?? '', above });
  }

  /** Tab stops at one card only. The arrows reach the others. */
  function rove(): void {
    const cards = all(CARD);
    const current = cards.find(({ id }) => id === currentId) ?? cards[0];
    for (const card of cards) card.tabIndex = card === current ? 0 : -1;
  }

  /** The editor gives the focus to the page, and not to what had it there. */
  function refocus(): void {
    if (!document.hasFocus() || document.activeElement !== document.body) return;
    const place = lastFocused?.isConnected ? lastFocused : all(CARD).find(({ tabIndex }) => tabIndex === 0);
    place?.focus({ preventScroll: true });
  }

  function cardBelow(column: HTMLElement, y: number): HTMLElement | undefined {
    return all(CARD, column).find(card => {
      const { top, height } = card.getBoundingClientRect();
      return y < top + height / 2;
    });
  }

  function clearMarks(): void {
    for (const marked of all('.drop-into, .drop-above')) marked.classList.remove('drop-into', 'drop-above');
  }

  document.addEventListener('dragstart', event => {
    dragged = around(event.target, CARD);
    event.dataTransfer?.setData('text/plain', dragged?.dataset.task ?? '');
  });
  document.addEventListener('dragend', () => {
    dragged = undefined;
    clearMarks();
  });
  document.addEventListener('dragover', event => {
    const column = around(event.target, COLUMN);
    clearMarks();
    if (!dragged || !column) return;
    event.preventDefault();
    column.classList.add('drop-into');
    cardBelow(column, event.clientY)?.classList.add('drop-above');
  });
  document.addEventListener('drop', event => {
    const column = around(event.target, COLUMN);
    if (!dragged || !column) return;
    event.preventDefault();
    const below = cardBelow(column, event.clientY);
    const cards = all(CARD, column);
    if (!cards.includes(dragged) || (below !== dragged && below !== cards[cards.indexOf(dragged) + 1]))
      move(dragged, column, below?.dataset.task ?? column.dataset.next ?? '');
  });

  document.addEventListener('focusin', ({ target }) => {
    currentId = around(target, CARD)?.id ?? currentId;
    lastFocused = target as HTMLElement;
    rove();
  });
  window.addEventListener('focus', refocus);
  document.addEventListener('keydown', event => {
    const card = around(event.target, CARD);
    const column = around(event.target, COLUMN);
    if (!card || !column || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === 'Enter' || event.key === ' ') {
      event.preventDefault();
      return card.click();
    }
    const [across, down] = STEPS[event.key] ?? [0, 0];
    if (across === 0 && down === 0) return;
    event.preventDefault();
    const cards = all(CARD, column);
    const row = cards.indexOf(card);
    const columns = all(COLUMN).filter(other => event.shiftKey || other.querySelector(CARD));
    if (!cards[row + down]) {
      // In a narrow page, the columns lie below each other.
      const next = columns[columns.indexOf(column) + down];
      if (!next || next.offsetLeft !== column.offsetLeft) return;
      return event.shiftKey
        ? move(card, next)
        : all(CARD, next)
            .at(down < 0 ? -1 : 0)
            ?.focus();
    }
    const beside = columns[columns.indexOf(column) + across];
    if (!beside) return;
    if (!event.shiftKey) (all(CARD, beside)[row + down] ?? all(CARD, beside).at(-1))?.focus();
    else if (across !== 0) move(card, beside);
    else move(card, column, cards[down < 0 ? row - 1 : row + 2]?.dataset.task ?? column.dataset.next ?? '');
  });

  return () => {
    rove();
    refocus();
  };
}
