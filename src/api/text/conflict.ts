import { WorkbenchError } from '../errors';
import { lineAt } from './lines';

/** The error for each merge conflict that git has left in `text`, at the line of its first marker. */
export function* mergeConflictsIn(text: string, path?: string): Generator<WorkbenchError, undefined> {
  if (!text.includes('<<<<<<<')) return;
  for (const { index } of text.matchAll(/^\uFEFF?<{7}(?= |$)/gm)) {
    const details = { path, line: lineAt(text, index) };
    yield new WorkbenchError('merge-conflict', 'A merge conflict is unresolved here. Resolve it.', details);
  }
}

/** For data, in which a marker can be nothing else. */
export function refuseMergeConflict(text: string, path?: string): void {
  for (const conflict of mergeConflictsIn(text, path)) throw conflict;
}
