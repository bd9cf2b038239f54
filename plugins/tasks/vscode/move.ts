import { normalStatus, type Catalog, type Item } from '../../../src/api';
import { phaseOfStatus } from '../model/vocabulary';

/** Gives a task of another kind the status that its own source has for a column. */
export async function moveToColumn(catalog: Catalog, item: Item, column: string): Promise<void> {
  const own = (await catalog.statusesOf(item)).find(status => normalStatus(status.name) === column);
  await catalog.setStatus(item, own?.name ?? phaseOfStatus(column));
}
