import {
  WorkbenchError,
  frontmatterSlip,
  lineAt,
  readFrontmatter,
  refuseMergeConflict,
  textList,
  type Frontmatter,
} from '../../../src/api';
import { sameWord } from '../../validation/contract';
import type { Task } from '../contract';
import { BUILT_IN, type Vocabulary } from '../model/vocabulary';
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

/** One of {@link KEYS} as a file spells it, such as `blocked-by`. */
export function spellingOf(key: string, { fields }: Frontmatter): string {
  return sameWord(key, Object.keys(fields)) ?? key;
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
export function readTaskFile(
  path: string,
  text: string,
  prefix: string,
  vocabulary: Vocabulary = BUILT_IN,
): TaskFile {
  const [lead, rest] = splitLead(text);
  const linesBefore = lineAt(lead, lead.length) - 1;
  const frontmatter = readFrontmatter(rest);
  if (!frontmatter) {
    refuseMergeConflict(text, path);
    const slip = frontmatterSlip(rest);
    throw rest.startsWith('---')
      ? new WorkbenchError(
          'task-format',
          slip ?? 'The frontmatter is not closed. End it with a "---" line.',
          {
            path,
          },
        )
      : new WorkbenchError('not-a-task', slip ?? 'This is no task: it has no frontmatter.', { path });
  }
  const { fields, problem } = frontmatter;
  if (problem) {
    const hint = problem.rule === 'yaml-syntax' ? quotingHint(rest.split('\n')[problem.line - 1] ?? '') : '';
    throw new WorkbenchError(problem.rule, problem.message + hint, {
      path,
      line: linesBefore + problem.line,
    });
  }
  const lineOf = (key: string | number = '', ...at: (string | number)[]): number =>
    linesBefore + frontmatter.lineOf([spellingOf(String(key), frontmatter), ...at]);
  const valueOf = (key: string): unknown => fields[spellingOf(key, frontmatter)] ?? '';
  // A key that is spelled otherwise has its own warning, and Beans passes over it, so a bad value there costs no task.
  const refuse = (key: string, shape: string): '' => {
    if (spellingOf(key, frontmatter) !== key) return '';
    throw new WorkbenchError('task-format', `"${key}" must be ${shape}.`, { path, line: lineOf(key) });
  };
  const scalar = (key: string): string => {
    const value = valueOf(key);
    return typeof value === 'string' ? value : refuse(key, 'one value. Put text with brackets in quotes');
  };
  const optional = (key: string): string => scalar(key).replace(/^(null|~)$/, '');
  const word = (key: keyof Vocabulary): string => sameWord(optional(key), vocabulary[key]) ?? optional(key);
  const list = (key: string): string[] => {
    const value = valueOf(key);
    if (typeof value === 'string') return textList(optional(key));
    const isList = Array.isArray(value) && value.every(item => typeof item === 'string');
    return isList ? value : textList(refuse(key, 'a list, such as [a, b]'));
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
    status: word(KEYS.status),
    type: word(KEYS.type) || 'task',
    priority: word(KEYS.priority) || 'normal',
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
