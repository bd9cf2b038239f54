import { namesOfItemAt, type Commit, type History } from '../citations/contract';
import { changeAfter, changeSince, lastChangeOf } from './changes';
import type { Basis, Reason } from './model';

/** The files of one citation. Items share it and its answers, and only files that changed late enough are compared. */
export class FileSet {
  private readonly byName = new Map<string, Basis>();
  private readonly byFormerName = new Map<string, Basis[]>();
  private readonly newestFirst: { basis: Basis; place: number; index: number }[];
  private readonly answers = new Map<Commit | undefined, readonly Reason[]>();

  constructor(
    private readonly bases: readonly Basis[],
    private readonly history: History,
  ) {
    for (const basis of bases) {
      this.byName.set(basis.name, basis);
      if (!basis.isDocument) continue;
      // Earlier confirmations hold a cited item by its path.
      for (const { path } of history.lineageOf(basis.path)) this.byName.set(path, basis);
      for (const name of namesOfItemAt(basis.path, history))
        if (name !== basis.name) this.byFormerName.set(name, [...(this.byFormerName.get(name) ?? []), basis]);
    }
    this.newestFirst = bases
      .map((basis, place) => ({ basis, place, index: lastChangeOf(basis, history) }))
      .sort((a, b) => b.index - a.index);
  }

  named(name: string): Basis | undefined {
    return this.byName.get(name);
  }

  /** As `named`, also by a number that a document had. Another may have that number, so `blobs` must be its own. */
  confirmedAs(name: string, blobs: readonly (string | null)[]): Basis | undefined {
    const isOwn = ({ path }: Basis): boolean =>
      this.history.lineageOf(path).some(({ blob }) => blob && blobs.includes(blob));
    return this.named(name) ?? this.byFormerName.get(name)?.find(isOwn);
  }

  /** Whether any was changed by a commit that `since` may not have known, even if that was reverted. */
  isTouchedSince(since: Commit): boolean {
    return since.isBoundary || (this.newestFirst[0]?.index ?? -1) >= this.history.firstUnknownTo(since);
  }

  /** `since` made the citation. Undefined means that it is older than the history. */
  changesSince(since: Commit | undefined): readonly Reason[] {
    const { history } = this;
    const known = this.answers.get(since);
    if (known) return known;
    const bases = since && !since.isBoundary ? this.changedFrom(history.firstUnknownTo(since)) : this.bases;
    const reasons = bases.flatMap(basis => changeSince(since, basis, history) ?? []);
    this.answers.set(since, reasons);
    return reasons;
  }

  changesAfter(time: number): readonly Reason[] {
    const { history } = this;
    return this.changedFrom(history.firstAfter(time)).flatMap(
      basis => changeAfter(time, basis, history) ?? [],
    );
  }

  private changedFrom(first: number): Basis[] {
    const end = this.newestFirst.findIndex(({ index }) => index < first);
    return this.newestFirst
      .slice(0, end === -1 ? undefined : end)
      .sort((a, b) => a.place - b.place)
      .map(({ basis }) => basis);
  }
}
