import { randomInt, randomUUID } from 'node:crypto';
import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  EMPTY,
  Subject,
  distinctUntilChanged,
  filter,
  interval,
  map,
  merge,
  share,
  skip,
  startWith,
  type Observable,
} from 'rxjs';
import {
  WorkbenchError,
  codeOf,
  didYouMean,
  messageOf,
  type Disposable,
  type PluginContext,
} from '../../src/api';
import {
  RECOVERY_TOPIC,
  describeRun,
  heldBy,
  isOpen,
  type Change,
  type HolderFinder,
  type Lease,
  type LogCursor,
  type Run,
  type RunEvent,
  type RunRecord,
  type RunRecords,
  type WaitOptions,
} from './contract';
import { appendEvents, readEvents } from './event-log';
import { HEARTBEAT_MS, ownerFor } from './owner';
import { RecordFiles } from './record-files';

const WAIT_POLL_MS = 100;
const WATCH_POLL_MS = 400;

export class RunStore implements RunRecords {
  readonly changed$: Observable<unknown>;
  private readonly written$ = new Subject<void>();
  private readonly files: RecordFiles;
  private readonly warned = new Set<string>();
  private readonly claims = new Set<() => HolderFinder>();
  private finishStep: ((lease: Lease) => Promise<void>) | undefined;

  constructor(
    private readonly ctx: PluginContext,
    locate: () => string,
  ) {
    this.files = new RecordFiles(locate, message => this.warnOnce(message));
    this.changed$ = merge(this.written$, ctx.project.host === 'cli' ? EMPTY : this.watch());
  }

  changesIn(view: (runs: RunRecord[]) => unknown): Observable<unknown> {
    if (this.ctx.project.host === 'cli') return this.changed$;
    const now = (): string => JSON.stringify(view(this.list()));
    return this.changed$.pipe(startWith(undefined), map(now), distinctUntilChanged(), skip(1));
  }

  list(): RunRecord[] {
    return this.files
      .ids()
      .flatMap(id => this.files.read(id) ?? [])
      .sort((a, b) => (a.startedAt < b.startedAt ? -1 : Number(a.startedAt > b.startedAt)));
  }

  find(id: string): RunRecord | undefined {
    return this.files.read(id);
  }

  get(id: string): RunRecord {
    const run = this.find(id) ?? this.find(`run-${id}`);
    if (run) return run;
    const hint = didYouMean(id, this.files.ids()) || ' "vwb run list --all" lists them.';
    throw new WorkbenchError('not-found', `There is no run "${id}".${hint}`);
  }

  folderOf(id: string): string {
    return join(this.files.folder, id);
  }

  newId(): string {
    const id = `run-${randomInt(36 ** 5, 36 ** 6).toString(36)}`;
    return this.find(id) ? this.newId() : id;
  }

  create(run: Parameters<RunRecords['create']>[0]): Lease {
    const now = new Date().toISOString();
    const owner = ownerFor(randomUUID());
    const record: RunRecord = { version: 1, ...run, startedAt: now, updatedAt: now, owner };
    this.files.write(record);
    this.log(run.id, [{ type: 'status', status: run.status }]);
    this.written$.next();
    return this.leaseOn(record, owner.token);
  }

  async take(id: string, given?: string): Promise<Lease> {
    const token = given ?? randomUUID();
    const run = await this.update(id, now => {
      if (given ? now.owner?.token !== given : this.isHeld(now))
        throw new WorkbenchError('busy', `Another process is working on ${now.id}. Wait for it, or stop it.`);
      // A process that adopts a lease goes on with the run, even if the one that started it has died meanwhile.
      return { owner: ownerFor(token), ...(given && { status: 'running', reason: undefined }) };
    });
    return this.leaseOn(run, token);
  }

  update(name: string, change: Change): Promise<RunRecord> {
    const { id } = this.get(name);
    const write = async (): Promise<RunRecord> => {
      const before = this.get(id);
      const run = { ...before, ...(typeof change === 'function' ? change(before) : change) };
      const { status, reason } = run;
      if (status !== before.status) run.updatedAt = new Date().toISOString();
      this.files.write(run);
      if (status !== before.status) this.log(id, [{ type: 'status', status, reason }]);
      this.written$.next();
      return run;
    };
    return this.locked('record', this.folderOf(id), write);
  }

  remove(id: string): void {
    this.files.remove(id);
    this.written$.next();
  }

  isHeld(run: RunRecord): boolean {
    return this.files.isHeld(run);
  }

  holderFinder(asker: Partial<Pick<Run, 'id' | 'race' | 'partOf'>> = {}): HolderFinder {
    const isAbandoned = (run: RunRecord): boolean => run.pending?.step === 'start' && !this.isHeld(run);
    const open = this.list().filter(run => (run.isTask || run.work) && isOpen(run) && !isAbandoned(run));
    const { id, race, partOf } =
      asker.id || asker.race
        ? asker
        : (open.find(run => run.base && run.folder === this.ctx.project.root) ?? asker);
    const isKin = (run: RunRecord): boolean =>
      run.id === partOf ||
      (id !== undefined && run.partOf === id) ||
      (race !== undefined && run.race === race);
    const others = open.filter(run => run.id !== id && !isKin(run));
    const held = new Map(
      others.flatMap(run => heldBy(run).map(key => [key, `taken by ${run.id} (${describeRun(run)})`])),
    );
    const added = [...this.claims].map(current => current());
    return key => held.get(key) ?? added.map(holderOf => holderOf(key)).find(Boolean);
  }

  addClaims(current: () => HolderFinder): Disposable {
    this.claims.add(current);
    return { dispose: () => this.claims.delete(current) };
  }

  withLock<T>(name: string, work: () => Promise<T>): Promise<T> {
    return this.locked(name, this.files.folder, work);
  }

  log(id: string, events: readonly RunEvent[]): void {
    try {
      appendEvents(this.folderOf(id), events);
    } catch (error) {
      this.warnOnce(`The log of ${id} cannot be written: ${messageOf(error)}`);
    }
  }

  events(id: string, cursor?: LogCursor): ReturnType<RunRecords['events']> {
    return readEvents(this.folderOf(id), cursor);
  }

  async wait(ids: readonly string[], options: WaitOptions = {}): Promise<RunRecord[]> {
    const { isOver = run => run.status !== 'running', timeoutMs = Infinity, signal } = options;
    for (const start = Date.now(); ; await sleep(WAIT_POLL_MS)) {
      const runs = ids.map(id => this.get(id));
      const left = runs.filter(run => !isOver(run)).map(({ id }) => id);
      if (left.length === 0) return runs;
      if (signal?.aborted) throw new WorkbenchError('cancelled', 'Cancelled.');
      if (Date.now() - start >= timeoutMs)
        throw new WorkbenchError('timeout', `Still running after ${timeoutMs / 1000} s: ${left.join(', ')}.`);
    }
  }

  async recover(): Promise<void> {
    if (!this.ctx.project.isTrusted()) return;
    for (const { id } of this.list().filter(run => run.pending && !this.isHeld(run))) {
      await this.ctx.demand(RECOVERY_TOPIC);
      try {
        const lease = await this.take(id);
        await this.finishStep?.(lease).finally(() => lease.release());
        await lease.release();
      } catch (error) {
        if (codeOf(error) !== 'busy')
          this.ctx.log.warn(`${id} was cut off, and cannot be put right yet: ${messageOf(error)}`);
      }
    }
  }

  onRecover(finish: (lease: Lease) => Promise<void>): Disposable {
    this.finishStep = finish;
    return { dispose: () => (this.finishStep = undefined) };
  }

  private leaseOn(first: RunRecord, token: string): Lease {
    const { id } = first;
    let run = first;
    const heartbeat = setInterval(() => this.files.beat(id), HEARTBEAT_MS).unref();
    const isOurs = ({ owner }: RunRecord): boolean => owner?.token === token && owner.pid === process.pid;
    const update = async (change: Change): Promise<RunRecord> => {
      run = await this.update(id, now => {
        if (!isOurs(now)) throw new WorkbenchError('lease-lost', `Another process has taken over ${id}.`);
        return typeof change === 'function' ? change(now) : change;
      });
      if (!isOurs(run)) clearInterval(heartbeat);
      return run;
    };
    const end = async (change: Change): Promise<RunRecord> => {
      clearInterval(heartbeat);
      const now = this.find(id);
      if (!now || !isOurs(now)) return now ?? run;
      return update(change).catch(error =>
        codeOf(error) === 'lease-lost' ? this.get(id) : Promise.reject(error),
      );
    };
    return {
      token,
      get run() {
        return run;
      },
      update,
      release: change => end({ ...change, owner: undefined }),
      handOver: pid => end({ owner: ownerFor(token, pid), pending: undefined }),
    };
  }

  private async locked<T>(name: string, folder: string, work: () => Promise<T>): Promise<T> {
    try {
      mkdirSync(folder, { recursive: true });
    } catch (error) {
      throw new WorkbenchError('io', `Runs are kept in ${this.files.folder}: ${messageOf(error)}`);
    }
    return this.ctx.files.withLock(name, work, { folder });
  }

  /** Polls, since a process that is killed changes no file. */
  private watch(): Observable<unknown> {
    let [listedAt, hasOwners] = [0, false];
    const mayHaveChanged = (): boolean =>
      hasOwners ||
      (statSync(this.files.folder, { throwIfNoEntry: false })?.mtimeMs ?? -Infinity) > listedAt - 2000;
    const signature = (): string => {
      listedAt = Date.now();
      const runs = this.list();
      hasOwners = runs.some(run => this.isHeld(run));
      return JSON.stringify(
        runs.map(run => (run.owner || isOpen(run) ? run : [run.id, run.updatedAt, run.worktree])),
      );
    };
    return interval(WATCH_POLL_MS).pipe(
      filter(mayHaveChanged),
      map(signature),
      distinctUntilChanged(),
      share(),
    );
  }

  private warnOnce(message: string): void {
    if (!this.warned.has(message)) this.ctx.log.warn(message);
    this.warned.add(message);
  }
}
