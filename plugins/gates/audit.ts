import type { Item, PluginContext } from '../../src/api';
import { Citations, type History, type Version } from '../citations/contract';
import { Git, textOfBlob } from '../git/contract';
import type { Gate } from './config';
import type { Passage, Records } from './records';
import {
  counterpart,
  covers,
  gatesFor,
  has,
  subjectOf,
  subjectsIn,
  type OwnGate,
  type Subject,
} from './subject';

interface Past {
  history: History;
  isUncommitted(path: string): boolean;
}

/** Finds what went past the guard, by the records and git's history. It reads that once, so it serves one question. */
export class Audit {
  /** How many items `unproven` spared on their own dates, because the history is cut short. */
  takenOnTrust = 0;
  private past: Promise<Past | undefined> | undefined;

  constructor(
    private readonly ctx: PluginContext,
    private readonly records: Records,
  ) {}

  /** The items that have a gated status, have no record of passing, and did not have it before the gate's day. */
  async unproven(gates: readonly Gate[]): Promise<{ subject: Subject; gate: OwnGate }[]> {
    const { catalog } = this.ctx;
    const paths = await catalog.paths();
    const found = new Map<string, { subject: Subject; gate: OwnGate }>();
    for (const item of await catalog.list()) {
      // Other tools change their files without asking us.
      if (item.status === undefined || !gates.some(gate => covers(gate, item)) || paths.isForeign(item.path))
        continue;
      for (const gate of gatesFor(gates, item, await catalog.statusesOf(item))) {
        // Most such items were closed before a gate on another kind's status reached them.
        if (item.status !== gate.status || (gate.isImplied && gate.kind !== item.kind)) continue;
        if ((await this.isUntouchedSince(item, gate)) || (await this.passageOf(item, gate.status))) continue;
        const subject = await subjectOf(this.ctx, item).catch(() => undefined);
        if (subject && !(gate.since && (await this.closedBefore(subject, Date.parse(gate.since)))))
          found.set(`${item.path} ${item.key}`, { subject, gate });
      }
    }
    return [...found.values()];
  }

  /** The records of statuses that their items no longer have, as after a direct edit or an Undo. */
  async leftOver(): Promise<{ item: Item; status: string }[]> {
    const found = [];
    const recorded = await this.records.recorded(await this.ctx.catalog.list());
    const paths = new Map<Item, string>();
    for (const item of recorded) paths.set(item, await this.records.pathOf(item));
    // Items that share an id share a record, and it stays while any of them has the status.
    const held = new Set(recorded.map(item => `${paths.get(item)} ${item.status}`));
    for (const item of recorded) {
      const statuses = Object.keys(await this.records.passages(item));
      const others = statuses.filter(status => !held.has(`${paths.get(item)} ${status}`));
      const subject = others.length > 0 ? await subjectOf(this.ctx, item) : undefined;
      for (const status of others) if (subject && !has(subject, status)) found.push({ item, status });
    }
    return found;
  }

  /** A record says nothing of a second closing, so it is void once git has seen the item reopened. */
  async passageOf(item: Item, status: string): Promise<Passage | undefined> {
    const passage = (await this.records.passages(item))[status];
    const past = passage && (await this.readPast());
    const record = await this.records.pathOf(item);
    const written = past?.history.changesAt(record).at(-1)?.commit;
    if (!past || !written || past.isUncommitted(record)) return passage;
    if (await this.hasInherited(item)) return undefined;
    const later = past.history
      .lineageOf(item.path)
      .filter(({ commit }) => commit !== written && past.history.isAncestor(written, commit));
    const held = await this.heldIn(item, past.isUncommitted(item.path) ? later : later.slice(0, -1), status);
    return held.includes(false) ? undefined : passage;
  }

  /** Whether its record is that of a deleted item with the same number: older than it, and under another id. */
  async hasInherited(item: Item): Promise<boolean> {
    const owner = await this.records.ownerOf(item);
    const past = owner !== undefined && owner !== item.key && (await this.readPast());
    const record = await this.records.pathOf(item);
    const written = past && !past.isUncommitted(record) && past.history.changesAt(record).at(-1)?.commit;
    if (!past || !written) return false;
    return past.history.lineageOf(item.path).every(({ commit }) => commit.index > written.index);
  }

  private async isUntouchedSince({ path }: Item, { since }: Gate): Promise<boolean> {
    const past = since === undefined ? undefined : await this.readPast();
    const time = past?.history.lineageOf(path).at(-1)?.commit.time;
    return time !== undefined && time < Date.parse(since ?? '') && !past?.isUncommitted(path);
  }

  /** A direct edit need not touch the item's own dates, so they count only where git never saw it open. */
  private async closedBefore(subject: Subject, day: number): Promise<boolean> {
    const versions = (await this.readPast())?.history.lineageOf(subject.path) ?? [];
    const lastOpen = (await this.heldIn(subject, versions, subject.status)).lastIndexOf(false);
    const closing = versions[lastOpen + 1]?.commit;
    if ((closing?.time ?? Date.now()) < day) return true;
    const saysSo = lastOpen === -1 && Date.parse(subject.updated ?? '') < day;
    if (saysSo && closing?.isBoundary) this.takenOnTrust++;
    return saysSo;
  }

  /** Whether each version had the status. One that cannot be read as an item is not held against it. */
  private async heldIn(item: Item, versions: readonly Version[], status: string): Promise<boolean[]> {
    if (versions.length === 0) return [];
    const blobs = await this.ctx.use(Git).blobs(versions.flatMap(({ blob }) => blob ?? []));
    return Promise.all(
      versions.map(async ({ path, blob }) => {
        const subject = counterpart(
          item,
          await subjectsIn(this.ctx, path, textOfBlob(blobs.get(blob ?? ''))),
        );
        return subject === undefined || has(subject, status);
      }),
    );
  }

  private readPast(): Promise<Past | undefined> {
    const citations = this.ctx.use(Citations);
    return (this.past ??= citations
      .history()
      .then(async history => ({ history, isUncommitted: await citations.uncommitted(history) }))
      .catch(() => undefined));
  }
}
