import type { Item, ResolvedLink, ResolverOfMany } from '../../api';
import { splitAnchor, type Known, type Links } from './links';

/** A dead link has `null`. */
type Answers = Map<string, ResolvedLink | null>;

/** The answers that hold for one file's links. */
interface Tables {
  from: string;
  shared: Answers;
  local: Answers;
}

export function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, create: (key: Key) => Value): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create(key)));
  return value;
}

/** A set takes as long to build as about this many searches of the list. */
const MAX_SEARCHES = 8;

/** Tells whether an item has a text as one of these properties. */
function finderOf(
  items: readonly Item[],
  properties: readonly ('id' | 'name' | 'path')[],
): (text: string) => boolean {
  const texts = new Set<string | undefined>();
  let searches = 0;
  return text => {
    if (++searches <= MAX_SEARCHES) return properties.some(name => items.some(item => item[name] === text));
    if (texts.size === 0) for (const name of properties) for (const item of items) texts.add(item[name]);
    return texts.has(text);
  };
}

function knownFrom(items: readonly Item[]): Known {
  const [isName, isPath] = [finderOf(items, ['id', 'name']), finderOf(items, ['path'])];
  return {
    mayBeItem: keyOrId => keyOrId.includes(':') || isName(keyOrId) || isName(keyOrId.toLowerCase()),
    hasPath: path => path !== '' && isPath(path),
  };
}

/** Each distinct link is resolved once. `items` is the whole catalog. */
export async function resolverOfMany(links: Links, items: readonly Item[]): Promise<ResolverOfMany> {
  const locate = await links.locator(knownFrom(items));
  const tables = new Map<string, Answers>();
  let last: Tables | undefined;

  function tablesOf(from: string): Tables {
    if (last?.from === from) return last;
    const folder = from.slice(0, from.lastIndexOf('/') + 1);
    const shared = entryOf(tables, `root ${links.rootOf(from)}`, () => new Map());
    return (last = { from, shared, local: entryOf(tables, `folder ${folder}`, () => new Map()) });
  }

  async function look(link: string, from: string): Promise<ResolvedLink | undefined> {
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
    const { shared, local } = tablesOf(from);
    const answer = shared.get(link);
    const known = answer === undefined ? local.get(link) : answer;
    return known === undefined ? look(link, from) : (known ?? undefined);
  };
}
