// What an item relies on: the files that it cites and, for an open task, the documents that it links to.
import { posix } from 'node:path';
import { isOpenTask, type Catalog, type Item, type ItemLink } from '../../src/api';
import { EVIDENCE_FOLDER, namesOfItemAt, type Citation, type History } from '../citations/contract';
import { FileSet } from './file-set';
import type { ItemText } from './item-text';
import type { Basis } from './model';

/** One citation or link. All its files count from the commit that made it. */
export interface Claim {
  files: FileSet;
  /** The files by a name that they had earlier. It counts only if the item cited them by that name. */
  isFormer?: boolean;
  /** Whether some version of the item already made it. */
  isIn(text: ItemText): boolean;
}

/** Threads follow their code by themselves, and a finished task stays true of its time. */
export function canDrift(item: Item): boolean {
  if (item.path === '' || item.external) return false;
  return isOpenTask(item) || ((item.role === 'decision' || item.role === 'note') && item.phase !== 'dropped');
}

/** A task's place among other tasks is nothing that it rests on. */
const isPlain = ({ type }: ItemLink): boolean => type === undefined;

/** Git records a submodule as one entry, which stands for all the files in it. */
function submoduleOf(pattern: string, { files }: History): string[] {
  const parts = pattern.split('/');
  return parts.map((_, end) => parts.slice(0, end).join('/')).filter(folder => files.has(folder));
}

/** It is named as HEAD has it, since a name between two uncommitted moves leaves no trace. Twins go by their paths. */
function documentAt(path: string, fallback: string, history: History): Basis {
  const committed = history.lineageOf(path).at(-1)?.path ?? path;
  const name = history.itemNameAt(committed) ?? fallback;
  return { path, name: history.isShared(name) ? committed : name, isDocument: true };
}

/** Expands each distinct citation once, however many items make it. */
export class CitedFiles {
  private readonly sets = new Map<string, FileSet>();
  private readonly formers = new Map<string, string[]>();

  constructor(private readonly history: History) {}

  /** A citation that follows a rename is the same citation, so it brings along those by the earlier names. */
  claimsOf({ pattern, written, symbol }: Citation): Claim[] {
    const claim = (cited: string, spelling: string): Claim => ({
      files: this.filesOf(cited, symbol),
      isFormer: cited !== pattern,
      isIn: text => text.cites(cited, spelling, symbol),
    });
    return [...this.formerNamesOf(pattern).map(name => claim(name, name)), claim(pattern, written)];
  }

  private filesOf(pattern: string, symbol: string | undefined): FileSet {
    const { history } = this;
    const key = `${pattern}#${symbol}`;
    const known = this.sets.get(key);
    if (known) return known;
    const matched = history.matching(pattern);
    const paths = matched.length > 0 ? matched : submoduleOf(pattern, history);
    const bases = (paths.length === 0 && history.isPartial ? [pattern] : paths)
      .filter(path => !path.startsWith(`${EVIDENCE_FOLDER}/`))
      .map((path): Basis => {
        const name = history.itemNameAt(path);
        if (!name) return { path, name: path, isDocument: false, symbol };
        const last = history.lineageOf(path).at(-1)?.path ?? path;
        // A document that was renumbered goes on under its new name.
        const now = history.pathAtHead(last) ?? last;
        return { ...documentAt(history.itemNameAt(now) ? now : last, name, history), symbol };
      });
    const files = new FileSet([...new Map(bases.map(basis => [basis.name, basis])).values()], history);
    this.sets.set(key, files);
    return files;
  }

  private formerNamesOf(pattern: string): string[] {
    const { history } = this;
    const known = this.formers.get(pattern);
    if (known) return known;
    const names = new Set<string>();
    for (const path of [pattern, ...history.matching(pattern).filter(one => one.startsWith(`${pattern}/`))]) {
      const below = path.slice(pattern.length);
      for (const { path: old } of history.lineageOf(path))
        if (old !== path && old.endsWith(below)) names.add(old.slice(0, old.length - below.length));
    }
    // An item's move may not be committed yet. Any other name that is still in use means another file.
    const isInUse = (name: string): boolean =>
      !history.itemNameAt(name) && history.matching(name).some(path => history.files.has(path));
    const formers = [...names].filter(name => !isInUse(name));
    this.formers.set(pattern, formers);
    return formers;
  }
}

/** Finds the decisions that open tasks link to, resolving each distinct link once. */
export class RestedOn {
  private readonly byTarget = new Map<string, Claim | undefined>();
  private readonly byId: Map<string, Item>;

  constructor(
    private readonly catalog: Catalog,
    items: readonly Item[],
  ) {
    this.byId = new Map(items.filter(({ role }) => role === 'decision').map(item => [item.id, item]));
  }

  mayRest(item: Item): boolean {
    return isOpenTask(item) && item.links.some(isPlain);
  }

  async of(item: Item, history: History): Promise<Claim[]> {
    const claims = new Set<Claim>();
    for (const link of this.mayRest(item) ? item.links.filter(isPlain) : []) {
      const [target = ''] = link.target.split('#');
      if (target === '') continue;
      const key = target.startsWith('.') ? `${item.path}\n${target}` : target;
      if (!this.byTarget.has(key)) this.byTarget.set(key, await this.claimOf(target, item.path, history));
      const claim = this.byTarget.get(key);
      if (claim) claims.add(claim);
    }
    return [...claims];
  }

  private async claimOf(target: string, from: string, history: History): Promise<Claim | undefined> {
    const item = this.byId.get(target) ?? (await this.catalog.resolve(target, from))?.item;
    if (item && (item.role !== 'decision' || item.external || item.path === from)) return undefined;
    // A link that is broken may name a document that was deleted.
    const numbered = /^([a-z][a-z-]*?)-0*(\d+)/.exec(target);
    const path = item?.path ?? (numbered && history.lineageOf(`${numbered[1]}-${numbered[2]}`).at(-1)?.path);
    // If that document is still there, the link is ambiguous, and may mean another.
    if (!path || (!item && history.files.has(path))) return undefined;
    const name = item ? item.name : `${numbered?.[1]}-${numbered?.[2]}`;
    const names = name ? [...new Set([name, ...namesOfItemAt(path, history)])] : [];
    return {
      files: new FileSet([documentAt(path, name ?? path, history)], history),
      isIn: text =>
        name ? names.some(one => text.linksTo(one)) : text.source.includes(posix.basename(target)),
    };
  }
}
