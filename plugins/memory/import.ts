// Reads JSON Lines into the embedded store.
import { createHash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import {
  LIMITS,
  WorkbenchError,
  decodeText,
  isRecord,
  mergeConflictsIn,
  messageOf,
  withoutBom,
} from '../../src/api';
import type { ActionCall, FileEdit, Problem } from '../../src/api';
import { checked } from './checks';
import { conceptsOf } from './concepts';
import type { NewMemory, WriteOptions } from './contract';
import { isoTime, pathOf, readMemory, writeMemory } from './format';
import type { Context } from './store';

const FILES_PER_WRITE = 25;
const WRITES_AT_ONCE = 8;
const MAX_PATH = 200;

export interface ImportResult {
  imported: number;
  /** Lines whose memory was there already. */
  skipped: number;
  problems: Problem[];
}

type Line = NewMemory & { id: string; created: string; state?: 'archived' };

/** The command line may name any file. Agents and the editor stay inside the project. */
async function readSource({ files }: Context, file: string, { surface }: ActionCall): Promise<string> {
  const outside = resolve(file);
  const stats =
    surface === 'cli' &&
    files.relative(outside) === undefined &&
    (await stat(outside).catch(() => undefined));
  if (!stats || stats.isDirectory()) return files.read(files.relative(file) ?? file);
  if (stats.size > LIMITS.dataFile)
    throw new WorkbenchError('too-large', `${file} is over 16 MiB. Import it in parts.`);
  return decodeText(await readFile(outside), file);
}

function parseLine(line: string, fallbackTime: number): Line {
  const record: unknown = JSON.parse(line);
  if (!isRecord(record)) throw new Error('Each line must be a JSON object.');
  function field<T>(name: string, expected: string, read: (value: unknown) => T | undefined): T | undefined {
    const given = (record as Record<string, unknown>)[name] ?? undefined;
    const value = given === undefined ? undefined : read(given);
    if (given !== undefined && value === undefined) throw new Error(`"${name}" must be ${expected}.`);
    return value;
  }
  const text = (name: string) =>
    field(name, 'text', value =>
      typeof value === 'string' || typeof value === 'number' ? String(value) : undefined,
    );
  const number = (name: string) =>
    field(name, 'a number', value => (typeof value === 'number' ? value : undefined));
  const list = (name: string) =>
    field(name, 'a list of text', value =>
      Array.isArray(value) && value.every(each => typeof each === 'string') ? value : undefined,
    );
  // An id that follows from the line makes a second import harmless.
  const id = text('id') ?? `import-${createHash('sha256').update(line.trim()).digest('hex').slice(0, 12)}`;
  if (!/^\P{Cc}+$/u.test(id) || pathOf(id).length > MAX_PATH)
    throw new Error('"id" must be one short line of text.');
  return {
    id,
    content: text('content') ?? '',
    type: text('type'),
    salience: number('salience'),
    episode: text('episode'),
    files: list('files'),
    symbols: list('symbols'),
    concepts: list('concepts'),
    links: list('links'),
    command: text('command'),
    exitCode: number('exitCode'),
    state: record.state === 'archived' ? 'archived' : undefined,
    created:
      field('created', 'a date', value => (typeof value === 'string' ? isoTime(value) : undefined)) ??
      new Date(fallbackTime).toISOString(),
  };
}

/** A bad line costs only itself, and no memory is ever overwritten. */
export async function importMemories(
  ctx: Context,
  file: string,
  options: WriteOptions,
  call: ActionCall,
): Promise<ImportResult> {
  const lines = withoutBom(await readSource(ctx, file, call)).split('\n');
  const result: ImportResult = { imported: 0, skipped: 0, problems: [] };
  const contents = new Map<string, string>();
  const edits: FileEdit[] = [];
  const start = Date.now() - lines.length;
  for (const [index, line] of lines.entries()) {
    if (line.trim() === '') continue;
    try {
      const memory = checked(ctx.files, parseLine(line, start + index), options);
      const path = pathOf(memory.id);
      const existing = await ctx.files.readIfExists(path);
      const held = existing === undefined ? contents.get(path) : readMemory(path, existing).memory.content;
      if (held === memory.content) result.skipped++;
      else if (held !== undefined)
        throw new Error(`The id "${memory.id}" is taken by a memory with other content.`);
      else {
        const text = writeMemory({ ...memory, concepts: conceptsOf(memory) });
        contents.set(path, memory.content);
        edits.push({ path, change: before => before ?? text });
      }
    } catch (error) {
      const [conflict] = mergeConflictsIn(line);
      const message =
        error instanceof SyntaxError
          ? (conflict?.reason ?? 'This line is not valid JSON.')
          : messageOf(error);
      result.problems.push({
        path: file,
        line: index + 1,
        rule: 'memory-import',
        severity: 'error',
        message,
      });
    }
  }
  const total = edits.length;
  async function write(): Promise<void> {
    while (edits.length > 0) {
      call.signal.throwIfAborted();
      const { length } = await ctx.files.edit(edits.splice(0, FILES_PER_WRITE));
      result.imported += length;
      call.progress('Importing memories', result.imported / total);
    }
  }
  await Promise.all(Array.from({ length: WRITES_AT_ONCE }, write));
  return result;
}
