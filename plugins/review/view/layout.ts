const GAP = 8;
const NARROWEST_WITH_MARGIN = 700;

/** The text that each card is about, in the page's order. An outdated thread has none. */
type Passages = Map<HTMLElement, HTMLElement | undefined>;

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

/** Sets each card level with its passage, below the one before it. */
function placeBeside(main: HTMLElement, passages: Passages): void {
  let free = 0;
  for (const [card, passage] of passages) {
    const top = Math.max(
      free,
      passage ? passage.getBoundingClientRect().top - main.getBoundingClientRect().top : GAP,
    );
    card.style.top = `${top}px`;
    free = top + card.offsetHeight + GAP;
  }
}

/** The cards under each passage. A table has no room between its rows. */
function stacksOf(passages: Passages): Map<HTMLElement, HTMLElement[]> {
  const stacks = new Map<HTMLElement, HTMLElement[]>();
  for (const [card, passage] of passages) {
    const above = passage?.closest('table') ?? passage;
    if (above) stacks.set(above, [...(stacks.get(above) ?? []), card]);
  }
  return stacks;
}

/** Makes room under each passage for its cards. They stay in the margin's element, which the page redraws. */
function placeBelow(main: HTMLElement, stacks: ReadonlyMap<HTMLElement, HTMLElement[]>): void {
  for (const above of main.querySelectorAll<HTMLElement>('.above-threads'))
    if (!stacks.has(above)) above.classList.remove('above-threads');
  for (const [above, cards] of stacks) {
    const room = cards.reduce((sum, card) => sum + card.offsetHeight + GAP, GAP);
    above.classList.add('above-threads');
    above.style.setProperty('--thread-room', `${room}px`);
  }
  for (const [above, cards] of stacks) {
    let top = above.getBoundingClientRect().bottom - main.getBoundingClientRect().top + GAP;
    for (const card of cards) {
      card.style.top = `${top}px`;
      top += card.offsetHeight + GAP;
    }
  }
}

/** Sets each card beside its text, or below it in a narrow page. */
export function layOutCards(main: HTMLElement, margin: HTMLElement): void {
  const cards = [...margin.querySelectorAll<HTMLElement>('.thread:not([hidden])')];
  const hasMargin = cards.length > 0 && document.body.clientWidth >= NARROWEST_WITH_MARGIN;
  main.classList.toggle('has-margin', hasMargin);
  for (const marked of main.querySelectorAll('.commented')) marked.classList.remove('commented');
  const blocks = cards.length > 0 ? [...main.querySelectorAll<HTMLElement>('[data-line]')] : [];
  const lineOf = (card: HTMLElement): number => {
    const parent =
      card.dataset.answers && cards.find(({ dataset }) => dataset.thread === card.dataset.answers);
    return Number((parent || card).dataset.from ?? 0);
  };
  const passages: Passages = new Map();
  for (const card of cards.sort((a, b) => lineOf(a) - lineOf(b))) {
    const line = lineOf(card);
    const passage =
      blocks.findLast(block => linesOf(block).from <= line && line <= linesOf(block).to) ??
      blocks.findLast(block => linesOf(block).from <= line);
    if (!card.matches('.resolved')) passage?.classList.add('commented');
    card.classList.toggle('below', !hasMargin && passage !== undefined);
    passages.set(card, passage);
  }
  placeBelow(main, hasMargin ? new Map() : stacksOf(passages));
  if (hasMargin) placeBeside(main, passages);
}
