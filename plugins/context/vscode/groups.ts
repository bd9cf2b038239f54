import type { Item } from '../../../src/api';
import { isDecision } from '../graph';
import { WEIGHT, type Entry } from '../ranking';

export interface Group {
  one: string;
  many: string;
  icon: string;
  entries: Entry[];
}

const GROUPS: (Omit<Group, 'entries'> & { holds(item: Item): boolean })[] = [
  { one: 'decision', many: 'decisions', icon: 'book', holds: isDecision },
  { one: 'task', many: 'tasks', icon: 'checklist', holds: ({ role }) => role === 'task' },
  {
    one: 'open thread',
    many: 'open threads',
    icon: 'comment-discussion',
    holds: ({ role }) => role === 'thread',
  },
  { one: 'note', many: 'notes', icon: 'lightbulb', holds: ({ role }) => role === 'note' },
  { one: 'other item', many: 'other items', icon: 'link', holds: () => true },
];

export function groupsOf(entries: readonly Entry[]): Group[] {
  return GROUPS.map(group => ({
    ...group,
    entries: entries.filter(({ item }) => GROUPS.find(({ holds }) => holds(item)) === group),
  })).filter(group => group.entries.length > 0);
}

/** What is behind one line comes first, as a group of its own. */
export function groupsAt(line: number | undefined, entries: readonly Entry[]): Group[] {
  const own = entries.filter(({ weight }) => line !== undefined && weight >= WEIGHT.decisionOfLine);
  const rest = groupsOf(entries.filter(entry => !own.includes(entry)));
  const label = `line ${line}`;
  return own.length > 0 ? [{ one: label, many: label, icon: 'git-commit', entries: own }, ...rest] : rest;
}
