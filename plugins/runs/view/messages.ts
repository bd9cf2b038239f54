export type ToPanel =
  | { type: 'page'; id: string; html: string }
  /** The message was taken, so its draft can go. */
  | { type: 'sent'; text: string };

export type FromPanel =
  { type: 'ready' } | { type: 'click'; name: string; value: string } | { type: 'send'; text: string };

/** What outlives a hidden tab and a reload. */
export interface PanelState {
  id: string;
  draft: string;
}
