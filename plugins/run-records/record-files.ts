// One JSON file for each run. They lie side by side, so that any change shows in their folder's modification time.
import { mkdirSync, readFileSync, readdirSync, rmSync, statSync, statfsSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { WorkbenchError, codeOf, decodeText, messageOf, replaceFile } from '../../src/api';
import { ERRORS_FILE, isActive, type RunRecord } from './contract';
import { isAlive } from './owner';

const ID = /^run-[0-9a-z]+$/;

export class RecordFiles {
  private readonly known = new Map<string, { stamp: string; beatAt: number; record: RunRecord }>();
  private located: { folder: string; at: number } | undefined;

  constructor(
    private readonly locate: () => string,
    private readonly warn: (message: string) => void,
  ) {}

  /** Found again now and then, since `git init` may run while a window is open. */
  get folder(): string {
    if (!this.located || Date.now() - this.located.at > 1000)
      this.located = { folder: this.locate(), at: Date.now() };
    return this.located.folder;
  }

  ids(): string[] {
    try {
      return readdirSync(this.folder)
        .filter(name => name.endsWith('.json'))
        .map(name => name.slice(0, -'.json'.length));
    } catch (error) {
      if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return [];
      throw error;
    }
  }

  /** A damaged record costs one run. */
  read(id: string): RunRecord | undefined {
    const stats = ID.test(id) ? statSync(this.fileOf(id), { throwIfNoEntry: false }) : undefined;
    if (!stats) return undefined;
    const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
    let entry = this.known.get(id);
    // Inodes are reused and clocks are coarse, so a recent stamp does not prove the content the same.
    if (entry?.stamp !== stamp || Date.now() - stats.mtimeMs < 2000) {
      const record = this.parse(id);
      if (!record) return undefined;
      this.known.set(id, (entry = { stamp, beatAt: stats.mtimeMs, record }));
    }
    const { record } = entry;
    if (!isActive(record) || this.isHeld(record)) return record;
    // Its owner may have ended it properly between the two looks.
    const latest = this.parse(id);
    if (JSON.stringify(latest) !== JSON.stringify(record)) return (this.known.delete(id), this.read(id));
    return { ...record, status: 'interrupted', question: undefined, reason: this.whyGone(id) };
  }

  isHeld({ id, owner }: RunRecord): boolean {
    return owner !== undefined && isAlive(owner, this.known.get(id)?.beatAt ?? Date.now());
  }

  write(record: RunRecord): void {
    try {
      mkdirSync(join(this.folder, record.id), { recursive: true });
      replaceFile(this.fileOf(record.id), `${JSON.stringify(record)}\n`);
    } catch (error) {
      throw new WorkbenchError('io', `The record of ${record.id} cannot be written: ${messageOf(error)}`, {
        cause: error,
      });
    }
    this.known.delete(record.id);
  }

  beat(id: string): void {
    try {
      utimesSync(this.fileOf(id), new Date(), new Date());
    } catch {
      // The record is gone, which its next update reports.
    }
  }

  remove(id: string): void {
    rmSync(this.fileOf(id), { force: true });
    rmSync(join(this.folder, id), { recursive: true, force: true });
    this.known.delete(id);
  }

  /** A process that cannot write its record leaves only what it printed, and on a full disk not even that. */
  private whyGone(id: string): string {
    try {
      if (statfsSync(this.folder).bavail === 0) return 'Its process is gone, and the disk is full.';
      const said = String(readFileSync(join(this.folder, id, ERRORS_FILE)))
        .trim()
        .slice(-500);
      return `Its process is gone. ${said}`.trim();
    } catch {
      return 'Its process is gone.';
    }
  }

  private parse(id: string): RunRecord | undefined {
    try {
      const record = JSON.parse(decodeText(readFileSync(this.fileOf(id)))) as RunRecord;
      if (record.version !== 1 || record.id !== id) throw new Error('it is not in a format that is known');
      return record;
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') this.warn(`${this.fileOf(id)} is left out: ${messageOf(error)}`);
      return undefined;
    }
  }

  private fileOf(id: string): string {
    return join(this.folder, `${id}.json`);
  }
}
