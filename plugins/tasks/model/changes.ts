// Turns a request into the fields to write, or refuses it.
import { WorkbenchError } from '../../../src/api';
import type { Task, TaskChanges } from '../contract';
import type { TaskFields } from '../format/write';
import { cycleThrough, type Moment } from './cycles';
import type { TaskGraph } from './graph';
import { ORDER_KEY } from './order';
import { VALUE_FIELDS, checkValue, hierarchyFault, type Vocabulary } from './vocabulary';

function checkLine(what: string, text: string): void {
  if (text.trim() === '' || /[\r\n]/.test(text))
    throw new WorkbenchError('invalid-value', `A ${what} must be one line of text, and not empty.`);
}

/** What can be checked without looking at any task. */
export function checkValues(changes: TaskChanges, vocabulary: Vocabulary): void {
  for (const field of VALUE_FIELDS) {
    const value = changes[field];
    if (value !== undefined && !(field === 'priority' && value === ''))
      checkValue(field, value, vocabulary[field]);
  }
  if (changes.title !== undefined) checkLine('title', changes.title);
  for (const tag of changes.addTags ?? []) checkLine('tag', tag);
  if (!ORDER_KEY.test(changes.order ?? ''))
    throw new WorkbenchError('invalid-value', 'An order holds only the characters 0-9, A-Z and a-z.');
  if (changes.body !== undefined && (changes.bodyAppend !== undefined || changes.bodyReplace?.length))
    throw new WorkbenchError('invalid-input', 'Give a whole body, or replace and append, but not both.');
}

export function touchesLinks(changes: TaskChanges): boolean {
  const { type, parent, addBlocking, addBlockedBy, removeBlocking, removeBlockedBy } = changes;
  return [type, parent, addBlocking, addBlockedBy, removeBlocking, removeBlockedBy].some(
    value => value?.length,
  );
}

function bodyAfter(body: string, { bodyReplace = [], bodyAppend }: TaskChanges): string {
  const replaced = bodyReplace.reduce((text, edit) => {
    const parts = edit.old === '' ? [] : text.split(edit.old.replaceAll('\r\n', '\n'));
    if (parts.length === 2) return parts.join(edit.new);
    const count = Math.max(0, parts.length - 1);
    throw new WorkbenchError(
      'invalid-value',
      `The text to replace must occur exactly once, but "${edit.old}" occurs ${count} times.`,
    );
  }, body);
  if (!bodyAppend) return replaced;
  return replaced.trim() === '' ? bodyAppend : `${replaced.replace(/\n+$/, '')}\n\n${bodyAppend}`;
}

export function noSuchTask(id: string): WorkbenchError {
  return new WorkbenchError('not-found', `There is no task "${id}".`);
}

/** Only the fields that differ. `graph` is needed if the changes touch links. */
export function fieldsFor(task: Task, changes: TaskChanges, graph?: TaskGraph): TaskFields {
  const fullId = (id: string): string => graph?.get(id)?.id ?? id;
  const existing = (id: string): string => {
    if (!graph?.get(id)) throw noSuchTask(id);
    return fullId(id);
  };
  const links = (own: string[], added: string[] = [], removed: string[] = []): string[] => {
    const kept = own.filter(id => !removed.map(fullId).includes(fullId(id)));
    return [...kept, ...new Set(added.map(existing).filter(id => !kept.map(fullId).includes(id)))];
  };
  const { title, status, type, priority, order, parent, addTags = [], removeTags = [] } = changes;
  const keptTags = task.tags.filter(tag => !removeTags.includes(tag));
  const wanted: TaskFields = {
    ...{ title, status, type, priority, order },
    parent: parent && existing(parent),
    tags: [...keptTags, ...new Set(addTags.map(tag => tag.trim()).filter(tag => !keptTags.includes(tag)))],
    blocking: links(task.blocking, changes.addBlocking, changes.removeBlocking),
    blockedBy: links(task.blockedBy, changes.addBlockedBy, changes.removeBlockedBy),
    body: changes.body ?? bodyAfter(task.body, changes),
  };
  return Object.fromEntries(
    Object.entries(wanted).filter(
      ([field, value]) =>
        value !== undefined && JSON.stringify(value) !== JSON.stringify(task[field as keyof TaskFields]),
    ),
  );
}

/** Refuses what `fields` would newly break. Faults that the files already have do not stand in the way. */
export function checkLinks(before: Task, fields: TaskFields, others: TaskGraph): void {
  const task = { ...before, ...fields };
  const graph = others.with(task);
  const parent = graph.get(task.parent);
  if (parent && (fields.parent || fields.type) && parent.id !== task.id) {
    const fault = hierarchyFault(task.type, parent);
    if (fault) throw new WorkbenchError('invalid-parent', fault);
  }
  const orphan = fields.type && graph.childrenOf(task).find(child => hierarchyFault(child.type, task));
  if (orphan) {
    throw new WorkbenchError(
      'invalid-parent',
      `With type "${task.type}", ${task.id} could not hold its child ${orphan.id}. Move its children first.`,
    );
  }
  const added = (field: 'blocking' | 'blockedBy'): string[] =>
    task[field].filter(id => !before[field].includes(id));
  const waits: [Moment, Moment][] = [
    ...added('blockedBy').map((id): [Moment, Moment] => [`start ${task.id}`, `end ${id}`]),
    ...added('blocking').map((id): [Moment, Moment] => [`start ${id}`, `end ${task.id}`]),
  ];
  if (fields.parent)
    waits.push([`start ${task.id}`, `start ${fields.parent}`], [`end ${fields.parent}`, `end ${task.id}`]);
  for (const [waiter, awaited] of waits) {
    const cycle = cycleThrough(graph, waiter, awaited);
    if (cycle)
      throw new WorkbenchError(
        'cycle',
        `That would make a cycle, where each waits for the next: ${cycle.join(' → ')}.`,
      );
  }
}
