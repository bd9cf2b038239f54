import { isRecord, parseJsonObject, type Catalog, type Files, type Item } from '../../src/api';
import { EVIDENCE_FOLDER, EVIDENCE_FORMAT, recordPath } from '../citations/contract';
import type { Evidence } from './contract';

/** How an item came by a gated status. */
export interface Passage {
  at: string;
  by: string;
  met: string[];
  /** The code on which its checks had passed. */
  code?: string;
  override?: { reason: string; missing: string[] };
}

export type Named = Pick<Item, 'kind' | 'id' | 'name'>;

const pathByFullId = ({ kind, id }: Named): string => recordPath('gates', { kind, id });

const textOf = (record: object): string =>
  `${JSON.stringify({ ...EVIDENCE_FORMAT, ...record }, undefined, 2)}\n`;

function passagesIn({ statuses }: Record<string, unknown>): Record<string, Passage> {
  return Object.fromEntries(
    Object.entries(isRecord(statuses) ? statuses : {}).filter(([, passage]) => isRecord(passage)),
  ) as Record<string, Passage>;
}

/** The files under `.vector/evidence/`. A result's name holds its code's hash, so two branches never write the same one differently. */
export class Records {
  constructor(
    private readonly files: Files,
    private readonly catalog: Catalog,
  ) {}

  folderOf(check: string): string {
    return `${EVIDENCE_FOLDER}/checks/${check}`;
  }

  async result(check: string, code: string): Promise<Evidence | undefined> {
    const record = await this.read(`${this.folderOf(check)}/${code}.json`);
    return record.check === check && record.code === code ? (record as unknown as Evidence) : undefined;
  }

  async hasResults(check: string): Promise<boolean> {
    return (await this.files.children(this.folderOf(check))).length > 0;
  }

  async addResult(evidence: Evidence): Promise<string> {
    const path = `${this.folderOf(evidence.check)}/${evidence.code}.json`;
    await this.files.edit([{ path, change: () => textOf(evidence) }]);
    return path;
  }

  /** A record goes by its item's number. Where another item has that number and its record, it goes by the full id. */
  async pathOf(item: Named): Promise<string> {
    const [shared, own] = [recordPath('gates', item), pathByFullId(item)];
    if (shared === own || (await this.read(own)).item !== undefined) return own;
    const { item: owner } = await this.read(shared);
    const isOthers = typeof owner === 'string' && owner !== `${item.kind}:${item.id}`;
    return isOthers && (await this.catalog.find(owner)).length > 0 ? own : shared;
  }

  /** The key that the item had when its record was written. */
  async ownerOf(item: Named): Promise<unknown> {
    return (await this.read(await this.pathOf(item))).item;
  }

  async passages(item: Named): Promise<Record<string, Passage>> {
    return passagesIn(await this.read(await this.pathOf(item)));
  }

  /** Those of the items that have a record. */
  async recorded(items: readonly Item[]): Promise<Item[]> {
    const folder = `${EVIDENCE_FOLDER}/gates`;
    // A folder that cannot be read proves nothing, like a damaged record.
    const children = await this.files.children(folder).catch(() => []);
    const paths = new Set(children.map(({ name }) => `${folder}/${name}`));
    if (paths.size === 0) return [];
    return items.filter(item => paths.has(recordPath('gates', item)) || paths.has(pathByFullId(item)));
  }

  /** Follows an item that gets another id or number. */
  async carry(from: Named, to: Named): Promise<void> {
    if (from.id === to.id && from.name === to.name) return;
    if ((await this.pathOf(from)) === (await this.pathOf(to))) return;
    for (const [status, passage] of Object.entries(await this.passages(from))) {
      await this.setPassage(to, status, passage);
      await this.setPassage(from, status, undefined);
    }
  }

  /** Undefined forgets the passage, as when a task is reopened. */
  async setPassage(item: Named, status: string, passage: Passage | undefined): Promise<string> {
    const path = await this.pathOf(item);
    const change = (text: string | undefined): string | undefined => {
      // Writing over a damaged record would lose its overrides.
      const { [status]: old, ...others } = passagesIn(
        text ? parseJsonObject(text, path, EVIDENCE_FORMAT) : {},
      );
      if (!old && !passage) return text;
      const statuses = passage ? { ...others, [status]: passage } : others;
      return Object.keys(statuses).length > 0
        ? textOf({ item: `${item.kind}:${item.id}`, statuses })
        : undefined;
    };
    await this.files.edit([{ path, change }]);
    return path;
  }

  /** A damaged record proves nothing. Validation reports it. */
  private read(path: string): Promise<Record<string, unknown>> {
    return this.files
      .read(path)
      .then(text => parseJsonObject(text, path, EVIDENCE_FORMAT))
      .catch(() => ({}));
  }
}
