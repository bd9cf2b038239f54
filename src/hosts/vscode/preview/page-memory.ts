import { readFileSync } from 'node:fs';
import { Subject, auditTime, concatMap, lastValueFrom } from 'rxjs';
import { decodeText, messageOf, replaceFile, type Log } from '../../../api';
import type { ScrollPosition } from '../../../webview/messages';

const MAX_PAGES = 300;
const SAVE_DELAY_MS = 50;

export interface Remembered {
  scroll?: ScrollPosition;
  drafts: Record<string, unknown>;
  variables?: Record<string, string>;
}

/**
 * Scroll positions and half-typed text, by page. A reused tab loses the webview's own state, and the editor's
 * storage may not be flushed before a reload, so they are kept in a file.
 */
export class PageMemory {
  private readonly pages: Map<string, Remembered>;
  private readonly changed$ = new Subject<void>();
  private readonly saving: Promise<void>;

  constructor(
    private readonly file: string,
    log: Log,
  ) {
    try {
      this.pages = new Map(JSON.parse(decodeText(readFileSync(file))) as [string, Remembered][]);
    } catch {
      this.pages = new Map();
    }
    const save = (): Promise<void> =>
      this.save().catch(error => log.warn(`Drafts were not saved: ${messageOf(error)}`));
    this.saving = lastValueFrom(this.changed$.pipe(auditTime(SAVE_DELAY_MS), concatMap(save)), {
      defaultValue: undefined,
    });
  }

  get(key: string): Remembered {
    return this.pages.get(key) ?? { drafts: {} };
  }

  update(key: string, change: Partial<Remembered>): void {
    const page = { ...this.get(key), ...change };
    this.pages.delete(key);
    this.pages.set(key, page);
    // The oldest page goes first, but never one that holds typed text.
    const spare =
      this.pages.size > MAX_PAGES &&
      [...this.pages].find(([, { drafts }]) => Object.keys(drafts).length === 0);
    if (spare) this.pages.delete(spare[0]);
    this.changed$.next();
  }

  setDraft(key: string, name: string, value: unknown): void {
    const { [name]: _old, ...others } = this.get(key).drafts;
    this.update(key, { drafts: value === undefined ? others : { ...others, [name]: value } });
  }

  move(from: string, to: string): void {
    const page = this.pages.get(from);
    if (page && from !== to && this.pages.delete(from)) this.update(to, page);
  }

  dispose(): Promise<void> {
    this.changed$.complete();
    return this.saving;
  }

  private async save(): Promise<void> {
    replaceFile(this.file, JSON.stringify([...this.pages]), { mode: 0o600 });
  }
}
