// Where files are now that an older text names, such as a thread, which no move rewrites.
import { posix } from 'node:path';
import { shortNameIn, type PluginContext } from '../../src/api';
import type { History } from './contract';

const isId = (reference: string): boolean => !/[./]/.test(reference);
const idOf = (path: string): string => posix.parse(path).name;

export async function whereabouts(
  { catalog, files }: PluginContext,
  history: () => Promise<History>,
  references: Iterable<string>,
): Promise<Map<string, string>> {
  const exists = async (path: string): Promise<boolean> =>
    Boolean(await files.kind(path).catch(() => 'hidden'));
  const missing = [];
  for (const reference of new Set(references)) if (!(await exists(reference))) missing.push(reference);
  if (missing.length === 0) return new Map();

  const paths = await catalog.paths();
  const nameIn = (reference: string): string | undefined => {
    if (isId(reference)) return shortNameIn(reference);
    return paths.isForeign(reference) ? undefined : paths.nameAt(reference);
  };
  const names = new Set<string | undefined>(missing.flatMap(reference => nameIn(reference) ?? []));
  // The catalog is not asked for items, since a source of its own may be the caller.
  const holders = names.size > 0 ? await files.walk({ takes: path => names.has(paths.nameAt(path)) }) : [];
  let past: Promise<History | undefined> | undefined;

  async function placeOf(reference: string): Promise<string | undefined> {
    const name = nameIn(reference);
    const namesakes = holders.filter(path => paths.nameAt(path) === name);
    const isShort = name !== undefined && isId(reference) && !/\d-/.test(reference);
    const same = namesakes.find(path => isShort || idOf(path) === idOf(reference));
    if (same) return same;
    // What is neither a path nor a numbered id is some other item's id.
    if (name === undefined && isId(reference)) return undefined;
    const known = await (past ??= history().catch(() => undefined));
    const isFullId = name !== undefined && isId(reference) && !isShort;
    const former = isFullId ? known?.matching(`**/${reference}.md`)[0] : isShort ? name : reference;
    const last = former && known?.lineageOf(former).at(-1)?.path;
    // An item that was never committed is known by its name alone.
    if (!last) return namesakes.length === 1 ? namesakes[0] : undefined;
    const now = known?.presentPathOf(last);
    return now && (await exists(now)) ? now : undefined;
  }

  const places = new Map<string, string>();
  for (const reference of missing) {
    const place = await placeOf(reference);
    if (place) places.set(reference, place);
  }
  return places;
}
