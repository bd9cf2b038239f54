import { posix } from 'node:path';
import type { Item, PluginContext } from '../../src/api';
import { Citations, isRetired, isTask, type Commit, type History } from '../citations/contract';
import { DOCUMENT_KIND, type DocumentData } from '../documents/contract';
import { Tasks, type Task } from '../tasks/contract';

/** Links beyond this many in one item are not followed. */
const MAX_LINKS = 100;
const MAX_COMMITS = 200;
/** A commit that changed more files than this was a sweep, and says nothing about any one of them. */
const SWEEP = 100;
const NOT_YET = ['draft', 'proposed', 'review', 'in-review', 'todo'];

export interface Family {
  ancestors: Item[];
  children: Item[];
  blockers: Item[];
  blocked: Item[];
}

export function isDecision(item: Item): boolean {
  return item.kind.endsWith(DOCUMENT_KIND) && !isTask(item);
}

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
    const relations = item.kind === 'task' ? await this.ctx.useOptional(Tasks)?.relations() : undefined;
    const task = relations?.get(item.id);
    if (!relations || !task) return { ancestors: [], children: [], blockers: [], blocked: [] };
    const itemsOf = async (tasks: readonly Task[]): Promise<Item[]> =>
      (await Promise.all(tasks.slice(0, MAX_LINKS).map(({ path }) => this.ctx.catalog.at(path)))).flat();
    return {
      ancestors: await itemsOf(relations.ancestorsOf(task)),
      children: await itemsOf(relations.childrenOf(task)),
      blockers: await itemsOf(relations.blockersOf(task)),
      blocked: await itemsOf(relations.blockedBy(task)),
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
      for (const item of await this.ctx.use(Citations).namedIn(commit.message)) named.push({ item, commit });
    }
    return named;
  }

  /** The names that a file had before, which items may still cite. */
  async formerNames(path: string): Promise<string[]> {
    const history = await this.history();
    return [...new Set(history?.lineageOf(path).map(version => version.path))].filter(
      name => name !== path && !history?.files.has(name),
    );
  }

  /** The documents that replace one, by either's frontmatter. One that is still a proposal replaces only a retired one. */
  async successorsOf(item: Item): Promise<Item[]> {
    const resolve = async (from: Item, targets: string[] = []): Promise<Item[]> =>
      (await Promise.all(targets.map(target => this.ctx.catalog.resolve(target, from.path)))).flatMap(
        link => link?.item ?? [],
      );
    const successors = await resolve(item, (item.data as DocumentData).supersededBy);
    for (const other of await this.incoming(item)) {
      const replaced = isDecision(other) ? await resolve(other, (other.data as DocumentData).supersedes) : [];
      const isInForce =
        other.status !== 'rejected' && (isRetired(item) || !NOT_YET.includes(other.status ?? ''));
      if (isInForce && replaced.some(({ key }) => key === item.key)) successors.push(other);
    }
    return successors;
  }

  private async isRecord(path: string): Promise<boolean> {
    return (
      path.startsWith('.vector/') ||
      (['.md', '.json'].includes(posix.extname(path)) && (await this.ctx.catalog.at(path)).length > 0)
    );
  }

  private history(): Promise<History | undefined> {
    return (this.loading ??= this.ctx
      .use(Citations)
      .recentHistory()
      .catch(() => undefined));
  }
}
