import type { Catalog, Item } from '../../src/api';

export const revisionOf = (item: Item): string => item.revision ?? '';

/** Empty for an item that went away since it was listed. */
export function textOf(catalog: Catalog, item: Item): Promise<string> {
  return catalog.content(item).catch(() => '');
}

/** Undefined if the item has changed since it was listed, as that text must not be stored under its revision. */
export async function textToStore(catalog: Catalog, item: Item): Promise<string | undefined> {
  const text = await catalog.content(item).catch(() => undefined);
  if (item.text !== undefined || item.path === '') return text;
  return (await catalog.at(item.path)).some(({ revision }) => revision === item.revision) ? text : undefined;
}
