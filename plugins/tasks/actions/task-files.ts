import { posix, sep } from 'node:path';
import { WorkbenchError, type Files } from '../../../src/api';
import { clashMessage } from '../model/checks';
import { isDisposable, type TaskService } from '../service';

export interface FileRequest {
  operation: 'read' | 'edit' | 'create' | 'delete';
  path: string;
  content?: string;
  overwrite?: boolean;
}

async function locate(files: Files, folder: string, given: string): Promise<string> {
  const slashed = given.replaceAll('\\', '/');
  const inner = posix.normalize(
    slashed.startsWith(`${folder}/`) ? slashed.slice(folder.length + 1) : slashed,
  );
  const path = posix.join(folder, inner);
  const isTaskName = inner.endsWith('.md') && !/^\/|(^|\/)\./.test(inner);
  if (isTaskName && (await files.absolute(path)).startsWith((await files.absolute(folder)) + sep))
    return path;
  throw new WorkbenchError('invalid-input', `Give the path of a .md file inside ${folder}.`);
}

/** Raw access, which is how an agent fixes a file that no longer parses. It never writes a broken one. */
export async function accessTaskFile(
  files: Files,
  service: TaskService,
  request: FileRequest,
): Promise<object> {
  const { operation, content, overwrite } = request;
  const { folder } = service;
  const path = await locate(files, (await folder.config()).folder, request.path);
  if (operation === 'read') return { path, content: await files.read(path) };
  if (operation === 'delete') {
    const task = (await service.relations()).tasks.find(candidate => candidate.path === path);
    const isClash = task && (await folder.pathsOf(task.id)).length > 1;
    // A task goes by the usual rules. A broken file, or the second with one id, is only a file.
    if (task && !(isClash && isDisposable(task))) await service.delete([task.id]);
    else await files.read(path).then(() => files.remove(path));
    return { path, deleted: true };
  }
  if (content === undefined) throw new WorkbenchError('invalid-input', `"${operation}" needs "content".`);
  const { id } = folder.parse(path, content);
  const existing = await folder.paths();
  const twin = !existing.includes(path) && existing.find(other => folder.idOf(other) === id);
  if (twin) throw new WorkbenchError('duplicate-id', clashMessage(id, [twin, path]));
  if (operation === 'edit') await files.update(path, () => content);
  else await (overwrite ? files.edit([{ path, change: () => content }]) : files.create(path, content));
  return { path, bytes: Buffer.byteLength(content) };
}
