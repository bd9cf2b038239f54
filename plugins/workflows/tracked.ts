import type { Catalog, Item } from '../../src/api';

/** The task of any source that a step's `trackerTask` names. Of several with one id, the tracker's own wins. */
export async function trackedTask(catalog: Catalog, id: string | undefined): Promise<Item | undefined> {
  if (!id) return undefined;
  const [own] = await catalog.find(`task:${id}`);
  return own ?? (await catalog.find(id)).find(({ role }) => role === 'task');
}
