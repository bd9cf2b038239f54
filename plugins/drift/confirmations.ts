import { posix } from 'node:path';
import { isRecord, parseJsonObject, type Item, type PluginContext } from '../../src/api';
import { EVIDENCE_FOLDER, EVIDENCE_FORMAT, recordPath, type History } from '../citations/contract';
import { keepLater, keepOurs, type MergeFormat, type Sides } from '../resolve/contract';

const FOLDER = 'confirmed';

/** By file, the blobs that someone has seen an item hold for. `null` stands for no file. */
export type Confirmed = Record<string, (string | null)[]>;

/** Throws for a damaged record, which then confirms nothing and is not written over. */
function parse(text: string, path: string): { owner: unknown; files: Confirmed } {
  const { item: owner, files } = parseJsonObject(text, path, EVIDENCE_FORMAT);
  const entries = Object.entries(isRecord(files) ? files : {}).filter(([, blobs]) => Array.isArray(blobs));
  return { owner, files: Object.fromEntries(entries) as Confirmed };
}

const isNamedByFile = ({ id, path }: Item): boolean => posix.parse(path).name === id;

/** A record goes by its item's number. Where another item has, or had, that number and its record, it goes by the full id. */
export class Confirmations {
  private constructor(
    private readonly ctx: PluginContext,
    private readonly history: History,
    private readonly paths: ReadonlySet<string>,
  ) {}

  static async open(ctx: PluginContext, history: History): Promise<Confirmations> {
    const folder = `${EVIDENCE_FOLDER}/${FOLDER}`;
    const paths = (await ctx.files.children(folder)).map(({ name }) => `${folder}/${name}`);
    return new Confirmations(ctx, history, new Set(paths));
  }

  async of(item: Item): Promise<Confirmed> {
    return (this.paths.size > 0 && (await this.recordOf(item))?.files) || {};
  }

  /** Contents are recorded, and not a commit, so that a confirmation outlives a rebase. */
  async add(item: Item, by: string, seen: Confirmed): Promise<string> {
    // It is kept under the committed id, which every later move leads back to.
    const { id, name } = (isNamedByFile(item) && this.formerNamesOf(item).at(-1)) || item;
    const { kind } = item;
    const [shared, own] = [recordPath(FOLDER, { kind, id, name }), recordPath(FOLDER, { kind, id })];
    const path = (await this.recordOf(item))?.path ?? (this.paths.has(shared) ? own : shared);
    const at = new Date().toISOString();
    const change = (text: string | undefined): string => {
      const files = { ...(text && parse(text, path).files), ...seen };
      return `${JSON.stringify({ ...EVIDENCE_FORMAT, item: `${kind}:${id}`, by, at, files }, undefined, 2)}\n`;
    };
    await this.ctx.files.edit([{ path, change }]);
    return path;
  }

  /** It may lie under an id or a number that the item had before. */
  private async recordOf(item: Item): Promise<{ path: string; files: Confirmed } | undefined> {
    const names = [item, ...this.formerNamesOf(item)];
    const paths = names.flatMap(({ id, name }) => [{ id }, { id, name }]);
    for (const path of new Set(paths.map(named => recordPath(FOLDER, { kind: item.kind, ...named })))) {
      if (!this.paths.has(path)) continue;
      const { owner, files } = await this.ctx.files
        .read(path)
        .then(text => parse(text, path))
        .catch(() => ({ owner: undefined, files: {} }));
      const isOwn = names.some(({ id }) => owner === `${item.kind}:${id}`);
      const mayBeOwn = !names.some(({ name }) => name && this.history.isShared(name));
      if (isOwn || (mayBeOwn && !(await this.isKnown(owner)))) return { path, files };
    }
    return undefined;
  }

  /** The latest comes last. */
  private formerNamesOf({ path }: Item): Pick<Item, 'id' | 'name'>[] {
    const newestFirst = new Set(
      this.history
        .lineageOf(path)
        .map(version => version.path)
        .reverse(),
    );
    return [...newestFirst].reverse().flatMap(former => {
      const name = this.history.itemNameAt(former);
      return name ? [{ id: posix.parse(former).name, name }] : [];
    });
  }

  /** Whether an item has this key, or had it in a commit. If not, it was renamed before it was committed. */
  private async isKnown(key: unknown): Promise<boolean> {
    if (typeof key !== 'string') return false;
    const id = key.slice(key.indexOf(':') + 1);
    return (await this.ctx.catalog.find(key)).length > 0 || this.history.matching(`**/${id}.md`).length > 0;
  }
}

export const MERGE_FORMAT: MergeFormat = {
  syntax: 'json',
  globs: () => [`${EVIDENCE_FOLDER}/${FOLDER}/*.json`],
  parse: (text, path) => parseJsonObject(text, path, EVIDENCE_FORMAT),
  tiebreaks: { item: keepOurs, by: keepOurs, at: keepLater },
  prepare(sides: Sides<{ item?: string }>) {
    // Two clones gave out one number, and each confirmed its own item. Theirs is flagged again.
    if (!sides.base && sides.ours.item !== sides.theirs.item) sides.theirs = sides.ours;
  },
  finish(merged: { by?: string }, sides: Sides<{ by?: string; at?: string }>) {
    merged.by = sides[keepLater(sides.ours.at, sides.theirs.at)].by;
  },
};
