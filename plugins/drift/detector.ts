import { statSync } from 'node:fs';
import { join } from 'node:path';
import { giveWay, type Item, type PluginContext } from '../../src/api';
import { Citations, type Citation, type History, type Version } from '../citations/contract';
import { Git } from '../git/contract';
import { RestedOn, canDrift, citedFiles } from './bases';
import { confirm, readConfirmations, type Confirmed } from './confirmations';
import {
  blobAtHead,
  changeAfter,
  changeSince,
  changeSinceConfirmed,
  presentBlob,
  unseenSince,
} from './judge';
import type { Basis, Drifted, Reason } from './model';

interface GitState {
  history: History;
  isUncommitted(path: string): boolean;
}

interface Claims {
  item: Item;
  bases: Basis[];
}

/** An item whose files have changed since it was first committed. What matters is when each was cited. */
interface Suspect extends Claims {
  versions: readonly Version[];
  reasons: Reason[];
}

/** Compares items with git's history, in a number of git calls that does not depend on how many there are. */
export class Detector {
  constructor(private readonly ctx: PluginContext) {}

  /** Throws as git does, unless `only` has nothing that could drift, or with `ifCited` no item has. */
  async find(only?: readonly Item[], { ifCited = false } = {}): Promise<Drifted[]> {
    const found = await this.claims(only, ifCited);
    if (!found) return [];
    const { history, claims, isUncommitted } = found;
    const confirmationsOf = await readConfirmations(this.ctx.files);
    const suspects: Suspect[] = [];
    for (const { item, bases } of claims) {
      await giveWay();
      const confirmed = await confirmationsOf(item);
      const versions = history.lineageOf(item.path);
      const isOlderThanHistory =
        history.isPartial && (versions[0] ? versions[0].before : history.files.get(item.path));
      const suspect: Suspect = { item, versions, bases: [], reasons: [] };
      const first = versions[0]?.commit;
      for (const basis of bases) {
        const blobs = Object.hasOwn(confirmed, basis.name) ? confirmed[basis.name] : undefined;
        let reason: Reason | undefined;
        if (blobs) reason = changeSinceConfirmed(blobs, basis, history);
        else if (isOlderThanHistory) reason = changeSince(undefined, basis, history);
        else if (!first) reason = changeAfter(this.lastWritten(item), basis, history);
        else if (versions.length === 1 && !isUncommitted(item.path))
          reason = changeSince(first, basis, history);
        else if (changeSince(first, basis, history) ?? unseenSince(basis, first, history)[0])
          suspect.bases.push(basis);
        if (reason) suspect.reasons.push(reason);
      }
      if (suspect.bases.length + suspect.reasons.length > 0) suspects.push(suspect);
    }
    await this.date(suspects, history, isUncommitted);
    return suspects
      .filter(({ reasons }) => reasons.length > 0)
      .map(({ item, reasons }) => ({
        item,
        reasons: [...new Map(reasons.map(reason => [reason.basis.path, reason])).values()],
      }));
  }

  /** What is not yet committed is confirmed too, so that committing it raises no new flag. */
  async confirm(item: Item): Promise<{ files: string[]; record?: string }> {
    const { files } = this.ctx;
    const found = await this.claims([item], true);
    if (!found) return { files: [] };
    const { history, claims } = found;
    const isUncommitted = await this.ctx.use(Citations).uncommitted(history);
    const flagged = new Set((await this.find([item]))[0]?.reasons.map(({ basis }) => basis.path));
    const bases = (claims[0]?.bases ?? []).filter(
      basis => flagged.has(basis.path) || (isUncommitted(basis.path) && blobAtHead(basis, history)),
    );
    const present: string[] = [];
    for (const { path } of bases)
      if ((await files.kind(path).catch(() => undefined)) === 'file') present.push(path);
    const git = this.ctx.use(Git);
    const working = await git.hash(present);
    const seen: Confirmed = Object.fromEntries(
      bases.map(basis => {
        const atHead = presentBlob(basis, history) ?? null;
        const ifAbsent = blobAtHead(basis, history) && isUncommitted(basis.path) ? null : atHead;
        const blobs = [atHead, working[present.indexOf(basis.path)] ?? ifAbsent];
        return [basis.name, [...new Set(blobs)]];
      }),
    );
    if (bases.length === 0) return { files: [] };
    return {
      files: [...new Set(bases.map(({ path }) => path))],
      record: await confirm(files, item, await git.userName(), seen),
    };
  }

  private lastWritten({ path }: Item): number {
    return statSync(join(this.ctx.project.root, path), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
  }

  /** Comparing the whole work tree is the slow part, which `among` spares. */
  private async askGit(among?: readonly string[]): Promise<GitState> {
    const citations = this.ctx.use(Citations);
    const history = citations.history();
    return { isUncommitted: await citations.uncommitted(history, among), history: await history };
  }

  private async claims(
    only: readonly Item[] | undefined,
    ifCited: boolean,
  ): Promise<(GitState & { claims: Claims[] }) | undefined> {
    const { catalog } = this.ctx;
    const citations = this.ctx.use(Citations);
    // git works while the items are read.
    const early = ifCited || only ? undefined : this.askGit();
    early?.catch(() => {});
    const items = only ?? (await catalog.list());
    const found = only
      ? (await Promise.all(only.map(item => citations.of(item)))).flat()
      : await citations.all();
    const cited = new Map<Item, Citation[]>();
    for (const citation of found)
      if (!cited.get(citation.item)?.push(citation)) cited.set(citation.item, [citation]);
    const restedOn = new RestedOn(catalog, items);
    const candidates = [...cited.keys()].filter(canDrift);
    for (const item of items) {
      if (!cited.has(item) && restedOn.mayRest(item) && canDrift(item)) candidates.push(item);
      await giveWay();
    }
    if (candidates.length === 0 && !early) return undefined;
    const state = await (early ?? this.askGit(only && candidates.map(({ path }) => path)));
    const { history } = state;
    const claims = new Map<string, Claims>();
    for (const item of candidates) {
      await giveWay();
      const bases = [...citedFiles(cited.get(item) ?? [], history), ...(await restedOn.of(item, history))];
      claims.set(`${item.path} ${item.key}`, { item, bases });
    }
    return { ...state, claims: [...claims.values()].sort((a, b) => (a.item.key < b.item.key ? -1 : 1)) };
  }

  /** Dates each citation by the oldest version of its item that holds it. Most are in the first, so that is read first. */
  private async date(
    suspects: readonly Suspect[],
    history: History,
    isUncommitted: (path: string) => boolean,
  ): Promise<void> {
    for (const [from, to] of [
      [0, 1],
      [1, Infinity],
    ]) {
      const open = suspects.filter(({ bases }) => bases.length > 0);
      const wanted = open.flatMap(({ versions }) =>
        versions.slice(from, to).flatMap(({ blob }) => blob ?? []),
      );
      const blobs = await this.ctx.use(Git).blobs(wanted);
      for (const suspect of open) {
        await giveWay();
        for (const { commit, blob } of suspect.versions.slice(from, to)) {
          const text = blobs.get(blob ?? '')?.toString();
          const made = suspect.bases.filter(basis => text === undefined || basis.isIn(text));
          suspect.reasons.push(...made.flatMap(basis => changeSince(commit, basis, history) ?? []));
          suspect.bases = suspect.bases.filter(basis => !made.includes(basis));
        }
      }
    }
    for (const { item, bases, versions, reasons } of suspects) {
      // What is left was cited just now, or is spelt in a way that cannot be found and so is taken to be old.
      const text =
        bases.length > 0 && isUncommitted(item.path)
          ? await this.ctx.files.read(item.path).catch(() => '')
          : '';
      for (const basis of bases.filter(({ isIn }) => !isIn(text)))
        reasons.push(...[changeSince(versions[0]?.commit, basis, history) ?? []].flat());
    }
  }
}
