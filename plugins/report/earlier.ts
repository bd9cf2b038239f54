// The items of the changed files as the base has them, found again after a move or a change of id.
import type { Item, PluginContext } from '../../src/api';
import { nameOf } from '../citations/contract';
import { Git, type ChangedFile } from '../git/contract';
import { textsBefore, type Branch } from './branch';

interface Earlier {
  /** An item as the base has it. */
  of(item: Item): Item | undefined;
  /** The base's items whose files are gone, without those that are lines of a list. */
  inDeletedFiles: Item[];
}

const nameIn = (item: Item): string => `${item.kind} ${item.role === 'thread' ? item.id : nameOf(item)}`;

/** An item is its file or, if it is a line of a list, its title in that file. */
const placeIn = (path: string, { endLine, title }: Item): string =>
  endLine === undefined ? path : `${path}\n${title}`;

/** The former path of each file. To git, a move that is not staged is a deletion and a new file with the same text. */
async function oldPathsOf(
  ctx: PluginContext,
  files: readonly ChangedFile[],
  deletedTexts: readonly [path: string, text: string][],
): Promise<Map<string, string>> {
  const normalized = (text: string): string => text.replaceAll('\r\n', '\n').trim();
  const byText = new Map(deletedTexts.map(([path, text]) => [normalized(text), path]));
  const oldPaths = new Map<string, string>();
  for (const { path, oldPath = path, status } of files) {
    const mayHaveMoved = status === 'added' && byText.size > 0;
    const twin = mayHaveMoved && byText.get(normalized(await ctx.files.read(path).catch(() => '')));
    oldPaths.set(path, twin || oldPath);
  }
  return oldPaths;
}

/** Each renumbered item's former self: one with its title whose id is gone, and whose number another item may have now. */
function renumbered(present: readonly Item[], before: readonly Item[]): Map<Item['key'], Item> {
  const keysOf = (items: readonly Item[]): Set<string> => new Set(items.map(({ key }) => key));
  const [keys, oldKeys] = [keysOf(present), keysOf(before)];
  const titleIn = ({ kind, type, title }: Item): string => `${kind} ${type} ${title}`;
  const gone = new Map(
    before
      .filter(({ key, name, endLine }) => name && !endLine && !keys.has(key))
      .map(item => [titleIn(item), item]),
  );
  return new Map(
    present.flatMap(item => {
      const was = oldKeys.has(item.key) ? undefined : gone.get(titleIn(item));
      return was && was.name !== item.name ? [[item.key, was] as const] : [];
    }),
  );
}

/** `present` are the items of the changed files. */
export async function earlierItems(
  ctx: PluginContext,
  { changes }: Branch,
  present: readonly Item[],
): Promise<Earlier> {
  const holders = new Set(present.map(({ path }) => path));
  const facts = await ctx.catalog.paths();
  const deleted = new Set(
    changes.flatMap(({ path, status }) =>
      status === 'deleted' && (facts.nameAt(path) || facts.isForeign(path)) ? path : [],
    ),
  );
  const files = changes.filter(({ path }) => holders.has(path) || deleted.has(path));
  const texts = [...(await textsBefore(ctx.use(Git), files))];
  const earlier = new Map<string, Item>();
  const inDeletedFiles = new Map<Item['key'], Item>();
  for (const [path, text] of texts)
    for (const item of await ctx.catalog.parse(path, text)) {
      earlier.set(item.key, item).set(nameIn(item), item);
      if (item.role !== 'thread') earlier.set(placeIn(path, item), item);
      if (deleted.has(path) && item.endLine === undefined) inDeletedFiles.set(item.key, item);
    }
  const oldPaths = await oldPathsOf(
    ctx,
    files,
    texts.filter(([path]) => deleted.has(path)),
  );
  const formers = renumbered(present, [...earlier.values()]);
  const moved = new Set(formers.values());
  for (const [key, item] of earlier) if (moved.has(item)) earlier.delete(key);
  return {
    of: item =>
      formers.get(item.key) ??
      earlier.get(item.key) ??
      earlier.get(nameIn(item)) ??
      earlier.get(placeIn(oldPaths.get(item.path) ?? '', item)),
    inDeletedFiles: [...inDeletedFiles.values()],
  };
}
