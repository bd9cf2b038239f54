import type { Item, ResolvedLink, ResolverOfMany } from '../../api';
import { splitAnchor, type Known, type Links } from './links';

/** A dead link has `null`. */
type Answers = Map<string, ResolvedLink | null>;

/** The answers that hold for one file's links. */
interface Tables {
  from: string;
  isOwn: boolean;
  shared: Answers;
  local: Answers;
}

export function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, create: (key: Key) => Value): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create(key)));
  return value;
}

/** A set takes as long to build as a few searches of the list. */
const MAX_SEARCHES = 2;
/** From this many distinct links on, a table of all ids pays for itself. */
const MANY_LOOKS = 100;

/** Tells whether a text is what `textOf` gives for some item. */
function finderOf(
  items: readonly Item[],
  textOf: (item: Item) => string | undefined,
): (text: string) => boolean {
  let texts: Set<string | undefined> | undefined;
  let searches = 0;
  return text =>
    ++searches <= MAX_SEARCHES
      ? items.some(item => textOf(item) === text)
      : (texts ??= new Set(items.map(textOf))).has(text);
}

function knownFrom(items: readonly Item[]): Known {
  const isId = finderOf(items, item => item.id);
  const isName = finderOf(items, item => item.name);
  const isPath = finderOf(items, item => item.path);
  return {
    mayBeItem(keyOrId) {
      const lower = keyOrId.toLowerCase();
      return keyOrId.includes(':') || isId(keyOrId) || isName(lower) || (lower !== keyOrId && isId(lower));
    },
    hasPath: path => path !== '' && isPath(path),
  };
}

/** The path that the first resolver would give for each exact id of its own kind. Most of a project's own links are one. */
export function exactIds(links: Links, items: readonly Item[]): Map<string, string> {
  const [first] = links.resolvers.all().toSorted((a, b) => a.order - b.order);
  const paths = new Map<string, string>();
  const twins: string[] = [];
  for (const { id, kind, path } of first?.kind ? items : []) {
    if (kind !== first?.kind || id.includes('#')) continue;
    const count = paths.size;
    if (paths.set(id, path).size === count) twins.push(id);
  }
  for (const id of twins) paths.delete(id);
  return paths;
}

/** Each distinct link is resolved once. `items` is the whole catalog. */
export async function resolverOfMany(links: Links, items: readonly Item[]): Promise<ResolverOfMany> {
  const locate = await links.locator(knownFrom(items));
  let ids: Map<string, string> | undefined;
  let looks = 0;
  const [byRoot, byFolder] = [new Map<string, Answers>(), new Map<string, Answers>()];
  const newAnswers = (): Answers => new Map();
  let last: Tables | undefined;

  function tablesOf(from: string): Tables {
    if (last?.from === from) return last;
    const folder = from.slice(0, from.lastIndexOf('/') + 1);
    const root = links.rootOf(from);
    return (last = {
      from,
      isOwn: root === '',
      shared: entryOf(byRoot, root, newAnswers),
      local: entryOf(byFolder, folder, newAnswers),
    });
  }

  async function look(link: string, from: string): Promise<ResolvedLink | undefined> {
    if (++looks === MANY_LOOKS) ids = exactIds(links, items);
    const { shared, local } = tablesOf(from);
    const { target, anchor } = splitAnchor(link);
    if (target === '') return from === '' ? undefined : { path: from, anchor };
    const found = await locate(target, from);
    const answer = found && { path: found.path, item: found.item, anchor };
    // What is a file, or nothing, from this folder may be another file from the next.
    (target.startsWith('/') || (found && !found.isFile) ? shared : local).set(link, answer ?? null);
    return answer;
  }

  return (link, from) => {
    const { isOwn, shared, local } = tablesOf(from);
    const path = isOwn ? ids?.get(link) : undefined;
    if (path !== undefined) return { path };
    const answer = shared.get(link);
    const known = answer === undefined ? local.get(link) : answer;
    return known === undefined ? look(link, from) : (known ?? undefined);
  };
}
