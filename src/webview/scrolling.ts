import { post } from './bridge';
import type { ScrollPosition } from './messages';

function lineOf(element: Element): number {
  return Number(element.getAttribute('data-line'));
}

/** Scroll positions are source lines, so they survive edits, another window width and late-loading blocks. */
export class Scrolling {
  private readonly history: ScrollPosition[] = [];
  private readonly backButton = document.createElement('button');
  /** Where the page was sent, until the reader takes over. */
  private destination: (() => void) | undefined;
  /** The block at the top of the window, and the share of it that is scrolled past. */
  private reading: { element: Element; share: number } | undefined;
  private width: { outer: number; text: number | undefined } | undefined;

  constructor(private readonly container: HTMLElement) {
    window.addEventListener('scroll', () => this.scrolled(), { passive: true });
    new ResizeObserver(([entry]) => this.resized(entry?.contentRect.width)).observe(container);
    for (const type of ['wheel', 'keydown', 'pointerdown', 'touchstart']) {
      window.addEventListener(type, () => (this.destination = undefined), { capture: true, passive: true });
    }
    container.addEventListener('load', () => this.settle(), { capture: true });
    Object.assign(this.backButton, { className: 'jump-back secondary', textContent: '← Back', hidden: true });
    this.backButton.addEventListener('click', () => this.back());
    document.body.append(this.backButton);
  }

  restore(position: ScrollPosition): void {
    this.goTo(() => {
      const element = position.line > 0 ? this.blockAt(position.line, this.topLevel()) : undefined;
      window.scrollTo(
        0,
        (element ? element.getBoundingClientRect().top + window.scrollY : 0) + position.offset,
      );
    });
  }

  /** The editor's Go Back knows only whole pages, so a jump within one offers its own way back. */
  reveal(target: { anchor?: string; line?: number }, isJump: boolean): void {
    const find = (): Element | undefined =>
      document.getElementById(target.anchor ?? '') ??
      (target.line
        ? this.blockAt(target.line, [...this.container.querySelectorAll('[data-line]')])
        : undefined);
    const element = find();
    if (!element && !target.line) return;
    if (isJump) this.history.push(this.position());
    this.backButton.hidden = this.history.length === 0;
    element?.closest('details')?.setAttribute('open', '');
    this.goTo(() => (target.line === 1 && !target.anchor ? window.scrollTo(0, 0) : find()?.scrollIntoView()));
    if (isJump && element instanceof HTMLElement)
      Object.assign(element, { tabIndex: -1 }).focus({ preventScroll: true });
  }

  /** Goes to the destination again, after something above it changed height. */
  settle(): void {
    this.destination?.();
  }

  /** Keeps what is in view where it is while `change` edits the page. */
  holdStill<T>(change: () => T): T {
    // Asking an empty page for its scroll position would lay it out for nothing.
    const inView =
      !this.container.firstChild || window.scrollY === 0
        ? []
        : this.topLevel().slice(this.firstInView()).slice(0, 20);
    const tops = inView.map(element => element.getBoundingClientRect().top);
    this.destination = undefined;
    const result = change();
    const index = inView.findIndex(element => element.isConnected);
    const top = inView[index]?.getBoundingClientRect().top;
    if (top !== undefined) window.scrollBy(0, top - (tops[index] ?? top));
    if (inView.length > 0) post({ type: 'scrolled', position: this.position() });
    return result;
  }

  private goTo(destination: () => void): void {
    this.destination = destination;
    destination();
    this.noteReading();
  }

  private scrolled(): void {
    // At a new width the text has already moved, and is about to be put back.
    if (this.container.clientWidth === this.width?.outer) this.noteReading();
    post({ type: 'scrolled', position: this.position() });
  }

  private noteReading(): void {
    const elements = window.scrollY === 0 ? [] : this.topLevel();
    const element = elements[this.firstInView(elements)];
    const { top = 0, height = 0 } = element?.getBoundingClientRect() ?? {};
    this.reading = element && height > 0 ? { element, share: -top / height } : undefined;
  }

  /** The browser keeps the distance from the top, which at another width is another chapter. */
  private resized(text: number | undefined): void {
    const hasChanged = text !== this.width?.text;
    this.width = { outer: this.container.clientWidth, text };
    if (!hasChanged || !this.reading?.element.isConnected) return;
    const { top, height } = this.reading.element.getBoundingClientRect();
    window.scrollBy(0, top + this.reading.share * height);
  }

  private back(): void {
    const position = this.history.pop();
    this.backButton.hidden = this.history.length === 0;
    if (position) this.restore(position);
  }

  private topLevel(): Element[] {
    return [...this.container.children].filter(element => element.hasAttribute('data-line'));
  }

  private firstInView(elements = this.topLevel()): number {
    let [low, high] = [0, elements.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((elements[middle]?.getBoundingClientRect().bottom ?? 0) > 0) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  private position(): ScrollPosition {
    const elements = this.topLevel();
    const element = elements[this.firstInView(elements)];
    if (!element || window.scrollY === 0) return { line: 0, offset: window.scrollY };
    return { line: lineOf(element), offset: -element.getBoundingClientRect().top };
  }

  /** The last element that starts at or before `line`. The title stands above the frontmatter, so order is no guide. */
  private blockAt(line: number, elements: readonly Element[]): Element | undefined {
    return elements
      .filter(element => lineOf(element) <= line)
      .reduce<Element | undefined>(
        (best, element) => (best && lineOf(best) >= lineOf(element) ? best : element),
        undefined,
      );
  }
}
