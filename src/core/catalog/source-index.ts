import type { Item, Problem, ProvidedSource } from '../../api';
import { completeItem } from './parse-file';

/** The items of one source. */
export interface SourceIndex {
  readonly kind: string;
  paths(): Promise<readonly string[]>;
  items(): Promise<readonly Item[]>;
  at(path: string): Promise<readonly Item[]>;
  find(id: string): Promise<readonly Item[]>;
  problems(): Promise<Problem[]>;
  dispose(): unknown;
}

const groupings = new WeakMap<readonly unknown[], Map<string, unknown[]>>();

/** Groups a list once and remembers that for as long as the list lives. One list has one `keyOf`. */
export function lookUp<T>(
  list: readonly T[],
  keyOf: (value: T) => string | undefined,
  key: string,
): readonly T[] {
  let groups = groupings.get(list);
  if (!groups) {
    groupings.set(list, (groups = new Map()));
    for (const value of list) {
      const name = keyOf(value);
      if (name !== undefined && !groups.get(name)?.push(value)) groups.set(name, [value]);
    }
  }
  return (groups.get(key) ?? []) as T[];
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
      last = (await source.list()).map(draft => completeItem(draft, kind, draft.path ?? ''));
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
    paths: async () => [],
    at: async path => last.filter(item => item.path === path),
    find: async id => lookUp(await items(), item => item.id, id),
    problems: async () => [],
    dispose: () => following?.unsubscribe(),
  };
}
