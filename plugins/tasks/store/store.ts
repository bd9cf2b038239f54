import type { Files } from '../../../src/api';
import type { Task } from '../contract';
import type { TaskFields } from '../format/write';
import type { TaskGraph } from '../model/graph';

/** Keeps tasks. The rules are the service's, so they are the same for every store. */
export interface TaskStore {
  graph(): Promise<TaskGraph>;
  read(path: string): Promise<Task>;
  create(fields: TaskFields, prefix: string | undefined): Promise<Task>;
  /** `change` gets the task as it is under the lock, and may be called again. */
  edit(path: string, change: (task: Task) => TaskFields | Promise<TaskFields>): Promise<Task>;
  /** Also takes their ids out of other tasks' links. */
  remove(tasks: readonly Task[], graph: TaskGraph): Promise<void>;
  /** `isEveryClosed` says that no closed task was left out. */
  archive(tasks: readonly Task[], isEveryClosed: boolean): Promise<void>;
}

export async function hasUnsavedEdits(files: Files, path: string): Promise<boolean> {
  return (await files.read(path, { unsaved: true })) !== (await files.read(path));
}
