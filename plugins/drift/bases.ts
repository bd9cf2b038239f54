import { posix } from 'node:path';
import { isOpenTask, linksIn, readFrontmatter, type Catalog, type Item, type ItemLink } from '../../src/api';
import { namesIn, type Citation, type History } from '../citations/contract';
import type { Basis } from './model';

/** Threads follow their code by themselves, and a finished task stays true of its time. */
export function canDrift(item: Item): boolean {
  if (item.path === '' || item.external) return false;
  return isOpenTask(item) || ((item.role === 'decision' || item.role === 'note') && item.phase !== 'dropped');
}

/** A task's place among other tasks is nothing that it rests on. */
const isPlain = ({ type }: ItemLink): boolean => type === undefined;

function cites(text: string, { written }: Citation): boolean {
  const after = (start: string, rest: RegExp): boolean =>
    text.split(start).some((piece, index) => index > 0 && rest.test(piece));
  return (
    after(`[[${written}`, /^\s*[\]#|\\]/) ||
    text.slice(0, readFrontmatter(text)?.bodyOffset ?? 0).includes(written) ||
    text.includes(`\`${written.replace(/^\//, '')}`) ||
    // A Markdown link, which the catalog spells from the root.
    (written.startsWith('/') && after(posix.basename(written), /^\/?[)#>]/))
  );
}

/** Git records a submodule as one entry, which stands for all the files in it. */
function submoduleOf(pattern: string, { files }: History): string[] {
  const parts = pattern.split('/');
  return parts.map((_, end) => parts.slice(0, end).join('/')).filter(folder => files.has(folder));
}

export function citedFiles(citations: readonly Citation[], history: History): Basis[] {
  return citations.flatMap(citation => {
    const isIn = (text: string): boolean => cites(text, citation);
    const matched = history.matching(citation.pattern);
    const paths = matched.length > 0 ? matched : submoduleOf(citation.pattern, history);
    return (paths.length === 0 && history.isPartial ? [citation.pattern] : paths)
      .filter(path => path !== citation.item.path)
      .map(path => ({ path, name: path, isDocument: false, isIn }));
  });
}

/** Finds the decisions that open tasks link to, resolving each distinct link once. */
export class RestedOn {
  private readonly byTarget = new Map<string, Basis | undefined>();
  private readonly byId: Map<string, Item>;
  private last: { text: string; names: Set<string> } | undefined;

  constructor(
    private readonly catalog: Catalog,
    items: readonly Item[],
  ) {
    this.byId = new Map(items.filter(({ role }) => role === 'decision').map(item => [item.id, item]));
  }

  mayRest(item: Item): boolean {
    return isOpenTask(item) && item.links.some(isPlain);
  }

  async of(item: Item, history: History): Promise<Basis[]> {
    const bases = new Set<Basis>();
    for (const link of this.mayRest(item) ? item.links.filter(isPlain) : []) {
      const [target = ''] = link.target.split('#');
      if (target === '') continue;
      const key = target.startsWith('.') ? `${item.path}\n${target}` : target;
      if (!this.byTarget.has(key)) this.byTarget.set(key, await this.basisOf(target, item.path, history));
      const basis = this.byTarget.get(key);
      if (basis) bases.add(basis);
    }
    return [...bases];
  }

  private async basisOf(target: string, from: string, history: History): Promise<Basis | undefined> {
    const item = this.byId.get(target) ?? (await this.catalog.resolve(target, from))?.item;
    if (item && (item.role !== 'decision' || item.external || item.path === from)) return undefined;
    // A link that is broken may name a document that was deleted.
    const numbered = /^([a-z][a-z-]*?)-0*(\d+)/.exec(target);
    const path = item?.path ?? (numbered && history.lineageOf(`${numbered[1]}-${numbered[2]}`).at(-1)?.path);
    if (!path) return undefined;
    const name = item ? item.name : `${numbered?.[1]}-${numbered?.[2]}`;
    const isIn = (text: string): boolean =>
      name ? this.linkedIn(text).has(name) : text.includes(posix.basename(target));
    return { path, name: name ?? path, isDocument: true, isIn };
  }

  /** One text is asked about each of its documents in turn. */
  private linkedIn(text: string): Set<string> {
    if (this.last?.text !== text) {
      const frontmatter = text.slice(0, readFrontmatter(text)?.bodyOffset ?? 0);
      const targets = linksIn(text).map(({ target }) => target);
      this.last = { text, names: namesIn([frontmatter, ...targets].join(' ')) };
    }
    return this.last.names;
  }
}
