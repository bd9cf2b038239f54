import { WorkbenchError, setBox } from '../../../api';
import { ItemCatalog } from '../../../core/catalog/item-catalog';
import { digest } from '../../../core/digest';
import { FileService } from '../../../core/files/file-service';
import type { Workbench } from '../../../core/workbench';
import type { Tick } from '../../../webview/messages';

/** Ticks leave it as it is, so that several can be under way. */
export const revisionOf = (text: string): string => digest(text.replace(/\[[^[\]\n]{0,3}\]/g, '[]'));

/** Sets a box of a previewed file. After another edit, as an agent makes, the line may hold another box. */
export async function tick(
  workbench: Workbench,
  path: string,
  { line, isDone, revision }: Tick,
): Promise<void> {
  if ((await workbench.get(ItemCatalog).at(path)).some(({ external }) => external))
    throw new WorkbenchError('invalid-input', 'This file comes from a package, so it is not changed here.');
  await workbench.get(FileService).update(path, text => {
    if (revisionOf(text) !== revision)
      throw new WorkbenchError(
        'stale-block',
        'The file changed just now, so no box was ticked. Look again, then retry.',
      );
    return setBox(text, line, isDone ? 'x' : ' ');
  });
}
