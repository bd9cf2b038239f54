// Tells which new file continues an item's file that has gone. git sees no rename before it is staged, and misses
// that of a short document, most of whose lines hold its id.
import { posix } from 'node:path';
import { giveWay, readFrontmatter } from '../../src/api';

/** Above this, texts are not compared, and only names count. */
const MAX_COMPARISONS = 10_000;
/** The share of its words that a moved item keeps, as git asks of a rename. */
const ALIKE = 0.5;
const ALIKE_WITH_SLUG = 0.3;
/** Documents from one template are all alike, so only the very same words count for more than a name. */
const WEIGHT = { sameWords: 2, slug: 1.1, name: 1, git: 0.1 };

export interface ItemFile {
  path: string;
  /** The item's name, such as `rfc-7`. */
  name: string;
  /** Absent for a working file. */
  blob?: string;
  /** Where git says that it went. */
  movedTo?: string;
}

export type TextsOf = (files: readonly ItemFile[]) => Promise<Map<ItemFile, string | undefined>>;

/** What a move leaves as it is. */
interface Substance {
  created: unknown;
  wordPairs: Set<string>;
}

/** What renumbering leaves of a name. */
export const seriesOf = ({ name }: ItemFile): string => name.replace(/-\d+$/, '-');
const slugOf = ({ path }: ItemFile): string => posix.basename(path).replace(/-\d+-/, '-\0-');

/** Leaves out the title and ids, which a rename rewrites. */
function substanceOf(text: string | undefined): Substance | undefined {
  if (text === undefined) return undefined;
  const { fields = {}, bodyOffset = 0 } = readFrontmatter(text) ?? {};
  const said = `${JSON.stringify(fields.files ?? '')}\n${text.slice(bodyOffset).replace(/^# .*/m, '')}`;
  const words = (said.match(/[\p{L}\p{N}_-]+/gu) ?? []).filter(word => !/-\d/.test(word));
  const wordPairs = new Set([...words, ''].map((word, at) => `${words[at - 1] ?? ''} ${word}`));
  return { created: fields.created ?? fields.created_at, wordPairs };
}

function likeness({ wordPairs: a }: Substance, { wordPairs: b }: Substance): number {
  return (2 * [...a].filter(pair => b.has(pair)).length) / (a.size + b.size);
}

/** Zero if they are two items. Otherwise the higher, the surer. */
function scoreOf(old: ItemFile, now: ItemFile, before?: Substance, after?: Substance): number {
  const [isNamesake, isRename] = [old.name === now.name, old.movedTo === now.path];
  // Two documents from one template are alike, but seldom of one day.
  if (!isNamesake && before?.created && after?.created && before.created !== after.created) return 0;
  const alike = before && after ? likeness(before, after) : 0;
  const hasSlug = slugOf(old) === slugOf(now);
  if (!isNamesake && !isRename && alike < (hasSlug ? ALIKE_WITH_SLUG : ALIKE)) return 0;
  return (
    (alike === 1 ? WEIGHT.sameWords : alike) +
    (hasSlug ? WEIGHT.slug : 0) +
    (isNamesake ? WEIGHT.name : 0) +
    (isRename ? WEIGHT.git : 0)
  );
}

function groupBy(files: Iterable<ItemFile>, keyOf: (file: ItemFile) => string): Map<string, ItemFile[]> {
  const groups = new Map<string, ItemFile[]>();
  for (const file of files) if (!groups.get(keyOf(file))?.push(file)) groups.set(keyOf(file), [file]);
  return groups;
}

/** Pairs the files that one change removed with those that it added, each at most once. */
export class Pairing {
  /** By each added file, the one that it continues. */
  readonly formers = new Map<ItemFile, ItemFile>();
  private readonly gone: Set<ItemFile>;
  private readonly added: Set<ItemFile>;

  constructor(gone: readonly ItemFile[], added: readonly ItemFile[]) {
    [this.gone, this.added] = [new Set(gone), new Set(added)];
    // Of two twins, one may have taken the other's id.
    const alone = [...groupBy(gone, ({ name }) => name).values()].filter(({ length }) => length === 1);
    this.pairBy(({ name, path }) => `${name}/${posix.basename(path)}`, alone.flat());
  }

  /** Reads the texts of all the changes at once, and only those whose names leave a doubt. */
  static async settle(pairings: readonly Pairing[], textsOf: TextsOf): Promise<void> {
    const doubts = pairings.flatMap(pairing => pairing.doubts().map(doubt => ({ pairing, ...doubt })));
    const files = doubts.flatMap(({ gone, added }) => [...gone, ...added]);
    const texts = files.length > 0 ? await textsOf(files) : undefined;
    for (const { pairing, gone, added } of doubts) {
      const substances = new Map([...gone, ...added].map(file => [file, substanceOf(texts?.get(file))]));
      const scored = [];
      for (const old of gone) {
        for (const now of added)
          scored.push({ old, now, score: scoreOf(old, now, substances.get(old), substances.get(now)) });
        await giveWay();
      }
      for (const { old, now, score } of scored.sort((a, b) => b.score - a.score))
        if (score > 0) pairing.pair(old, now);
    }
  }

  /** For each series, the files that only their texts can pair. The others are paired here. */
  private doubts(): { gone: ItemFile[]; added: ItemFile[] }[] {
    const addedTo = groupBy(this.added, seriesOf);
    return [...groupBy(this.gone, seriesOf)].flatMap(([series, gone]) => {
      const added = addedTo.get(series) ?? [];
      const isPlainRename = gone.length === 1 && added.length === 1 && gone[0]?.name === added[0]?.name;
      if (added.length === 0) return [];
      if (!isPlainRename && gone.length * added.length <= MAX_COMPARISONS) return [{ gone, added }];
      for (const keyOf of [
        ({ name }: ItemFile) => name,
        (file: ItemFile) => file.movedTo ?? file.path,
        slugOf,
      ])
        this.pairBy(keyOf, gone, added);
      return [];
    });
  }

  private pairBy(
    keyOf: (file: ItemFile) => string,
    gone: Iterable<ItemFile> = this.gone,
    added: Iterable<ItemFile> = this.added,
  ): void {
    const olds = groupBy(gone, keyOf);
    for (const [key, [now, another]] of groupBy(added, keyOf)) {
      const [old, rival] = olds.get(key) ?? [];
      if (old && now && !another && !rival) this.pair(old, now);
    }
  }

  private pair(old: ItemFile, now: ItemFile): void {
    if (this.added.has(now) && this.gone.delete(old) && this.added.delete(now)) this.formers.set(now, old);
  }
}
