// An edit of several steps is recorded before the first, so that another process can finish it if this one is killed.
// Records lie in the user's folder: nothing that comes with a repository can pose as one.
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { inject, injectable } from '../di';
import { codeOf, decodeText, isRecord, messageOf, replaceFile, type FileWrite } from '../../api';
import { digest } from '../digest';
import { HOST, type Host } from '../host';
import { sweepDrafts } from './drafts';
import { ioError } from './text-io';

/** One file's part in a recorded edit. */
export interface Step {
  path: string;
  movedTo?: string;
  /** The fingerprints of its texts. An absent one stands for no file. */
  before?: string;
  after?: string;
  /** The new text, where there is one. */
  text?: string;
}

export interface Intent {
  id: string;
  /** The process that made it. */
  pid: number;
  startedAt: number;
  steps: Step[];
}

export const fingerprintOf = (text: string | undefined): string | undefined =>
  text === undefined ? undefined : digest(text, 32);

function stepOf({ path, movedTo, before, after }: FileWrite): Step {
  const text = after === before ? undefined : after;
  return { path, movedTo, before: fingerprintOf(before), after: fingerprintOf(after), text };
}

function isValid(step: unknown): step is Step {
  if (!isRecord(step) || typeof step.path !== 'string') return false;
  const { movedTo = '', before, after, text } = step;
  if (typeof movedTo !== 'string') return false;
  return typeof text === 'string' ? fingerprintOf(text) === after : after === undefined || after === before;
}

/** What a folder keeps when it is moved, and a copy lacks. An inode alone could be given to a later folder. */
function identityOf(root: string): string {
  const stats = statSync(root, { bigint: true, throwIfNoEntry: false });
  return digest(stats?.ino && stats.birthtimeNs ? `${stats.ino} ${stats.birthtimeNs}` : root);
}

function namesIn(folder: string): string[] {
  try {
    return existsSync(folder) ? readdirSync(folder) : [];
  } catch {
    return [];
  }
}

@injectable()
export class Journal {
  constructor(@inject(HOST) private readonly host: Host) {}

  fileOf(id: string): string {
    const name = `${id}.json`;
    return join(this.folders().find(folder => existsSync(join(folder, name))) ?? this.folder, name);
  }

  /** Where the user's folder is read-only, the edit goes ahead without a record. A full disk stops it. */
  async record(id: string, writes: readonly FileWrite[]): Promise<void> {
    const intent = { pid: process.pid, startedAt: Date.now(), steps: writes.map(stepOf) };
    const file = this.fileOf(id);
    await sweepDrafts(file);
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      replaceFile(file, JSON.stringify(intent), { mode: 0o600 });
    } catch (error) {
      if (['ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '')) throw ioError(error, this.folder);
      this.host.log.debug(`This edit is not recorded for recovery: ${messageOf(error)}`);
    }
  }

  has(id: string): boolean {
    return existsSync(this.fileOf(id));
  }

  drop(id: string): void {
    if (this.has(id)) rmSync(this.fileOf(id), { force: true });
  }

  /** The edits that are under way or were cut short, oldest first. A damaged record counts as none. */
  pending(): Intent[] {
    return this.ids()
      .flatMap(id => this.read(id) ?? [])
      .sort((a, b) => a.startedAt - b.startedAt);
  }

  private get folder(): string {
    const { userFolder, root } = this.host.project;
    return join(userFolder, 'edits', `${digest(root)}.${identityOf(root)}`);
  }

  /** Those of this path, and those of this project under a path that it was moved from. */
  private folders(): string[] {
    const { folder } = this;
    const own = basename(folder).split('.');
    return namesIn(dirname(folder))
      .filter(name => name.split('.').some((part, index) => part === own[index]))
      .map(name => join(dirname(folder), name));
  }

  private ids(): string[] {
    const names = this.folders().flatMap(namesIn);
    return names.filter(name => name.endsWith('.json')).map(name => basename(name, '.json'));
  }

  private read(id: string): Intent | undefined {
    try {
      const intent = JSON.parse(decodeText(readFileSync(this.fileOf(id)))) as Intent;
      return intent.steps.length > 0 && intent.steps.every(isValid) ? { ...intent, id } : undefined;
    } catch {
      return undefined;
    }
  }
}
