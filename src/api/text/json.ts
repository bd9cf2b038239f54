import { WorkbenchError, messageOf } from '../errors';
import { refuseMergeConflict } from './conflict';
import { lineAt, withoutBom } from './lines';
import { isRecord } from './yaml';

/** Reads a JSON file that holds an object. Throws `bad-json` or `merge-conflict`, with the line. */
export function parseJsonObject(text: string, path: string): Record<string, unknown> {
  const source = withoutBom(text);
  try {
    const value: unknown = JSON.parse(source);
    if (isRecord(value)) return value;
    throw new Error('it must hold an object');
  } catch (error) {
    refuseMergeConflict(source, path);
    const line = lineAt(source, Number(/position (\d+)/.exec(messageOf(error))?.[1] ?? source.length));
    const cause = messageOf(error).replace(/\s+/g, ' ');
    throw new WorkbenchError('bad-json', `Invalid JSON: ${cause}.`, { path, line });
  }
}
