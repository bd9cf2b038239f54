export type ToPanel =
  | { type: 'page'; id: string; html: string }
  /** Replaces the draft, if that is still `was`. */
  | { type: 'draft'; text: string; was: string };

export type FromPanel =
  | { type: 'ready' }
  | { type: 'click'; name: string; value: string }
  | { type: 'draft' | 'send'; text: string };

/** By which a tab finds its run after a reload. */
export interface PanelState {
  id: string;
}
