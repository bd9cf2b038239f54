import type { Catalog, Item } from '../../src/api';
import { LINKS_TO_IT, nameOf, namesIn } from './contract';

export async function openThreadsAbout(
  catalog: Catalog,
  item: Item,
): Promise<{ thread: Item; why: string }[]> {
  const open = (await catalog.list()).filter(({ role, phase }) => role === 'thread' && phase !== 'done');
  if (open.length === 0) return [];
  const name = nameOf(item);
  const paths = await catalog.paths();
  const linking = new Set((await catalog.linksTo(item)).map(({ from }) => from.key));
  const branches = new Set(open.flatMap(({ about }) => about?.branch ?? []));
  const naming = new Set([...branches].filter(branch => namesIn(branch).has(name)));
  // A change of status or of slug moves the file, and the thread keeps the path that it was written on.
  const isItsFile = (path: string): boolean => path === item.path || paths.nameAt(path) === name;
  const isOnItsLines = (line = 0): boolean => !item.endLine || (item.line <= line && line <= item.endLine);
  return open.flatMap(thread => {
    const { branch = '', line } = thread.about ?? {};
    if (thread.files.some(isItsFile) && isOnItsLines(line)) return [{ thread, why: 'on its file' }];
    if (linking.has(thread.key)) return [{ thread, why: LINKS_TO_IT }];
    return naming.has(branch) ? [{ thread, why: `in the review of ${branch}` }] : [];
  });
}
