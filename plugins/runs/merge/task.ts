// Which task a merge completes. A number can pass to another document while a run is open, so the file decides.
import { WorkbenchError, codeOf, type Item } from '../../../src/api';
import type { RunRecord } from '../../run-records/contract';
import { filesBetween } from '../changes';
import type { Parts } from '../parts';

type Named = Pick<Item, 'id' | 'kind' | 'title'>;

/** The run's task as its branch has it now. `show` looks an item up in the worktree. */
export async function followTask(
  parts: Parts,
  { item, subject, base, branch, start, taskFile }: RunRecord,
  show: (name: string) => Promise<Named>,
): Promise<Pick<RunRecord, 'item' | 'subject'>> {
  if (!taskFile || !(await parts.git.resolve(`${taskFile.commit}^{tree}`))) return { item, subject };
  const files = await filesBetween(parts, {
    from: taskFile.commit,
    tree: `refs/heads/${branch}`,
    nested: [],
  });
  const moved = files.find(({ oldPath }) => oldPath === taskFile.path)?.path;
  const isGone = files.some(({ path, status }) => path === taskFile.path && status === 'deleted');
  if (!moved && !isGone) return { item, subject };
  for (const name of [moved, subject].filter(name => name !== undefined)) {
    const task = await show(name).catch(error =>
      codeOf(error) === 'not-found' ? undefined : Promise.reject(error),
    );
    // git also takes a new file from the same template for a rename.
    if (task && (task.id === item || task.title === taskFile.title))
      return { item: task.id, subject: `${task.kind}:${task.id}` };
  }
  if (await parts.git.resolve(`${start}:${parts.git.prefix}${taskFile.path}`))
    throw new WorkbenchError(
      'gate-refused',
      `It removed its own task's file, ${taskFile.path}, which must stay.`,
    );
  throw new WorkbenchError(
    'not-found',
    `Its task ${item}, "${taskFile.title}", is gone. Commit it to ${base} under that id or that title, and merge again.`,
  );
}
