// A card grows with its title. The layout needs its height before it is drawn, and one out of view never is.
import type { Card } from '../model/drawing';
import { CARD } from '../model/layout';

/** A title of up to this many characters fits the two lines that every card has. */
const SHORT_TITLE = 20;
const TWO_LINES = 32;

const measured = new Map<string, number>();

function measure(title: string): number {
  const probe = Object.assign(document.createElement('strong'), {
    className: 'card-title',
    textContent: title,
  });
  const { offsetHeight } = document.body.appendChild(probe);
  probe.remove();
  // Nothing has a height in a hidden page.
  if (offsetHeight > 0) measured.set(title, offsetHeight);
  return offsetHeight;
}

export function heightOf({ title }: Card): number {
  if (title.length <= SHORT_TITLE) return CARD.height;
  return CARD.height + Math.max(0, (measured.get(title) ?? measure(title)) - TWO_LINES);
}

export const withHeight = (card: Card): Card & { height: number } => ({ ...card, height: heightOf(card) });
