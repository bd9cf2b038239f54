import { statSync } from 'node:fs';
import { join } from 'node:path';
import { giveWay, type Item, type PluginContext } from '../../src/api';
import { Citations, type Citation, type Commit, type History, type Version } from '../citations/contract';
import { Git, textOfBlob } from '../git/contract';
import { CitedFiles, RestedOn, canDrift, type Claim } from './bases';
import { Confirmations, type Confirmed } from './confirmations';
import { ItemText } from './item-text';
import { changeSinceConfirmed } from './changes';
import type { Drifted, Reason } from './model';
import { harmlessAmong } from './relevance';

interface GitState {
  history: History;
  isUncommitted(path: string): boolean;
}

interface Subject {
  item: Item;
  claims: Claim[];
  versions: readonly Version[];
  /** What has changed since each claim was made. The lists are shared among items. */
  changes: Map<Claim, readonly Reason[]>;
  /** Claims whose files have changed since the item was first committed. What matters is when each was made. */
  undated: Claim[];
}

/** One reason for each file, also where it is cited under two of its names. */
function distinct(lists: readonly (readonly Reason[])[]): readonly Reason[] {
  if (lists.length <= 1) return lists[0] ?? [];
  const reasons = new Map<string, Reason>();
  for (const reason of lists.flat())
    if (!reasons.has(reason.basis.name)) reasons.set(reason.basis.name, reason);
  return [...reasons.values()].filter(
    ({ movedTo = '', before }) => !before || reasons.get(movedTo)?.before !== before,
  );
}

/** Compares items with git's history, in a number of git calls that does not depend on how many there are. */
export class Detector {
  constructor(private readonly ctx: PluginContext) {}

  /** Throws as git does, unless `only` has nothing that could drift, or with `ifCited` no item has. */
  async find(only?: readonly Item[], { ifCited = false } = {}): Promise<Drifted[]> {
    return (await this.compare(only, ifCited))
      .filter(({ lists }) => lists.length > 0)
      .map(({ item, lists }) => ({ item, reasons: distinct(lists) }));
  }

  /** Records what the diffs show, which is what is committed. Later work is flagged in its turn. */
  async confirm(item: Item): Promise<{ files: string[]; record?: string }> {
    const reasons = (await this.compare([item], true))[0]?.lists.flat() ?? [];
    if (reasons.length === 0) return { files: [] };
    const seen: Confirmed = Object.fromEntries(
      reasons.map(({ basis, after }) => [basis.name, [after ?? null]]),
    );
    const confirmations = await Confirmations.open(this.ctx, await this.ctx.use(Citations).history());
    return {
      files: [...new Set(reasons.map(({ basis }) => basis.path))],
      record: await confirmations.add(item, await this.ctx.use(Git).userName(), seen),
    };
  }

  private async compare(
    only: readonly Item[] | undefined,
    ifCited: boolean,
  ): Promise<{ item: Item; lists: (readonly Reason[])[] }[]> {
    const found = await this.subjects(only, ifCited);
    if (!found) return [];
    const { history, subjects } = found;
    for (const subject of subjects) {
      this.dateByHistory(subject, found);
      await giveWay();
    }
    await this.dateByText(subjects, found);
    const confirmations = await Confirmations.open(this.ctx, history);
    const compared = [];
    for (const subject of subjects) {
      const confirmed = await confirmations.of(subject.item);
      const lists = subject.claims.map(claim => unconfirmed(subject, claim, confirmed, history));
      compared.push({ item: subject.item, lists });
      await giveWay();
    }
    const all = [...new Set(compared.flatMap(({ lists }) => lists))];
    const harmless = await harmlessAmong(this.ctx, history, new Set(all.flat()));
    const kept = new Map(all.map(list => [list, list.filter(reason => !harmless.has(reason))]));
    return compared.map(({ item, lists }) => ({
      item,
      lists: lists.map(list => kept.get(list) ?? []).filter(list => list.length > 0),
    }));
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

  private async subjects(
    only: readonly Item[] | undefined,
    ifCited: boolean,
  ): Promise<(GitState & { subjects: Subject[] }) | undefined> {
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
    const citedFiles = new CitedFiles(history);
    const subjects = new Map<string, Subject>();
    for (const item of candidates) {
      await giveWay();
      const claims = (cited.get(item) ?? []).flatMap(citation => citedFiles.claimsOf(citation));
      claims.push(...(await restedOn.of(item, history)));
      const versions = history.lineageOf(item.path);
      subjects.set(`${item.path} ${item.key}`, { item, claims, versions, changes: new Map(), undated: [] });
    }
    return { ...state, subjects: [...subjects.values()].sort((a, b) => (a.item.key < b.item.key ? -1 : 1)) };
  }

  /** Settles the claims for which no old text must be read. */
  private dateByHistory(subject: Subject, { history, isUncommitted }: GitState): void {
    const { item, claims, versions, changes, undated } = subject;
    const isOlderThanHistory =
      history.isPartial && (versions[0] ? versions[0].before : history.files.get(item.path));
    const first = versions[0]?.commit;
    const wasEdited = !isOlderThanHistory && first && (versions.length > 1 || isUncommitted(item.path));
    for (const claim of claims) {
      const { files, isFormer } = claim;
      if (wasEdited && (isFormer || files.isTouchedSince(first))) undated.push(claim);
      else if (isFormer) continue;
      else if (isOlderThanHistory) changes.set(claim, files.changesSince(undefined));
      else changes.set(claim, first ? files.changesSince(first) : files.changesAfter(this.lastWritten(item)));
    }
  }

  /** Dates each claim by the oldest version of its item that holds it. Most are in the first, so that is read first. */
  private async dateByText(subjects: readonly Subject[], { isUncommitted }: GitState): Promise<void> {
    const settle = (subject: Subject, since: Commit | undefined, isMade: (claim: Claim) => boolean): void => {
      for (const claim of subject.undated.filter(isMade))
        subject.changes.set(claim, claim.files.changesSince(since));
      subject.undated = subject.undated.filter(claim => !subject.changes.has(claim));
    };
    const open = (): Subject[] => subjects.filter(({ undated }) => undated.length > 0);
    for (const [from, to] of [
      [0, 1],
      [1, Infinity],
    ]) {
      const wanted = open().flatMap(({ versions }) =>
        versions.slice(from, to).flatMap(({ blob }) => blob ?? []),
      );
      const blobs = await this.ctx.use(Git).blobs(wanted);
      for (const subject of open()) {
        await giveWay();
        for (const { commit, blob = '', path } of subject.versions.slice(from, to)) {
          if (subject.undated.length === 0) break;
          const source = textOfBlob(blobs.get(blob));
          const text = source !== undefined && new ItemText(source, path);
          settle(subject, commit, claim => (text ? claim.isIn(text) : !claim.isFormer));
        }
      }
    }
    for (const subject of open()) {
      // What is left was cited just now, or is spelled in a way that cannot be found and so is taken to be old.
      const { path } = subject.item;
      const text = new ItemText(
        isUncommitted(path) ? await this.ctx.files.read(path).catch(() => '') : '',
        path,
      );
      settle(subject, subject.versions[0]?.commit, claim => !claim.isFormer && !claim.isIn(text));
    }
  }
}

/** A claim's changes, where a file that was confirmed counts from then. The shared list is kept if it can be. */
function unconfirmed(
  { item, versions, changes }: Subject,
  claim: Claim,
  confirmed: Confirmed,
  history: History,
): readonly Reason[] {
  const { files, isFormer } = claim;
  let reasons = changes.get(claim) ?? [];
  if (isFormer && !changes.has(claim)) return reasons;
  // Whoever renamed a file and its citation in one commit has seen the rename.
  if (isFormer)
    reasons = reasons.filter(
      ({ before, after, commit }) => before !== after || !versions.some(version => version.commit === commit),
    );
  const seen = new Map(
    Object.entries(confirmed).flatMap(([name, blobs]) => {
      const basis = files.confirmedAs(name, blobs);
      return basis ? [[basis, blobs] as const] : [];
    }),
  );
  const own = files.named(versions.at(-1)?.path ?? item.path);
  if (seen.size === 0 && !own) return reasons;
  return [
    ...reasons.filter(({ basis }) => !seen.has(basis)),
    ...[...seen].flatMap(([basis, blobs]) => changeSinceConfirmed(blobs, basis, history) ?? []),
  ].filter(({ basis }) => basis !== own);
}
