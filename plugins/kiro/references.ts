// What a task's own lines refer to. Kiro writes `_Requirements: 1.2_`, and people and agents vary the emphasis.
import type { TaskLine } from '../../src/api';

/** In italics, the label may be in any language. */
const ITALIC = /(?:^|\s)_(?<label>[^_:：\n]{2,30})[:：](?<list>[^_*\n]*)/g;
const ENGLISH =
  /(?:^\s*[-*+]\s+[*_]*|\s[*_]+)(?<label>Requirements?|Validates|Depends(?: on)?|Dependencies)[*_]*:[*_]*(?<list>[^_*\n]*)/gim;
const DEPENDS = /^depend/i;
const NO_REQUIREMENTS = /^(depend|estimat|effort|time|duration|priority|propert|boundary|leverage|prompt)/i;

/** Its subtasks have their own. */
function listsOf({ text }: TaskLine, isWanted: (label: string) => boolean): string[] {
  const [own = ''] = text.split(/\n\s*[-*+] \[.?\]/);
  return [...own.matchAll(ITALIC), ...own.matchAll(ENGLISH)].flatMap(
    ({ groups: { label = '', list = '' } = {} }) => (isWanted(label) ? [list] : []),
  );
}

/** The numbers of the requirements that a task cites, as in `1.2, 3.1-4.4`. */
export function citedBy(task: TaskLine): Set<string> {
  const ranges = listsOf(task, label => !NO_REQUIREMENTS.test(label)).flatMap(list => [
    ...list.matchAll(/(?<![\w.])(\d{1,3})(?:\.\d+)*(?:\s*[-–]\s*(\d{1,3})(?:\.\d+)*)?/g),
  ]);
  return new Set(
    ranges.flatMap(([, from = '', to = from]) => [
      from,
      ...Array.from({ length: Number(to) - Number(from) }, (_, at) => `${Number(from) + at + 1}`),
    ]),
  );
}

/** The numbers of the tasks that it waits for. The list ends where prose begins, as in `Task 2, and Node 20`. */
export function dependenciesOf(task: TaskLine): Set<string> {
  const numbers = listsOf(task, label => DEPENDS.test(label)).flatMap(
    list => /^(?:tasks?|and|[\d.\s,&])*/i.exec(list)?.[0].match(/\d+(?:\.\d+)*/g) ?? [],
  );
  // Waiting for itself or its parent, it could never start.
  return new Set(numbers.filter(number => !`${task.number}.`.startsWith(`${number}.`)));
}
