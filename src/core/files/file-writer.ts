import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { inject, injectable } from '../di';
import {
  WorkbenchError,
  codeOf,
  messageOf,
  type AfterWrite,
  type FileEdit,
  type FileWrite,
  type Guard,
} from '../../api';
import { EventBus } from '../events';
import { HOST, type Buffers, type Host } from '../host';
import { PluginHost } from '../plugins/plugin-host';
import { Registry } from '../registry';
import { commit, type PlannedWrite } from './commit';
import { Journal } from './journal';
import { Locks } from './locks';
import { ProjectPaths, existsApartFrom, filesOf, namesOf, type Place } from './project-paths';
import { Recovery } from './recovery';
import { alreadyExists, ioError, notFound, readText, refuseOversized } from './text-io';

const MAX_ATTEMPTS = 10;
/** About three seconds. */
const TRIES_WHILE_OPEN = 25;
/** An editor whose copy of a file stays behind the disk costs the edit its Undo, and no more. */
const UNDOABLE_ATTEMPTS = 2;

type Target = Place & Pick<FileEdit, 'change'>;

/** An editor would give all its lines one ending. */
function mixesLineEndings({ before = '' }: FileWrite): boolean {
  return before.includes('\r\n') && /(?<!\r)\n/.test(before);
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // Somebody else has put a file there since.
  }
}

/** The one write path: lock, read, change, ask the guards, commit, announce. */
@injectable()
export class FileWriter {
  readonly guards = new Registry<Guard>();

  constructor(
    @inject(HOST) private readonly host: Host,
    @inject(ProjectPaths) private readonly paths: ProjectPaths,
    @inject(PluginHost) private readonly plugins: PluginHost,
    @inject(EventBus) private readonly events: EventBus,
    @inject(Locks) readonly locks: Locks,
    @inject(Journal) private readonly journal: Journal,
    @inject(Recovery) private readonly recovery: Recovery,
  ) {}

  unsavedText(path: string): string | undefined {
    return this.host.buffers?.unsavedText(resolve(this.paths.root, path));
  }

  async edit(edits: readonly FileEdit[], undoable: boolean): Promise<FileWrite[]> {
    await this.plugins.demand('writes');
    const targets = await Promise.all(
      edits.map(async ({ path, moveTo, change }) => ({ ...(await this.paths.locate(path, moveTo)), change })),
    );
    const files = targets.flatMap(filesOf);
    const label = targets[0]?.path ?? '';
    if (new Set(files).size < files.length) {
      throw new WorkbenchError('invalid-edit', 'One edit names the same file twice.', { path: label });
    }
    const newFolders: string[] = [];
    let writes: FileWrite[] = [];
    try {
      this.makeFolders(files, newFolders, label);
      writes = await this.writeLocked(targets, undoable);
    } finally {
      if (writes.length === 0) newFolders.sort().reverse().forEach(removeIfEmpty);
    }
    const paths = writes.flatMap(namesOf);
    if (paths.length > 0) this.events.files$.next({ paths });
    return writes;
  }

  async vet(write: FileWrite): Promise<void> {
    await this.plugins.demand('writes');
    for (const work of await this.askGuards([write])) await work();
  }

  private async askGuards(writes: readonly FileWrite[]): Promise<AfterWrite[]> {
    const answers = [];
    for (const write of writes) for (const guard of this.guards.all()) answers.push(await guard(write));
    return answers.filter(answer => typeof answer === 'function');
  }

  /** The write stands, whatever becomes of these. */
  private async followUp(works: readonly AfterWrite[]): Promise<void> {
    for (const work of works) {
      try {
        await work();
      } catch (error) {
        this.host.ui.notify(
          'warning',
          `The change was made, but not what follows from it. ${messageOf(error)}`,
        );
      }
    }
  }

  private makeFolders(files: readonly string[], made: string[], label: string): void {
    for (const file of files) {
      for (let folder = dirname(file); !existsSync(folder); folder = dirname(folder)) made.push(folder);
      try {
        mkdirSync(dirname(file), { recursive: true });
      } catch (error) {
        throw ioError(error, label);
      }
    }
  }

  /** An interrupted edit of the same files is finished first, or this one would build on half of it. */
  private async writeLocked(targets: readonly Target[], undoable: boolean): Promise<FileWrite[]> {
    const outcome = await this.locks.hold(
      targets.flatMap(filesOf),
      targets[0]?.path ?? '',
      async () => this.recovery.concerning(targets) ?? this.write(targets, undoable),
    );
    if (Array.isArray(outcome)) return outcome;
    await this.recovery.finish(outcome);
    return this.writeLocked(targets, undoable);
  }

  private async write(targets: readonly Target[], undoable: boolean): Promise<FileWrite[]> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const planned: PlannedWrite[] = [];
      for (const target of targets) planned.push(await this.plan(target));
      const changed = planned.filter(({ before, after, movedTo }) => before !== after || movedTo);
      const writes = changed.map(({ path, movedTo, before, after }) => ({ path, movedTo, before, after }));
      const afterwards = await this.askGuards(writes);
      const canUndo = undoable && attempt < UNDOABLE_ATTEMPTS && !writes.some(mixesLineEndings);
      const throughEditor = canUndo || writes.some(({ path }) => this.unsavedText(path) !== undefined);
      const { buffers } = this.host;
      const applying =
        throughEditor && buffers ? this.applyInEditor(buffers, changed) : this.applyOnDisk(changed);
      if (!(await applying)) continue;
      await this.followUp(afterwards);
      return writes;
    }
    const path = targets[0]?.path;
    throw new WorkbenchError('busy', 'Another program keeps changing this file. Try again.', { path });
  }

  private currentText({ path, file }: Target): string | undefined {
    return this.unsavedText(path) ?? readText(file, path);
  }

  private async plan(target: Target): Promise<PlannedWrite> {
    const { path, change, movedTo, entry, destination } = target;
    const before = this.currentText(target);
    const after = change ? await change(before) : before;
    if (movedTo && after === undefined) throw notFound(path);
    if (movedTo && destination && existsApartFrom(destination, entry)) throw alreadyExists(movedTo);
    if (after !== undefined) refuseOversized(path, Buffer.byteLength(after));
    return { ...target, before, after };
  }

  /** Each try compares the files anew, since whoever has one open may be writing it. */
  private async applyOnDisk(writes: readonly PlannedWrite[]): Promise<boolean> {
    for (let tries = 1; ; tries++) {
      try {
        return await commit(writes, this.journal, this.locks);
      } catch (error) {
        if (codeOf(error) !== 'busy' || tries === TRIES_WHILE_OPEN) throw error;
        await delay(10 * tries);
      }
    }
  }

  private async applyInEditor(buffers: Buffers, writes: readonly PlannedWrite[]): Promise<boolean> {
    if (writes.some(write => this.currentText(write) !== write.before)) return false;
    const absolute = (path: string): string => resolve(this.paths.root, path);
    // A reload can come between the editor's steps. Unsaved text is never recorded, since recovery would save it.
    const id = randomUUID();
    if (writes.every(({ path }) => this.unsavedText(path) === undefined))
      await this.journal.record(id, writes);
    const applying = buffers.apply(
      writes.map(write => ({
        path: absolute(write.path),
        movedTo: write.movedTo && absolute(write.movedTo),
        before: write.before,
        after: write.after,
        writeToDisk: async () =>
          this.applyOnDisk([
            write.movedTo
              ? {
                  ...write,
                  movedTo: undefined,
                  ...(await this.paths.locate(write.movedTo)),
                  destination: undefined,
                }
              : write,
          ]),
      })),
    );
    try {
      const isApplied = await applying;
      this.journal.drop(id);
      return isApplied;
    } catch (error) {
      // A closing window cancels its requests, and the next one finishes the edit.
      if (error instanceof WorkbenchError) this.journal.drop(id);
      throw error;
    }
  }
}
