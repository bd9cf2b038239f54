// Finishes the edits whose process was killed. A file is touched only if it is exactly as that process found or left it.
import { existsSync, lstatSync, mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { inject, injectable } from '../di';
import { WorkbenchError, codeOf, messageOf, type Problem } from '../../api';
import { EventBus } from '../events';
import { HOST, type Host } from '../host';
import { ProblemStore } from '../problems';
import { commit } from './commit';
import { draftOf } from './drafts';
import { Journal, fingerprintOf, type Intent, type Step } from './journal';
import { Locks } from './locks';
import { ProjectPaths, existsApartFrom, filesOf, namesOf, type Place } from './project-paths';
import { readText } from './text-io';

/** After this long, a running process with the writer's id is taken for another one. */
const LONGEST_EDIT_MS = 60_000;
const NAMES_SHOWN = 10;

/** How far a step has come. Without `finish`, somebody has changed its file since. */
interface Progress {
  hasBegun: boolean;
  finish?(): Promise<boolean>;
}

const DONE: Progress = { hasBegun: true, finish: async () => true };
const CHANGED: Progress = { hasBegun: false };

const isPlainFile = (path: string): boolean => lstatSync(path).isFile();

function progressOf(step: Step, place: Place): Progress {
  const { file, entry, destination, path, movedTo } = place;
  const current = readText(file, path);
  if (destination && movedTo && existsApartFrom(destination, entry)) {
    if (current === undefined || !existsApartFrom(entry, destination)) {
      // The editor moves a file before it saves its new text.
      const moved = readText(destination, movedTo);
      if (step.text === undefined || fingerprintOf(moved) !== step.before) return DONE;
      const write = {
        path: movedTo,
        file: destination,
        entry: destination,
        destination: undefined,
        before: moved,
        after: step.text,
      };
      return { hasBegun: true, finish: () => commit([write]) };
    }
    // A move gives the file its second name before it takes the first away.
    const hasBothNames =
      [entry, destination].every(isPlainFile) && readText(destination, movedTo) === current;
    if (!hasBothNames) return CHANGED;
    return { hasBegun: true, finish: async () => readText(file, path) === current && (rmSync(entry), true) };
  }
  const found = fingerprintOf(current);
  if (found !== step.before && found !== step.after) return CHANGED;
  if (found === step.after && !destination) return DONE;
  const after = step.after === undefined ? undefined : (step.text ?? current);
  return {
    hasBegun: found !== step.before,
    finish() {
      for (const name of filesOf(place)) mkdirSync(dirname(name), { recursive: true });
      return commit([{ ...place, before: current, after }]);
    },
  };
}

/** A file that can no longer be read as text is not the one that was recorded. */
function inspect(step: Step, place: Place | undefined): Progress {
  try {
    return place ? progressOf(step, place) : CHANGED;
  } catch {
    return CHANGED;
  }
}

function isUnderWay({ pid, startedAt }: Intent): boolean {
  try {
    return Date.now() - startedAt < LONGEST_EDIT_MS && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

function listOf(steps: readonly Step[]): string {
  const names = steps.slice(0, NAMES_SHOWN).map(({ path }) => path);
  return `${names.join(', ')}${steps.length > names.length ? ` and ${steps.length - names.length} more` : ''}`;
}

@injectable()
export class Recovery {
  constructor(
    @inject(HOST) private readonly host: Host,
    @inject(Journal) private readonly journal: Journal,
    @inject(Locks) private readonly locks: Locks,
    @inject(ProjectPaths) private readonly paths: ProjectPaths,
    @inject(EventBus) private readonly events: EventBus,
    @inject(ProblemStore) private readonly problems: ProblemStore,
  ) {}

  /** Puts the interrupted edits among the project's problems. It writes nothing. */
  report(): void {
    const problemOf = ({ steps }: Intent): Problem => ({
      path: steps[0]?.path ?? '',
      line: 1,
      rule: 'interrupted-edit',
      severity: 'warning',
      message: `An edit of ${listOf(steps)} was interrupted. The next command that writes or repairs finishes it.`,
    });
    const interrupted = this.journal.pending().filter(intent => !isUnderWay(intent));
    this.problems.set(this, interrupted.map(problemOf));
  }

  /** One that cannot be finished yet stops only the edits of its own files. */
  async finishAll(): Promise<void> {
    for (const intent of this.journal.pending())
      await this.finish(intent).catch(error => this.host.ui.notify('warning', messageOf(error)));
  }

  /** For the holder of these files' locks, to whom any record that names one is of a dead writer. */
  concerning(places: readonly Place[]): Intent | undefined {
    return this.journal.pending().find(({ steps }) => {
      const names = new Set(steps.flatMap(namesOf));
      return places.flatMap(namesOf).some(name => names.has(name));
    });
  }

  async finish(intent: Intent): Promise<void> {
    const { id, steps } = intent;
    const label = steps[0]?.path ?? '';
    // Located afresh, since a path may lead outside the project by now.
    const places = await Promise.all(
      steps.map(({ path, movedTo }) => this.paths.locate(path, movedTo).catch(() => undefined)),
    );
    const files = places.flatMap(place => (place ? filesOf(place) : []));
    try {
      // A writer that is alive holds these locks until it has dropped its record.
      await this.locks.hold(
        files.filter(file => existsSync(dirname(file))),
        label,
        async () => this.journal.has(id) && this.apply(intent, places),
      );
    } catch (cause) {
      const reason = `An interrupted edit could not be finished. ${messageOf(cause)} To give it up, delete ${this.journal.fileOf(id)}.`;
      throw new WorkbenchError('io', reason, { cause });
    } finally {
      this.events.files$.next({ paths: steps.flatMap(namesOf) });
      this.report();
    }
  }

  private async apply({ id, steps }: Intent, places: readonly (Place | undefined)[]): Promise<void> {
    for (const place of places) if (place) rmSync(draftOf(place.file, id), { force: true });
    const all = steps.map((step, index) => ({ step, ...inspect(step, places[index]) }));
    // Otherwise it was killed before its first step, or has been taken back, as by `git restore`.
    const hasBegun = all.some(progress => progress.hasBegun);
    const left: Step[] = [];
    for (const { step, finish } of all) if (!finish || (hasBegun && !(await finish()))) left.push(step);
    this.journal.drop(id);
    const outcome = `${hasBegun ? 'Finished' : 'Gave up'} an interrupted edit of ${listOf(steps)}.`;
    if (left.length > 0)
      this.host.ui.notify('warning', `${outcome} Changed since, and so left alone: ${listOf(left)}.`);
    else if (hasBegun) this.host.ui.notify('info', outcome);
  }
}
