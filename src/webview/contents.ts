import { post } from './bridge';
import type { TocEntry } from './messages';

const WIDE = window.matchMedia('(min-width: 960px)');
const FEWEST_ENTRIES = 3;

/** The table of contents. Until the reader chooses, it shows where there is room and enough to list. */
export class Contents {
  private entries: TocEntry[] = [];
  private choice: boolean | undefined;

  constructor(private readonly nav: HTMLElement) {
    WIDE.addEventListener('change', () => {
      this.layOut();
      this.markCurrent();
    });
    window.addEventListener('scroll', () => this.markCurrent(), { passive: true });
  }

  restore(choice: boolean | undefined): void {
    this.choice = choice;
  }

  show(headings: readonly TocEntry[]): void {
    const entries = headings.filter(({ level }, index) => level <= 4 && (level > 1 || index > 0));
    if (JSON.stringify(entries) !== JSON.stringify(this.entries) || !this.nav.firstChild) {
      this.entries = entries;
      const top = entries.reduce((least, { level }) => Math.min(least, level), 4);
      const links = entries.map(({ level, text, anchor }) =>
        Object.assign(document.createElement('a'), {
          href: `#${anchor}`,
          textContent: text,
          className: `depth-${level - top}`,
        }),
      );
      const title = Object.assign(document.createElement('p'), {
        textContent: links.length > 0 ? 'On this page' : 'No headings',
      });
      this.nav.replaceChildren(title, ...links);
    }
    this.layOut();
  }

  toggle(): void {
    this.choice = Boolean(this.nav.hidden);
    post({ type: 'toc', isShown: this.choice });
    this.layOut();
    this.markCurrent();
    if (this.choice) this.nav.querySelector('a')?.focus({ preventScroll: true });
  }

  private layOut(): void {
    this.nav.hidden = !(this.choice ?? (WIDE.matches && this.entries.length >= FEWEST_ENTRIES));
  }

  markCurrent(): void {
    if (this.nav.hidden) return;
    const isAbove = ({ anchor }: TocEntry): boolean =>
      (document.getElementById(anchor)?.getBoundingClientRect().top ?? 0) < 80;
    const below = this.entries.findIndex(entry => !isAbove(entry));
    const current = this.nav.querySelectorAll('a')[(below === -1 ? this.entries.length : below) - 1];
    const before = this.nav.querySelector('[aria-current]');
    if (current === before) return;
    before?.removeAttribute('aria-current');
    current?.setAttribute('aria-current', 'location');
    // A list that is longer than the window follows the reader, unless the reader is using it.
    if (current && !this.nav.matches(':hover'))
      this.nav.scrollTop = current.offsetTop - this.nav.clientHeight / 2;
  }
}
