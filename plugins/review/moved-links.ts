// A run's review is shared by all worktrees, and a move happens in one. So its stored text stays as it was written,
// and each checkout reads its links as its own files are named.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { Subject } from 'rxjs';
import {
  linksInFile,
  mayHaveLinks,
  replaceSpans,
  shortNameIn,
  touches,
  type PluginContext,
} from '../../src/api';
import { Citations } from '../citations/contract';
import { STORE } from './contract';
import { withBodies } from './format';

/** Links are read as in a review that the checkout holds. */
const HOME = `${STORE}/run/comments.json`;

const pathOf = (target: string): string =>
  posix.join(target.startsWith('../') ? posix.dirname(HOME) : '.', target.replace(/#.*/s, ''));

export class MovedLinks {
  /** A file that a link leads to has changed, and so may have moved. */
  readonly changed$ = new Subject<void>();
  private readonly linked = new Set<string>();
  private readonly known = new Map<string, Promise<string>>();

  constructor(private readonly ctx: PluginContext) {
    ctx.own(
      ctx.events.files$.subscribe(change => {
        if (![...this.linked].some(path => touches(change, path))) return;
        this.known.clear();
        this.linked.clear();
        this.changed$.next();
      }),
    );
  }

  /** A review's text for this checkout. With `worktree`, only the moves that it has too. */
  follow(text: string, worktree?: string): Promise<string> {
    const follow = (): Promise<string> => this.inReview(text, worktree);
    // Only the editor reads a review often, and has a watcher.
    if (worktree || this.ctx.project.host !== 'editor') return follow();
    const followed = this.known.get(text) ?? follow();
    this.known.set(text, followed);
    return followed;
  }

  /** The present path of each of these that has moved. */
  async placesOf(references: readonly string[]): Promise<Map<string, string>> {
    const places = (await this.ctx.useOptional(Citations)?.whereAre(references)) ?? new Map<string, string>();
    for (const path of [...references, ...places.values()]) this.linked.add(path);
    return places;
  }

  /** All its links are looked up at once, since that may call git. */
  private async inReview(text: string, worktree: string | undefined): Promise<string> {
    const targets: string[] = [];
    await withBodies(text, async body => {
      if (mayHaveLinks(body))
        targets.push(...(await this.ctx.markdown.outline(body)).links.map(({ target }) => pathOf(target)));
      return body;
    });
    if (targets.length === 0) return text;
    const places = [...(await this.placesOf(targets))];
    const moves = new Map(places.filter(([, to]) => !worktree || existsSync(join(worktree, to))));
    return moves.size > 0 ? withBodies(text, body => this.inBody(body, moves)) : text;
  }

  private async inBody(body: string, moves: ReadonlyMap<string, string>): Promise<string> {
    const { catalog, markdown } = this.ctx;
    const outline = await markdown.outline(body);
    const isId = (target: string): boolean => !/[./]/.test(target);
    const paths = await catalog.paths();
    const ids = linksInFile(body, outline).flatMap(({ syntax, target, targetFrom }) => {
      const [id = ''] = target.split('#');
      const now = syntax === 'wikilink' && isId(id) && moves.get(id);
      // An id with an old slug still finds its document, and one with an old number does not.
      return now && paths.nameAt(now) !== shortNameIn(id)
        ? [{ from: targetFrom, to: targetFrom + id.length, by: posix.parse(now).name }]
        : [];
    });
    return catalog.relink(replaceSpans(body, ids), HOME, new Map([...moves].filter(([from]) => !isId(from))));
  }
}
