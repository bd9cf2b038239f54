// One run on disk. Only its holder writes here, apart from requests, so these writes need no lock.
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  rmSync,
  statSync,
  truncateSync,
} from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import {
  LIMITS,
  WorkbenchError,
  decodeText,
  isRecord,
  messageOf,
  parseJsonObject,
  refuseMergeConflict,
  replaceFile,
  withoutBom,
} from '../../../src/api';
import type { RunState, RunSummary, TaskState } from '../contract';
import { isHeld } from './owner';

const JOURNAL = 'tasks.jsonl';
/** Of run.json, which speaks for its whole folder. A record that names no version is version 1. */
const FORMAT = { version: 1 };
const LOG_TAIL_BYTES = 1024 * 1024;

export interface RunRecord extends RunSummary {
  agent?: string;
  concurrency?: number;
  /** The server's own id for it. */
  executionId?: string;
}

export interface TaskRecord extends TaskState {
  /** The file of its output, or of its failure report. */
  deliverable?: { name: string; size: number };
  /** Why a person rejected its output, until it has been redone. */
  feedback?: string;
  /** In version 0.1, the commit that its worktree started from. */
  base?: string;
}

export function summaryOf(record: RunRecord): RunSummary {
  const { agent: _agent, concurrency: _concurrency, executionId: _executionId, ...summary } = record;
  return summary;
}

export function taskStateOf({
  deliverable: _deliverable,
  feedback: _feedback,
  base: _base,
  ...state
}: TaskRecord): TaskState {
  return state;
}

export const isAtWork = ({ status }: TaskState): boolean => status === 'running' || status === 'reviewing';

/** Letters, digits, `_` and `-`: characters that every file system takes, and never a path. */
export function safeName(text: string): string {
  const name = [...text.replace(/[^\p{L}\p{N}_-]+/gu, '-').replace(/^-+|-+$/g, '')].slice(0, 48).join('');
  // Windows keeps these for devices, whatever the extension.
  return name.replace(/^(con|prn|aux|nul|com\d|lpt\d)$/i, '$&_') || 'task';
}

function parsed(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

const lineOf = (task: TaskRecord): string => `${JSON.stringify(task)}\n`;

function isValid(task: Partial<TaskRecord> | undefined): task is TaskRecord {
  return (
    typeof task?.id === 'string' &&
    typeof task.status === 'string' &&
    /^[\p{L}\p{N}_-]+\.md$/u.test(task.deliverable?.name ?? 'none.md')
  );
}

export class RunFolder {
  /** `path` is project-relative, and `real` absolute. */
  constructor(
    readonly id: string,
    readonly path: string,
    private readonly real: string,
  ) {}

  get ownerFile(): string {
    return join(this.real, 'owner.json');
  }

  /** A run that came with the repository could lead our reads and writes anywhere. */
  refuseLinks(): void {
    const entries = readdirSync(this.real, { withFileTypes: true, recursive: true });
    if (entries.some(entry => entry.isSymbolicLink()))
      throw new WorkbenchError('broken-run', 'A run may hold no symlink. Delete it.', { path: this.path });
  }

  has(name: string): boolean {
    return existsSync(join(this.real, name));
  }

  read(name: string): string {
    return this.bytesOf(name).toString();
  }

  /** As strict as any file of the project. {@link read} takes whatever an agent printed. */
  readText(name: string): string {
    return decodeText(this.bytesOf(name), `${this.path}/${name}`);
  }

  private bytesOf(name: string): Buffer {
    const path = `${this.path}/${name}`;
    if ((this.sizeOf(name) ?? 0) > LIMITS.dataFile)
      throw new WorkbenchError('too-large', 'A data file may hold 16 MiB at most. Delete this run.', {
        path,
      });
    try {
      return readFileSync(join(this.real, name));
    } catch (error) {
      throw new WorkbenchError('broken-run', messageOf(error), { path });
    }
  }

  readJson(name: string): Record<string, unknown> {
    return parseJsonObject(this.readText(name), `${this.path}/${name}`);
  }

  /** Whole or not at all, whenever this process is killed. */
  write(name: string, text: string): void {
    try {
      replaceFile(join(this.real, name), text);
    } catch (error) {
      throw new WorkbenchError('io', messageOf(error), { path: `${this.path}/${name}`, cause: error });
    }
  }

  append(name: string, text: string): void {
    appendFileSync(join(this.real, name), text);
  }

  writeTasks(tasks: Iterable<TaskRecord>): void {
    this.write(JOURNAL, [...tasks].map(lineOf).join(''));
  }

  /** False, with nothing written, if the journal has no room for it within the limit on a data file. */
  appendTask(task: TaskRecord): boolean {
    const [size, line] = [this.sizeOf(JOURNAL) ?? 0, lineOf(task)];
    if (size + Buffer.byteLength(line) > LIMITS.dataFile) return false;
    try {
      this.append(JOURNAL, line);
    } catch (error) {
      // Half a line must not end up before the next one.
      if (this.has(JOURNAL)) truncateSync(join(this.real, JOURNAL), size);
      throw error;
    }
    return true;
  }

  remove(name: string): void {
    rmSync(join(this.real, name), { force: true });
  }

  sizeOf(name: string): number | undefined {
    return statSync(join(this.real, name), { throwIfNoEntry: false })?.size;
  }

  deliver(name: string, text: string): TaskRecord['deliverable'] {
    mkdirSync(join(this.real, 'deliverables'), { recursive: true });
    this.write(`deliverables/${name}`, text);
    return { name, size: Buffer.byteLength(text) };
  }

  record(): RunRecord {
    // Asked first: a holder writes the final status before it lets go.
    const wasHeld = isHeld(this.ownerFile);
    const { version: _version, ...stored } = parseJsonObject(
      this.readText('run.json'),
      `${this.path}/run.json`,
      FORMAT,
    );
    const record = stored as unknown as RunRecord;
    if (
      typeof record.status !== 'string' ||
      typeof record.title !== 'string' ||
      typeof record.startedAt !== 'number'
    )
      throw new WorkbenchError(
        'broken-run',
        'A run needs "status" and "title" as text, and "startedAt" as a number.',
        {
          path: `${this.path}/run.json`,
        },
      );
    const isAbandoned = record.endedAt === undefined && !wasHeld;
    return { ...record, id: this.id, status: isAbandoned ? 'interrupted' : record.status };
  }

  /** From the journal, where a task's last line counts. Only the file's last line can be torn, and then does not. */
  tasks(): TaskRecord[] {
    const [path, journal] = [`${this.path}/${JOURNAL}`, this.bytesOf(JOURNAL)];
    const lastLine = journal.lastIndexOf('\n') + 1;
    const isTorn = lastLine > 0 && !parsed(journal.toString('utf8', lastLine));
    const text = withoutBom(decodeText(isTorn ? journal.subarray(0, lastLine) : journal, path));
    refuseMergeConflict(text, path);
    const tasks = new Map<string, TaskRecord>();
    for (const [index, line] of text.split('\n').entries()) {
      if (line.trim() === '') continue;
      const task = parsed(line) as Partial<TaskRecord> | undefined;
      if (!isValid(task)) {
        const reason = 'This line is not the record of a task, as one JSON object. Fix or delete it.';
        throw new WorkbenchError('broken-run', reason, { path, line: index + 1 });
      }
      tasks.set(task.id, task);
    }
    return [...tasks.values()];
  }

  state(): RunState {
    const summary = summaryOf(this.record());
    const tasks = this.tasks().map(taskStateOf);
    if (summary.status === 'interrupted') for (const task of tasks.filter(isAtWork)) task.status = 'pending';
    return { ...summary, tasks };
  }

  async log(): Promise<string> {
    const size = this.sizeOf('log.txt');
    if (!size) return '';
    const length = Math.min(size, LOG_TAIL_BYTES);
    const file = await open(join(this.real, 'log.txt'));
    const { buffer } = await file
      .read(Buffer.alloc(length), 0, length, size - length)
      .finally(() => file.close());
    return buffer.subarray(length < size ? buffer.indexOf('\n') + 1 : 0).toString();
  }
}
