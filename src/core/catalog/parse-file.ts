// Runs on the main thread and in workers.
import { statSync, type Stats } from 'node:fs';
import { resolve } from 'node:path';
import {
  mergeConflictsIn,
  problemFrom,
  type Item,
  type ItemDraft,
  type ItemParser,
  type Problem,
} from '../../api';
import { readText } from '../files/text-io';
import { outlineOf } from '../markdown/lazy';

export interface FileEntry {
  path: string;
  /** Equal stamps mean equal content. Empty if that cannot be promised. */
  stamp: string;
  items: Item[];
  problems?: Problem[];
}

export interface ParseJob {
  root: string;
  kind: string;
  options: unknown;
}

export function stampOf(stats: Stats): string {
  return `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
}

/** A file changed within one tick of the file system's clock could change again and keep its stamp. */
function settledStampOf(stats: Stats): string {
  const tickMs = stats.mtimeMs % 1000 === 0 && stats.ctimeMs % 1000 === 0 ? 2000 : 20;
  return Math.abs(Date.now() - stats.ctimeMs) > tickMs ? stampOf(stats) : '';
}

export function completeItem(draft: ItemDraft, kind: string, path: string): Item {
  const { id, tags = [], links = [], files = [], line = 1, title, status, text, data = null } = draft;
  return { key: `${kind}:${id}`, id, kind, title, status, tags, links, files, path, line, text, data };
}

const MAX_CONFLICTS = 20;

/** Inside a code block, a marker may be an example. */
async function conflictProblems(text: string, path: string): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const conflict of mergeConflictsIn(text))
    if (problems.push(problemFrom(conflict, path)) === MAX_CONFLICTS) break;
  if (problems.length === 0 || !path.endsWith('.md')) return problems;
  const { fences } = await outlineOf(text);
  const message = 'This code block holds the marker of a merge conflict. If it is an example, indent it.';
  return problems.map(problem =>
    fences.some(({ line, endLine }) => line < problem.line && problem.line < endLine)
      ? { ...problem, severity: 'warning', message }
      : problem,
  );
}

/**
 * A {@link FileEntry} as JSON, so that it equals what the cache will hold and no string in it is a slice that keeps the
 * whole file alive. Never throws: a bad file becomes an entry with a problem. Undefined if the file has gone.
 */
export async function parseFile(
  parser: ItemParser,
  job: ParseJob,
  path: string,
): Promise<string | undefined> {
  const file = resolve(job.root, path);
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    const stamp = stats && settledStampOf(stats);
    const text = readText(file, path);
    if (stamp === undefined || text === undefined) return undefined;
    const parsed = await parser({
      path,
      text,
      options: job.options,
      outline: (markdown = text) => outlineOf(markdown),
    });
    const entry: FileEntry = {
      path,
      stamp,
      items: parsed.items.map(draft => completeItem(draft, job.kind, path)),
    };
    const conflicts = await conflictProblems(text, path);
    // Whatever else the parser found is likely to be a consequence.
    const isConflicted = conflicts.some(({ severity }) => severity === 'error');
    const problems = isConflicted ? conflicts : [...conflicts, ...(parsed.problems ?? [])];
    if (problems.length > 0) entry.problems = problems.map(problem => ({ ...problem, path }));
    return JSON.stringify(entry);
  } catch (error) {
    return JSON.stringify({
      path,
      stamp: '',
      items: [],
      problems: [problemFrom(error, path)],
    } satisfies FileEntry);
  }
}
