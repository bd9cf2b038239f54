import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText, replaceFile, type Project } from '../../../src/api';
import type { Draft } from '../view/messages';

/** Unsaved edits, by memory id. The editor's storage may not be flushed before a reload, so they are kept in a file. */
export class Drafts {
  private readonly file: string;
  private readonly byId: Map<string, Draft>;

  constructor({ dataFolder, root }: Project) {
    const name = createHash('sha256').update(root).digest('hex').slice(0, 16);
    this.file = join(dataFolder, 'memory-drafts', `${name}.json`);
    try {
      this.byId = new Map(JSON.parse(decodeText(readFileSync(this.file))) as [string, Draft][]);
    } catch {
      this.byId = new Map();
    }
  }

  get(id: string): Draft | undefined {
    return this.byId.get(id);
  }

  latestId(): string | undefined {
    return [...this.byId.keys()].at(-1);
  }

  set(id: string, draft: Draft | undefined): void {
    const hadOne = this.byId.delete(id);
    if (draft && draft.text !== draft.base) this.byId.set(id, draft);
    else if (!hadOne) return;
    replaceFile(this.file, JSON.stringify([...this.byId]), { mode: 0o600 });
  }
}
