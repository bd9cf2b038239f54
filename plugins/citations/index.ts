import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { filter, merge } from 'rxjs';
import { definePlugin, giveWay, type Item, type PathFacts, type PluginContext } from '../../src/api';
import { Git, type GitService } from '../git/contract';
import { CitationFinder } from './citing';
import { Citations, nameOf, namesIn, type Citation, type CitationService, type History } from './contract';
import { parseLog, parseTree } from './git-log';
import { CommitHistory } from './history';
import { ItemMoves } from './item-moves';
import { LogCache } from './log-cache';
import { coverOf } from './patterns';
import { openThreadsAbout } from './threads';
import { whereabouts } from './whereabouts';

/** An id that is an ordinary word, as a workflow's may be, would be found in any message. */
function isNameable({ role, name, id, external }: Item): boolean {
  return role !== undefined && role !== 'thread' && !external && (name !== undefined || /\d/.test(id));
}

/** What follows from the items as they are now. */
interface Known {
  finder: CitationFinder;
  all?: Promise<Citation[]>;
  byPattern?: Promise<{ pattern: string; covers(path: string): boolean; citations: Citation[] }[]>;
  byName?: Promise<Map<string, Item[]>>;
}

/** What follows from HEAD. */
interface Past {
  history: CommitHistory;
  moves: ItemMoves;
}

class CitationIndex implements CitationService {
  private known: Known;
  private recent: Promise<History> | undefined;
  private last: { state: string; past: Promise<Past> } | undefined;
  private readonly exists = (path: string): boolean => existsSync(join(this.ctx.project.root, path));

  constructor(
    private readonly ctx: PluginContext,
    private readonly git: GitService,
  ) {
    const nothing = (): Known => ({ finder: new CitationFinder(ctx.catalog) });
    this.known = nothing();
    const rescans$ = ctx.events.files$.pipe(filter(({ paths }) => paths === 'all'));
    ctx.own(merge(git.changed$, rescans$).subscribe(() => (this.recent = undefined)));
    // These can change which paths carry a name.
    ctx.own(
      merge(ctx.events.config$, ctx.events.plugins$).subscribe(() => (this.last = this.recent = undefined)),
    );
    ctx.own(merge(ctx.events.items$, ctx.events.plugins$).subscribe(() => (this.known = nothing())));
  }

  of(item: Item): Promise<Citation[]> {
    return this.known.finder.of(item);
  }

  all(): Promise<Citation[]> {
    return (this.known.all ??= this.findAll(this.known.finder));
  }

  async citing(path: string): Promise<Citation[]> {
    const patterns = await (this.known.byPattern ??= this.all().then(all => {
      const groups = new Map<string, Citation[]>();
      for (const citation of all)
        if (!groups.get(citation.pattern)?.push(citation)) groups.set(citation.pattern, [citation]);
      return [...groups].map(([pattern, citations]) => ({
        pattern,
        covers: coverOf(pattern, this.exists),
        citations,
      }));
    }));
    const folder = `${path}/`;
    return patterns.flatMap(({ pattern, covers, citations }) =>
      covers(path) || pattern.startsWith(folder) ? citations : [],
    );
  }

  async namedIn(text: string): Promise<Item[]> {
    const byName = await (this.known.byName ??= this.ctx.catalog.list().then(items => {
      const groups = new Map<string, Item[]>();
      for (const item of items.filter(isNameable))
        if (!groups.get(nameOf(item))?.push(item)) groups.set(nameOf(item), [item]);
      return groups;
    }));
    return [...namesIn(text)].flatMap(name => {
      const items = byName.get(name) ?? [];
      // Where several share the name, only a full id tells which is meant.
      const isShared = items.some(({ id }) => id !== items[0]?.id);
      return isShared ? items.filter(({ id }) => text.includes(id)) : items.slice(-1);
    });
  }

  openThreadsAbout(item: Item): Promise<{ thread: Item; why: string }[]> {
    return openThreadsAbout(this.ctx.catalog, item);
  }

  async history(): Promise<History> {
    const state = String(await this.git.run(['rev-parse', '--is-shallow-repository', '--revs-only', 'HEAD']));
    const [isShallow, head] = state.trim().split('\n');
    const paths = await this.ctx.catalog.paths();
    if (!head) return new CommitHistory(new Map(), paths, this.exists);
    // A shallow clone may have been deepened.
    if (this.last?.state !== state || isShallow === 'true') {
      this.last = { state, past: this.readPast(head, isShallow === 'true', paths) };
      this.last.past.catch(() => (this.last = undefined));
    }
    const { history, moves } = await this.last.past;
    history.setUncommittedMoves(await moves.uncommitted());
    return history;
  }

  whereAre(references: Iterable<string>): Promise<Map<string, string>> {
    return whereabouts(this.ctx, () => this.history(), references);
  }

  recentHistory(): Promise<History> {
    return this.ctx.project.host === 'editor' ? (this.recent ??= this.history()) : this.history();
  }

  async uncommitted(
    history: History | Promise<History>,
    among: readonly string[] = [],
  ): Promise<(path: string) => boolean> {
    const flags = ['-z', '--name-only', '--no-renames', '--relative', '--no-ext-diff', '--ignore-submodules'];
    // git compares while the history is read. Before the first commit it fails, and is not needed.
    const diff = this.git.run(['diff', ...flags, 'HEAD', '--', ...among]);
    diff.catch(() => {});
    const { files } = await history;
    if (files.size === 0) return () => true;
    const changed = new Set(String(await diff).split('\0'));
    return path => changed.has(path) || !files.has(path);
  }

  private async readPast(head: string, isShallow: boolean, paths: PathFacts): Promise<Past> {
    const cache = new LogCache(this.git, this.ctx.cache);
    const [log, tree] = await Promise.all([
      isShallow ? cache.ask(head).then(parseLog) : cache.logOf(head),
      this.git.run(['ls-tree', '-r', '-z', head]),
    ]);
    const history = new CommitHistory(parseTree(String(tree)), paths, this.exists);
    const moves = new ItemMoves(this.ctx, this.git, history.files, path => history.itemNameAt(path));
    await moves.markIn(log.map(({ commit }) => commit));
    await history.read(log, isShallow);
    return { history, moves };
  }

  private async findAll(finder: CitationFinder): Promise<Citation[]> {
    const citations: Citation[] = [];
    for (const item of await this.ctx.catalog.list()) {
      if (finder.mayCite(item)) citations.push(...(await finder.of(item)));
      await giveWay();
    }
    return citations;
  }
}

export default definePlugin({
  activate: ctx => ctx.provide(Citations, new CitationIndex(ctx, ctx.use(Git))),
});
