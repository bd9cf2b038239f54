import type { Item } from '../../../src/api';
import { isDecision } from '../graph';
import { WEIGHT, type Entry } from '../ranking';

export interface Group {
  one: string;
  many: string;
  icon: string;
  entries: Entry[];
}

type Rule = Omit<Group, 'entries'> & { holds(item: Item): boolean };

const BY_ROLE: Rule[] = [
  { one: 'decision', many: 'decisions', icon: 'book', holds: isDecision },
  { one: 'task', many: 'tasks', icon: 'checklist', holds: ({ role }) => role === 'task' },
  {
    one: 'open thread',
    many: 'open threads',
    icon: 'comment-discussion',
    holds: ({ role }) => role === 'thread',
  },
];
const OTHERS: Rule = { one: 'other item', many: 'other items', icon: 'link', holds: () => true };

/** Notes go by their kind, so that a memory is called a memory here as everywhere else. */
function notesOf(kind: string): Rule {
  const many = `${kind.replace(/(?<![aeiou])y$/, 'ie')}s`;
  return { one: kind, many, icon: 'lightbulb', holds: item => item.role === 'note' && item.kind === kind };
}

export function groupsOf(entries: readonly Entry[]): Group[] {
  const kinds = new Set(entries.filter(({ item }) => item.role === 'note').map(({ item }) => item.kind));
  const rules = [...BY_ROLE, ...[...kinds].map(notesOf), OTHERS];
  return rules
    .map(group => ({
      ...group,
      entries: entries.filter(({ item }) => rules.find(({ holds }) => holds(item)) === group),
    }))
    .filter(group => group.entries.length > 0);
}

/** What is behind one line comes first, as a group of its own. */
export function groupsAt(line: number | undefined, entries: readonly Entry[]): Group[] {
  const own = entries.filter(({ weight }) => line !== undefined && weight >= WEIGHT.decisionOfLine);
  const rest = groupsOf(entries.filter(entry => !own.includes(entry)));
  const label = `line ${line}`;
  return own.length > 0 ? [{ one: label, many: label, icon: 'git-commit', entries: own }, ...rest] : rest;
}
