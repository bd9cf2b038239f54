// At the page's widest, no block of text is shorter than these make it.
const LINE_PX = 22;
const GAP_PX = 14;
const CHARACTERS_A_LINE = 140;
const LONGEST_WAIT_MS = 50;

/** Lets the top of a page be painted before the rest is laid out, which is most of the cost of opening it. */
export class FirstScreen {
  /** What waits for the first paint. Undefined once that is over. */
  private waiting: (() => void)[] | undefined;

  constructor(private readonly container: HTMLElement) {}

  /** Leaves out what cannot be in view until the page has been painted, and then calls `finish`. */
  paintThen(finish: () => void): void {
    let room = window.innerHeight;
    const firstHidden = [...this.container.children].find(({ textContent }) => {
      if (room < 0) return true;
      room -= GAP_PX + LINE_PX * Math.ceil((textContent?.length ?? 0) / CHARACTERS_A_LINE);
      return false;
    });
    firstHidden?.toggleAttribute('data-below-fold', true);
    this.waiting = [() => firstHidden?.removeAttribute('data-below-fold'), finish];
    const whenIdle = (): number => requestIdleCallback(() => this.complete(), { timeout: LONGEST_WAIT_MS });
    // The editor keeps a page hidden until it has loaded, so the first frame may show nothing.
    requestAnimationFrame(() => requestAnimationFrame(whenIdle));
  }

  afterPaint(work: () => void): void {
    if (!this.waiting?.push(work)) work();
  }

  /** For whatever needs the whole page sooner. */
  complete(): void {
    const { waiting = [] } = this;
    this.waiting = undefined;
    for (const work of waiting) work();
  }
}
