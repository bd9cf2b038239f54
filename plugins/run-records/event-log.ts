// A run's events, one JSON object a line. A full file replaces the one before it, which bounds the log.
import { appendFileSync, closeSync, fstatSync, openSync, readSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { LogCursor, LoggedEvent, RunEvent } from './contract';

const MAX_FILE_BYTES = 2 * 2 ** 20;
const [CURRENT, OLDER] = ['events.jsonl', 'events.old.jsonl'];

export function appendEvents(folder: string, events: readonly RunEvent[]): void {
  const file = join(folder, CURRENT);
  const at = new Date().toISOString();
  if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_FILE_BYTES)
    renameSync(file, join(folder, OLDER));
  // The leading line break ends any line that a killed writer left unfinished.
  appendFileSync(file, `\n${events.map(event => JSON.stringify({ at, ...event })).join('\n')}\n`);
}

function eventIn(line: string): LoggedEvent[] {
  try {
    return line === '' ? [] : [JSON.parse(line) as LoggedEvent];
  } catch {
    return [];
  }
}

function readFrom(path: string, cursor: LogCursor | undefined): { events: LoggedEvent[]; cursor: LogCursor } {
  if (!statSync(path, { throwIfNoEntry: false })) return { events: [], cursor: { file: 0, offset: 0 } };
  const descriptor = openSync(path, 'r');
  try {
    const { ino, size } = fstatSync(descriptor);
    const from = cursor?.file === ino && cursor.offset <= size ? cursor.offset : 0;
    const bytes = Buffer.alloc(size - from);
    readSync(descriptor, bytes, { position: from });
    const end = bytes.lastIndexOf('\n') + 1;
    const events = bytes.toString('utf8', 0, end).split('\n').flatMap(eventIn);
    return { events, cursor: { file: ino, offset: from + end } };
  } finally {
    closeSync(descriptor);
  }
}

export function readEvents(folder: string, cursor?: LogCursor): { events: LoggedEvent[]; cursor: LogCursor } {
  const current = readFrom(join(folder, CURRENT), cursor);
  if (cursor?.file === current.cursor.file) return current;
  return { ...current, events: [...readFrom(join(folder, OLDER), cursor).events, ...current.events] };
}
