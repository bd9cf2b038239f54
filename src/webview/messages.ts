// All traffic between the extension and the preview page.
import type { Fields } from '../api/fields';

/** The source line of the first block in view, and how many pixels of it are scrolled past. */
export interface ScrollPosition {
  line: number;
  offset: number;
}

export interface PluginAssets {
  /** `confinedTo` names the plugin whose templates alone a sheet may style. */
  styles: { css: string; confinedTo?: string }[];
  /** Module URLs by plugin id. */
  scripts: Record<string, string>;
}

export interface TocEntry {
  level: number;
  text: string;
  anchor: string;
}

export interface Tick {
  line: number;
  isDone: boolean;
  /** That of the page on which it was made. */
  revision: string;
}

export type ToPage =
  | {
      type: 'page';
      html: string;
      revision: string;
      headings: TocEntry[];
      assets: PluginAssets;
      /** Only in the first message to a fresh page. */
      restore?: {
        scroll: ScrollPosition | undefined;
        drafts: Record<string, unknown>;
        isTocShown: boolean | undefined;
      };
    }
  /** `isJump`: the reader was elsewhere in this page, and may want to go back. */
  | { type: 'reveal'; anchor?: string; line?: number; isJump: boolean }
  | { type: 'toggleToc' }
  | { type: 'response'; id: number; result?: unknown; error?: string };

export type PageRequestMessage =
  | { kind: 'block'; blockId: string; name: string; values: Fields; fields: Record<string, Fields> }
  | { kind: 'action'; action: string; input: unknown };

export type FromPage =
  /** `hasPage`: it has drawn the page that came with its shell. */
  | { type: 'ready'; hasPage: boolean }
  | { type: 'scrolled'; position: ScrollPosition }
  /** One at a time, since another pane may show the same page. Without `value` it is removed. */
  | { type: 'draft'; key: string; value?: unknown }
  | { type: 'toc'; isShown: boolean }
  | { type: 'source'; line: number }
  | ({ type: 'tick' } & Tick)
  | { type: 'link'; target: string }
  | { type: 'external'; url: string }
  | { type: 'request'; id: number; request: PageRequestMessage };
