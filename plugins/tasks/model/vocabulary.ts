import { WorkbenchError, didYouMean, phaseOf, type Phase } from '../../../src/api';

/** The valid values of each field, in sort order. */
export interface Vocabulary {
  status: readonly string[];
  type: readonly string[];
  priority: readonly string[];
}

export const BUILT_IN: Vocabulary = {
  status: ['in-progress', 'todo', 'draft', 'completed', 'scrapped'],
  type: ['milestone', 'epic', 'bug', 'feature', 'task'],
  priority: ['critical', 'high', 'normal', 'low', 'deferred'],
};

export const VALUE_FIELDS = ['status', 'type', 'priority'] as const;

const CONTAINERS = ['milestone', 'epic', 'feature'];

/** As in Beans, only its own two statuses close a task, whatever a project calls the ones that it adds. */
export function phaseOfStatus(status: string): Phase {
  if (status === 'completed') return 'done';
  if (status === 'scrapped') return 'dropped';
  return phaseOf(status, 'task') === 'open' ? 'open' : 'active';
}

/** A task's values that the project does not know. */
export function valueFaults(
  task: Record<keyof Vocabulary, string>,
  vocabulary: Vocabulary,
): { key: string; rule: string; severity: 'warning'; message: string }[] {
  return VALUE_FIELDS.flatMap(key => {
    const [value, known] = [task[key], vocabulary[key]];
    // A file that leaves these out reads as the built-in default, which a custom list need not have.
    const isImplied = (key === 'type' && value === 'task') || (key === 'priority' && value === 'normal');
    if (isImplied || known.includes(value)) return [];
    const phase = key === 'status' ? phaseOf(value) : undefined;
    const synonym = phase && known.find(name => phaseOf(name) === phase);
    const hint = didYouMean(value, known) || (synonym ? ` Did you mean "${synonym}"?` : '');
    const message = `"${value}" is not a known ${key}. Use one of: ${known.join(', ')}.${hint}`;
    return [{ key, rule: 'task-value', severity: 'warning' as const, message }];
  });
}

export function checkValue(field: string, value: string, valid: readonly string[]): void {
  if (valid.includes(value)) return;
  throw new WorkbenchError(
    'invalid-value',
    `"${value}" is not a valid ${field}. Use one of: ${valid.join(', ')}.${didYouMean(value, valid)}`,
  );
}

/** The types that a task of `type` may have as its parent. */
function parentTypesOf(type: string): string[] {
  return CONTAINERS.includes(type) ? CONTAINERS.slice(0, CONTAINERS.indexOf(type)) : CONTAINERS;
}

export function canHaveChildren(type: string): boolean {
  return CONTAINERS.includes(type);
}

/** Why a task of `type` cannot be below `parent`, if it cannot. */
export function hierarchyFault(type: string, parent: { id: string; type: string }): string | undefined {
  const allowed = parentTypesOf(type);
  if (allowed.includes(parent.type)) return undefined;
  return allowed.length === 0
    ? 'A milestone cannot have a parent.'
    : `The parent of type "${type}" must be one of: ${allowed.join(', ')}. ${parent.id} has type "${parent.type}".`;
}
