import { posix } from 'node:path';
import type { Catalog, Item } from '../../src/api';
import { THREAD_KIND, type ThreadData } from '../review/contract';
import { nameOf, namesIn } from './contract';

export async function openThreadsAbout(
  catalog: Catalog,
  item: Item,
): Promise<{ thread: Item; why: string }[]> {
  const open = (await catalog.list<ThreadData>(THREAD_KIND)).filter(({ status }) => status !== 'resolved');
  if (open.length === 0) return [];
  const name = nameOf(item);
  const linking = new Set((await catalog.linksTo(item)).map(({ from }) => from.key));
  const branches = new Set(open.map(({ data }) => data.sourceBranch));
  const naming = new Set([...branches].filter(branch => namesIn(branch).has(name)));
  // A change of status or of slug moves the file, and the thread keeps the path that it was written on.
  const isItsFile = (path: string): boolean =>
    path === item.path ||
    (path.endsWith('.md') &&
      (nameOf({ id: '', path }) === name || posix.basename(path).startsWith(`${item.id}--`)));
  return open.flatMap(thread => {
    const { sourceBranch } = thread.data;
    if (thread.files.some(isItsFile)) return [{ thread, why: 'on its file' }];
    if (linking.has(thread.key)) return [{ thread, why: 'that links to it' }];
    return naming.has(sourceBranch) ? [{ thread, why: `in the review of ${sourceBranch}` }] : [];
  });
}
