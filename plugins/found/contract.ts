import type { Catalog, Item } from '../../src/api';

/** The items in files that belong to other tools, or to none. */
export async function foundItems(catalog: Catalog): Promise<Item[]> {
  const [items, paths] = await Promise.all([catalog.list(), catalog.paths()]);
  return items.filter(({ path }) => paths.isForeign(path));
}

/** Such as "2 Kiro specs, 40 Kiro tasks and 3 notes". Undefined if there are only notes, as in nearly every project. */
export function describeFound(catalog: Catalog, items: readonly Item[]): string | undefined {
  if (items.every(({ role }) => role === 'note')) return undefined;
  const counts = new Map<string, number>();
  for (const { kind } of items.toSorted((a, b) => Number(a.role === 'note') - Number(b.role === 'note')))
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
  const phrases = [...counts].map(
    ([kind, count]) => `${count} ${catalog.labelOf(kind)}${count === 1 ? '' : 's'}`,
  );
  return phrases.join(', ').replace(/, (?=[^,]*$)/, ' and ');
}
