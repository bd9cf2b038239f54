// A person's answer to a waiting task is a file, so that any process can give it, even while none holds the run.
import { WorkbenchError } from '../../../src/api';
import type { RunFolder } from './folder';

export interface Decision {
  approved: boolean;
  note?: string;
}

const fileOf = (taskIndex: number): string => `decision-${taskIndex}.json`;

export function writeDecision(folder: RunFolder, taskIndex: number, decision: Decision): void {
  folder.write(fileOf(taskIndex), JSON.stringify(decision));
}

/** An approval holds for the whole run. A rejection is used up, so that a resumed run asks again. */
export function takeDecision(folder: RunFolder, taskIndex: number): Decision | undefined {
  if (!folder.has(fileOf(taskIndex))) return undefined;
  const decision = folder.readJson(fileOf(taskIndex)) as unknown as Decision;
  if (typeof decision.approved !== 'boolean')
    throw new WorkbenchError('invalid-input', '"approved" must be true or false, without quotes.', {
      path: `${folder.path}/${fileOf(taskIndex)}`,
    });
  if (!decision.approved) folder.remove(fileOf(taskIndex));
  return decision;
}

/** Decisions are filed by a task's place, which an edit can change. None is on disk while `renumber` runs. */
export function withDecisionsMoved<T>(
  folder: RunFolder,
  before: readonly { id: string }[],
  after: readonly { id: string }[],
  renumber: () => T,
): T {
  const moved = before.flatMap(({ id }, index) => {
    if (after[index]?.id === id || !folder.has(fileOf(index))) return [];
    const text = folder.readText(fileOf(index));
    folder.remove(fileOf(index));
    return [{ text, index: after.findIndex(task => task.id === id) }];
  });
  const result = renumber();
  for (const { text, index } of moved) if (index >= 0) folder.write(fileOf(index), text);
  return result;
}
