const GAP = 8;
const NARROWEST_WITH_MARGIN = 700;

function linesOf(element: HTMLElement): { from: number; to: number } {
  return { from: Number(element.dataset.line), to: Number(element.dataset.endLine ?? element.dataset.line) };
}

export interface SelectedLines {
  from: number;
  to: number;
  text: string;
  box: DOMRect;
}

/** The source lines of the blocks that the selection touches. */
export function selectedLines(main: HTMLElement): SelectedLines | undefined {
  const selection = getSelection();
  const text = selection?.toString().trim();
  if (!selection || !text) return undefined;
  const range = selection.getRangeAt(0);
  const blockOf = (node: Node): HTMLElement | null | undefined =>
    (node instanceof Element ? node : node.parentElement)?.closest<HTMLElement>('[data-line]');
  const first = blockOf(range.startContainer);
  // A triple click ends at the very start of the next block.
  const last = (range.endOffset > 0 && blockOf(range.endContainer)) || first;
  if (
    !first ||
    !last ||
    !main.contains(first) ||
    document.activeElement?.matches('input, textarea, [contenteditable]')
  )
    return undefined;
  const [start, end] = [linesOf(first), linesOf(last)];
  return {
    from: Math.min(start.from, end.from),
    to: Math.max(start.to, end.to),
    text,
    box: range.getBoundingClientRect(),
  };
}

export function focusThread(margin: HTMLElement, id: string): void {
  if (!document.hasFocus()) return;
  margin
    .querySelector<HTMLElement>(`[data-thread="${CSS.escape(id)}"] button`)
    ?.focus({ preventScroll: true });
}

export function focusLine(main: HTMLElement, line: number): void {
  const passage = [...main.querySelectorAll<HTMLElement>(`[data-line="${line}"]`)].at(-1);
  if (passage && document.hasFocus()) Object.assign(passage, { tabIndex: -1 }).focus();
}

/** Sets each card beside its text, below the one before it. In a narrow page the cards stay at the end. */
export function layOutCards(main: HTMLElement, margin: HTMLElement): void {
  const cards = [...margin.querySelectorAll<HTMLElement>('.thread:not([hidden])')];
  main.classList.toggle('has-margin', cards.length > 0 && document.body.clientWidth >= NARROWEST_WITH_MARGIN);
  for (const marked of main.querySelectorAll('.commented')) marked.classList.remove('commented');
  const blocks = cards.length > 0 ? [...main.querySelectorAll<HTMLElement>('[data-line]')] : [];
  const lineOf = (card: HTMLElement): number => {
    const parent =
      card.dataset.answers && cards.find(({ dataset }) => dataset.thread === card.dataset.answers);
    return Number((parent || card).dataset.from ?? 0);
  };
  let free = 0;
  for (const card of cards.sort((a, b) => lineOf(a) - lineOf(b))) {
    const line = lineOf(card);
    const target =
      blocks.findLast(block => linesOf(block).from <= line && line <= linesOf(block).to) ??
      blocks.findLast(block => linesOf(block).from <= line);
    if (!card.matches('.resolved')) target?.classList.add('commented');
    if (target) card.dataset.quote = target.textContent.trim().slice(0, 200);
    const top = Math.max(
      free,
      target ? target.getBoundingClientRect().top - main.getBoundingClientRect().top : GAP,
    );
    card.style.top = `${top}px`;
    free = top + card.offsetHeight + GAP;
  }
}
