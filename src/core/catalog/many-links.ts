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

/** A set takes as long to build as a few searches of the list. */
const MAX_SEARCHES = 2;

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

/** What the first resolver would answer for the exact ids of its own kind, which most links are. */
function exactIds(links: Links, items: readonly Item[]): Answers {
  const [first] = links.resolvers.all().toSorted((a, b) => a.order - b.order);
  const answers: Answers = new Map();
  const twins: string[] = [];
  for (const { id, kind, path } of first?.kind ? items : []) {
    if (kind !== first?.kind || id.includes('#')) continue;
    if (answers.has(id)) twins.push(id);
    answers.set(id, { path, item: undefined, anchor: undefined });
  }
  for (const id of twins) answers.delete(id);
  return answers;
}

/** Each distinct link is resolved once. `items` is the whole catalog. */
export async function resolverOfMany(links: Links, items: readonly Item[]): Promise<ResolverOfMany> {
  const locate = await links.locator(knownFrom(items));
  const [byRoot, byFolder] = [new Map([['', exactIds(links, items)]]), new Map<string, Answers>()];
  const newAnswers = (): Answers => new Map();
  let last: Tables | undefined;

  function tablesOf(from: string): Tables {
    if (last?.from === from) return last;
    const folder = from.slice(0, from.lastIndexOf('/') + 1);
    return (last = {
      from,
      shared: entryOf(byRoot, links.rootOf(from), newAnswers),
      local: entryOf(byFolder, folder, newAnswers),
    });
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
