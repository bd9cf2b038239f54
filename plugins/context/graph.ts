import type { Item, PluginContext } from '../../src/api';
import { Citations, type Commit, type History } from '../citations/contract';
import { Git } from '../git/contract';

/** Links beyond this many in one item are not followed. */
const MAX_LINKS = 100;
const MAX_COMMITS = 200;
/** A commit that changed more files than this was a sweep, and says nothing about any one of them. */
const SWEEP = 100;

export interface Family {
  ancestors: Item[];
  children: Item[];
  blockers: Item[];
  blocked: Item[];
}

export const isDecision = ({ role }: Item): boolean => role === 'decision';
export const isRetired = ({ phase }: Item): boolean => phase === 'dropped';

/** The ties between items and files, for one question. Without git it goes by links alone. */
export class Graph {
  private loading: Promise<History | undefined> | undefined;

  constructor(private readonly ctx: PluginContext<unknown>) {}

  async outgoing(from: Item): Promise<{ item: Item; anchor?: string }[]> {
    const links = await Promise.all(
      [...new Set(from.links.map(({ target }) => target))]
        .slice(0, MAX_LINKS)
        .map(target => this.ctx.catalog.resolve(target, from.path)),
    );
    return links.flatMap(link =>
      link?.item && link.item.key !== from.key ? [{ item: link.item, anchor: link.anchor }] : [],
    );
  }

  async incoming(to: Item): Promise<Item[]> {
    return [...new Set((await this.ctx.catalog.linksTo(to)).map(({ from }) => from))];
  }

  async family(item: Item): Promise<Family> {
    const graph = await this.ctx.catalog.graph();
    return {
      ancestors: graph.ancestorsOf(item).slice(0, MAX_LINKS),
      children: graph
        .childrenOf(item)
        .toSorted((a, b) => Number(b.role === 'note') - Number(a.role === 'note'))
        .slice(0, MAX_LINKS),
      blockers: graph.blockersOf(item).slice(0, MAX_LINKS),
      blocked: graph.blockedBy(item).slice(0, MAX_LINKS),
    };
  }

  /** What it cites, then what the commits that name it changed, latest first. */
  async filesOf(item: Item): Promise<{ path: string; commit?: Commit }[]> {
    const [citations, history] = await Promise.all([this.ctx.use(Citations).of(item), this.history()]);
    const files = new Map<string, Commit | undefined>();
    for (const { pattern } of citations) {
      const present = history?.matching(pattern).filter(path => history.files.has(path)) ?? [];
      for (const path of present.length > 0 ? present.slice(0, SWEEP) : [pattern]) files.set(path, undefined);
    }
    for (const commit of history?.commitsNaming(item).slice(-MAX_COMMITS).reverse() ?? []) {
      for (const { path } of commit.versions.length > SWEEP ? [] : commit.versions) {
        if (
          files.size < SWEEP &&
          !files.has(path) &&
          history?.files.has(path) &&
          !(await this.isRecord(path))
        )
          files.set(path, commit);
      }
    }
    return [...files].map(([path, commit]) => ({ path, commit }));
  }

  /** The items that commits to a file name, latest first. It follows the file through renames. */
  async namedByCommitsTo(path: string): Promise<{ item: Item; commit: Commit }[]> {
    const named = [];
    for (const { commit } of (await this.history())?.lineageOf(path).slice(-MAX_COMMITS).reverse() ?? []) {
      if (commit.versions.length > SWEEP) continue;
      for (const item of await this.namedBy(commit)) named.push({ item, commit });
    }
    return named;
  }

  /** The items that the last commit to change a line names. `text` stands in for the file, as an unsaved buffer does. */
  async namedByCommitOf(
    path: string,
    line: number,
    text?: string,
  ): Promise<{ item: Item; commit: Commit }[]> {
    const lineage = (await this.history())?.lineageOf(path) ?? [];
    if (lineage.length === 0) return [];
    const contents = text === undefined ? [] : ['--contents', '-'];
    const blame = await this.ctx
      .use(Git)
      .attempt(
        ['blame', '--porcelain', '--no-textconv', '-w', '-L', `${line},${line}`, ...contents, '--', path],
        {
          input: text,
        },
      );
    // No commit matches for a line that is not committed, or is past the end.
    const id = /^\w+/.exec(String(blame.stdout))?.[0];
    const commit = lineage.find(version => version.commit.id === id)?.commit;
    if (!commit) return [];
    return (await this.namedBy(commit)).map(item => ({ item, commit }));
  }

  /** A message cannot be rewritten, so it may name an item by an earlier number, which another can have now. */
  private async namedBy(commit: Commit): Promise<Item[]> {
    const renumbered = (await this.history())?.renumberedIn(commit) ?? [];
    const named = await this.ctx.use(Citations).namedIn(commit.message);
    const items = named.filter(item => !renumbered.some(({ name }) => name === item.name));
    for (const path of new Set(renumbered.map(({ path }) => path)))
      items.push(...(await this.ctx.catalog.at(path)));
    return items;
  }

  /** The names that a file had before, which items may still cite. */
  async formerNames(path: string): Promise<string[]> {
    const history = await this.history();
    return [...new Set(history?.lineageOf(path).map(version => version.path))].filter(
      name => name !== path && !history?.files.has(name),
    );
  }

  /** What replaces an item. Unless the item agrees, a proposal replaces only a retired one, and a rejected one none. */
  async successorsOf(item: Item): Promise<Item[]> {
    const graph = await this.ctx.catalog.graph();
    const agrees = item.links.some(({ type }) => type === 'superseded-by');
    return graph.successorsOf(item).filter(other => {
      if (agrees) return true;
      if (isRetired(other)) return graph.successorsOf(other).length > 0;
      return isRetired(item) || (other.phase !== 'open' && other.phase !== 'active');
    });
  }

  private async isRecord(path: string): Promise<boolean> {
    if (path.startsWith('.vector/')) return true;
    return (await this.ctx.catalog.at(path)).some(({ role }) => role !== undefined && role !== 'note');
  }

  private history(): Promise<History | undefined> {
    return (this.loading ??= this.ctx
      .use(Citations)
      .recentHistory()
      .catch(() => undefined));
  }
}
