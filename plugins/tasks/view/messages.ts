// What the board and the search view exchange with the extension.

/** Patches the element with this id. */
export type ToPanel =
  { type: 'html'; id: string; html: string } | { type: 'fields'; fields: Record<string, string> };

export type FromPanel =
  | { type: 'ready' }
  /** A click on an element with `data-click`. */
  | { type: 'click'; name: string; value: string }
  /** With `above`, the card is also ranked: over that card, or last if it is empty. */
  | { type: 'move'; id: string; status: string; above?: string }
  | { type: 'fields'; fields: Record<string, string> };
