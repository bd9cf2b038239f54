import type { ViewBlock } from '../../../src/api/view';

const KEY = 'agent-overlays';

export interface Remembered {
  /** Where the chat input keeps the text. */
  draftKey: string;
  label: string;
  isOpen: boolean;
}

/** Which overlays of the page are open or hold text, by block id. */
export class OverlayMemory {
  constructor(
    private readonly block: ViewBlock,
    private readonly label: string,
  ) {}

  /** An edit to a block or a heading changes its id, so the new block inherits from one that is gone. */
  recall(): Remembered | undefined {
    const all = this.all();
    if (all[this.block.id]) return all[this.block.id];
    const isGone = (id: string): boolean => !document.querySelector(`[data-block="${CSS.escape(id)}"]`);
    const [id, orphan] =
      Object.entries(all).find(([id, { label }]) => label === this.label && isGone(id)) ?? [];
    if (id === undefined) return undefined;
    this.store(undefined, id);
    this.store(orphan);
    return orphan;
  }

  store(state: Remembered | undefined, id = this.block.id): void {
    const { [id]: _old, ...others } = this.all();
    this.block.page.drafts.set(KEY, state ? { ...others, [id]: state } : others);
  }

  private all(): Record<string, Remembered> {
    return this.block.page.drafts.get(KEY) ?? {};
  }
}
