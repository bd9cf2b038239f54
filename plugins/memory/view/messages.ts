// What the detail view exchanges with the extension.

export type ToPanel =
  | { type: 'page'; id: string; html: string; content: string }
  | { type: 'saved'; id: string }
  | { type: 'notice'; text: string; isError?: boolean };

export type FromPanel =
  | { type: 'ready' }
  /** A click on an element with `data-click`. */
  | { type: 'click'; id: string; name: string; value: string }
  /** `base` is the content that the edit began from. */
  | { type: 'save'; id: string; text: string; base: string };
