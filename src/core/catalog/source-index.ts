import type { Item, Problem, ProvidedSource } from '../../api';
import { completeItem } from './parse-file';

/** The items of one source. */
export interface SourceIndex {
  readonly kind: string;
  paths(): Promise<readonly string[]>;
  items(): Promise<readonly Item[]>;
  data(): Promise<readonly unknown[]>;
  at(path: string): Promise<readonly Item[]>;
  find(id: string): Promise<readonly Item[]>;
  problems(): Promise<Problem[]>;
  dispose(): unknown;
}

type KeyOf<T> = (value: T) => string | undefined;

const groupings = new WeakMap<readonly unknown[], Map<unknown, Map<string, unknown[]>>>();

/** Groups a list once for each `keyOf` function, and remembers that for as long as the list lives. */
export function groupsOf<T>(list: readonly T[], keyOf: KeyOf<T>): ReadonlyMap<string, readonly T[]> {
  if (!groupings.has(list)) groupings.set(list, new Map());
  let groups = groupings.get(list)?.get(keyOf);
  if (!groups) {
    groups = new Map();
    groupings.get(list)?.set(keyOf, groups);
    for (const value of list) {
      const name = keyOf(value);
      if (name !== undefined && !groups.get(name)?.push(value)) groups.set(name, [value]);
    }
  }
  return groups as Map<string, T[]>;
}

export function lookUp<T>(list: readonly T[], keyOf: KeyOf<T>, key: string): readonly T[] {
  return groupsOf(list, keyOf).get(key) ?? [];
}

const [idOf, nameOf]: [KeyOf<Item>, KeyOf<Item>] = [({ id }) => id, ({ name }) => name];

/** By id, or else by short name. */
export function findIn(items: readonly Item[], id: string): readonly Item[] {
  const [exact, named] = [lookUp(items, idOf, id), lookUp(items, nameOf, id.toLowerCase())];
  // Some tools give the id of a dropped item out again.
  const isLive = ({ phase }: Item): boolean => phase !== 'dropped';
  if (exact.some(isLive)) return exact.toSorted((a, b) => Number(isLive(b)) - Number(isLive(a)));
  return [named.filter(isLive), exact].find(({ length }) => length > 0) ?? named;
}

/** A provider that fails keeps its last items. */
export function providedIndex(
  source: ProvidedSource,
  onChange: () => void,
  onError: (error: unknown) => void,
): SourceIndex {
  const { kind } = source;
  let last: readonly Item[] = [];
  let loading: Promise<readonly Item[]> | undefined;
  const load = async (): Promise<readonly Item[]> => {
    try {
      const job = { kind, statuses: source.statuses?.() ?? [] };
      last = (await source.list()).map(draft =>
        completeItem(draft, job, draft.path ?? '', JSON.stringify(draft)),
      );
    } catch (error) {
      onError(error);
    }
    if (!source.changed$) loading = undefined;
    return last;
  };
  const items = (): Promise<readonly Item[]> => (loading ??= Promise.resolve().then(load));
  const following = source.changed$?.subscribe(() => {
    loading = undefined;
    onChange();
  });
  return {
    kind,
    items,
    data: async () => (await items()).map(({ data }) => data),
    paths: async () => [],
    at: async path => last.filter(item => item.path === path),
    find: async id => findIn(await items(), id),
    problems: async () => [],
    dispose: () => following?.unsubscribe(),
  };
}
