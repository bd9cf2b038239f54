import { WorkbenchError, messageOf } from '../errors';
import { refuseMergeConflict } from './conflict';
import { lineAt, withoutBom } from './lines';
import { isRecord } from './yaml';

/** How much of the source V8 quotes before an unexpected token. */
const QUOTED_BEFORE = 10;

/** V8 gives a position, or else quotes the source around the fault. */
function offsetOf(source: string, message: string): number {
  const [, token, isCut, quote] =
    /^Unexpected token '(.)', (\.\.\.)?"(.*)"(?:\.\.\.)? is not/s.exec(message) ?? [];
  if (token && quote) return source.indexOf(quote) + (isCut ? QUOTED_BEFORE : quote.indexOf(token));
  return Number(/position (\d+)/.exec(message)?.[1] ?? source.length);
}

/** What other languages allow, and V8 describes only by what it expected. */
function habitAt(source: string, offset: number): string | undefined {
  if (/^\/[/*]/.test(source.slice(offset, offset + 2))) return 'it allows no comments';
  const isAfterComma = source.slice(0, offset).trimEnd().endsWith(',');
  return isAfterComma && /[\]}]/.test(source.charAt(offset))
    ? 'it allows no comma after the last entry'
    : undefined;
}

function objectIn(text: string, path: string): Record<string, unknown> {
  const source = withoutBom(text);
  try {
    const value: unknown = JSON.parse(source);
    if (isRecord(value)) return value;
    throw new Error('it must hold an object');
  } catch (error) {
    refuseMergeConflict(source, path);
    const offset = offsetOf(source, messageOf(error));
    const line = lineAt(source, offset);
    const cause = habitAt(source, offset) ?? messageOf(error).replace(/\s+/g, ' ');
    throw new WorkbenchError('bad-json', `Invalid JSON: ${cause}.`, { path, line });
  }
}

/**
 * Reads a JSON file that holds an object. Throws `bad-json` or `merge-conflict`, with the line, and `newer-format` if
 * the file's `version` is above the one given.
 */
export function parseJsonObject(
  text: string,
  path: string,
  format?: { version: number },
): Record<string, unknown> {
  const value = objectIn(text, path);
  if (format && Number(value.version) > format.version) {
    const reason = `This file is version ${Number(value.version)} of its format, and only ${format.version} is known. Update Vector Workbench.`;
    throw new WorkbenchError('newer-format', reason, { path });
  }
  return value;
}
