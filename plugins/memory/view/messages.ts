// What the detail view exchanges with the extension.

/** `base` is the content that the edit began from. */
export interface Draft {
  text: string;
  base: string;
}

export type ToPanel =
  | { type: 'page'; id: string; html: string; content: string; draft?: Draft }
  | { type: 'saved'; id: string }
  | { type: 'notice'; text: string; isError?: boolean };

export type FromPanel =
  | { type: 'ready' }
  /** A click on an element with `data-click`. */
  | { type: 'click'; id: string; name: string; value: string }
  | { type: 'draft'; id: string; draft?: Draft }
  | ({ type: 'save'; id: string } & Draft);
