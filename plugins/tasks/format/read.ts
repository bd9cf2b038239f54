import {
  WorkbenchError,
  lineAt,
  readFrontmatter,
  refuseMergeConflict,
  type Frontmatter,
} from '../../../src/api';
import type { Task } from '../contract';
import { etagOf } from './etag';
import { splitFileName } from './names';
import { yamlScalar } from './scalars';

/** Frontmatter keys in the order that Beans writes them. */
export const KEYS = {
  title: 'title',
  status: 'status',
  type: 'type',
  priority: 'priority',
  tags: 'tags',
  createdAt: 'created_at',
  updatedAt: 'updated_at',
  order: 'order',
  parent: 'parent',
  blocking: 'blocking',
  blockedBy: 'blocked_by',
} as const;

export interface TaskFile {
  task: Task;
  frontmatter: Frontmatter;
  lineOf(...path: (string | number)[]): number;
}

/** Beans allows blank lines before the opening fence. */
export function splitLead(text: string): [lead: string, rest: string] {
  const lead = /^\uFEFF?(?:[ \t]*\r?\n)*/.exec(text)?.[0] ?? '';
  return [lead, text.slice(lead.length)];
}

/** A title without its quotes is the commonest fault, and YAML blames the indentation for it. */
function quotingHint(line: string): string {
  const title = /^title: +([^'"\s].*)/.exec(line)?.[1]?.trim();
  const quoted = title && yamlScalar(title);
  return quoted === title ? '' : ` The title needs quotes: ${quoted}`;
}

/** A title that is folded over several lines ends in a line break, which would tear lists apart. */
function oneLine(text: string): string {
  return text.includes('\n')
    ? text
        .split('\n')
        .map(line => line.trim())
        .filter(Boolean)
        .join(' ')
    : text;
}

/** Throws a WorkbenchError with the line and the cause. */
export function readTaskFile(path: string, text: string, prefix: string): TaskFile {
  const [lead, rest] = splitLead(text);
  const linesBefore = lineAt(lead, lead.length) - 1;
  const frontmatter = readFrontmatter(rest);
  if (!frontmatter) {
    refuseMergeConflict(text, path);
    throw rest.startsWith('---')
      ? new WorkbenchError('task-format', 'The frontmatter is not closed. End it with a "---" line.', {
          path,
        })
      : new WorkbenchError('not-a-task', 'This is no task: it has no frontmatter.', { path });
  }
  const { fields, problem } = frontmatter;
  if (problem) {
    const hint = problem.rule === 'yaml-syntax' ? quotingHint(rest.split('\n')[problem.line - 1] ?? '') : '';
    throw new WorkbenchError(problem.rule, problem.message + hint, {
      path,
      line: linesBefore + problem.line,
    });
  }
  const lineOf = (...at: (string | number)[]): number => linesBefore + frontmatter.lineOf(at);
  const refuse = (key: string, shape: string): never => {
    throw new WorkbenchError('task-format', `"${key}" must be ${shape}.`, { path, line: lineOf(key) });
  };
  const scalar = (key: string): string => {
    const value = fields[key] ?? '';
    return typeof value === 'string' ? value : refuse(key, 'one value. Put text with brackets in quotes');
  };
  const optional = (key: string): string => scalar(key).replace(/^(null|~)$/, '');
  const list = (key: string): string[] => {
    const value = fields[key] ?? '';
    if (value === '' || value === 'null' || value === '~') return [];
    const isList = Array.isArray(value) && value.every(item => typeof item === 'string');
    return isList ? value : refuse(key, 'a list, such as [a, b]');
  };
  const date = (key: string): string => {
    const value = optional(key);
    const isDate = /^\d{4}-\d/.test(value) && !Number.isNaN(Date.parse(value));
    return value === '' || isDate ? value : refuse(key, 'a time, such as 2026-03-01T09:30:00Z');
  };
  const [created, updated] = [date(KEYS.createdAt), date(KEYS.updatedAt)];
  const task: Task = {
    ...splitFileName(path, prefix),
    path,
    title: oneLine(scalar(KEYS.title)),
    status: optional(KEYS.status),
    type: optional(KEYS.type) || 'task',
    priority: optional(KEYS.priority) || 'normal',
    tags: list(KEYS.tags),
    createdAt: created || updated,
    updatedAt: updated || created,
    order: optional(KEYS.order),
    parent: optional(KEYS.parent),
    blocking: list(KEYS.blocking),
    blockedBy: list(KEYS.blockedBy),
    body: rest.slice(frontmatter.bodyOffset).replaceAll('\r\n', '\n').replace(/\n$/, ''),
    etag: etagOf(text),
  };
  return { task, frontmatter, lineOf };
}
