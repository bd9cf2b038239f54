import { merge } from 'rxjs';
import {
  filterGivingWay,
  giveWay,
  type IncomingLink,
  type Item,
  type ResolvedLink,
  type ResolverOfMany,
} from '../../api';
import { inject, injectable } from '../di';
import { EventBus } from '../events';
import { linksWhere } from './cached-entry';
import { ItemCatalog } from './item-catalog';
import { Links, isExplicitPath, splitAnchor } from './links';
import { entryOf, exactIds, resolverOfMany } from './many-links';

interface Index {
  /** The links that lead to each `/path`, or to each item's key where a link named the item itself. */
  resolved: Map<string, IncomingLink[]>;
  /** A path ends in the name of its file, so it is resolved only when a file of that name is asked about. */
  byFileName: Map<string, (IncomingLink & { target: string })[]>;
}

/** What one question is about. */
interface Wanted {
  path: string;
  keys: readonly string[];
}

/** Empty where a path ends in a slash or a dot. */
const fileNameIn = (path: string): string =>
  path.endsWith('.') ? '' : path.slice(path.lastIndexOf('/') + 1).toLowerCase();

const withoutAnchor = (link: string): string => (link.includes('#') ? splitAnchor(link).target : link);

const newList = <Entry>(): Entry[] => [];

const nameOf = ({ item, path }: ResolvedLink): string => item?.key ?? `/${path}`;

/** Turns links around. The first question after a change is often the only one, so only the second builds a whole index. */
@injectable()
export class Backlinks {
  private resolver: Promise<ResolverOfMany> | undefined;
  private index: Promise<Index> | undefined;

  constructor(
    @inject(ItemCatalog) private readonly catalog: ItemCatalog,
    @inject(Links) private readonly links: Links,
    @inject(EventBus) events: EventBus,
  ) {
    merge(events.files$, events.items$, links.resolvers.changed$).subscribe(() => this.forget());
  }

  async to(target: Item | string): Promise<IncomingLink[]> {
    const path = typeof target === 'string' ? target : target.path;
    const inFile = path === '' ? [] : await this.catalog.at(path);
    const keys = (typeof target === 'string' ? inFile : [target]).map(({ key }) => key);
    // A link to a file means its first item.
    const isWholeFile = typeof target === 'string' || (inFile[0]?.key === target.key && !target.endLine);
    const isFirst = !this.resolver;
    const resolver = (this.resolver ??= this.catalog.list().then(items => resolverOfMany(this.links, items)));
    const building = isFirst ? this.build(resolver, { path, keys }) : (this.index ??= this.build(resolver));
    const [resolve, index] = await Promise.all([resolver, building]).catch(error => {
      this.forget();
      throw error;
    });
    const incoming = (isWholeFile ? [`/${path}`, ...keys] : keys).flatMap(
      name => index.resolved.get(name) ?? [],
    );
    for (const { target: link, from, line } of (isWholeFile && index.byFileName.get(fileNameIn(path))) || [])
      if ((await resolve(link, from.path))?.path === path) incoming.push({ from, line });
    return incoming
      .filter(({ from }) => !keys.includes(from.key))
      .sort(({ from: a, line: first }, { from: b, line: second }) =>
        a.kind !== b.kind || a.path !== b.path
          ? a.kind + a.path < b.kind + b.path
            ? -1
            : 1
          : first - second,
      );
  }

  private forget(): void {
    this.resolver = this.index = undefined;
  }

  private async build(resolver: Promise<ResolverOfMany>, only?: Wanted): Promise<Index> {
    const [resolve, items] = [await resolver, await this.catalog.list()];
    const index: Index = { resolved: new Map(), byFileName: new Map() };
    const onlyName = only && fileNameIn(only.path);
    const isWanted = ({ path, item }: ResolvedLink): boolean =>
      !only || path === only.path || (item !== undefined && only.keys.includes(item.key));
    const ids = exactIds(this.links, items);
    const listOf = (found: ResolvedLink): IncomingLink[] =>
      entryOf(index.resolved, nameOf(found), newList<IncomingLink>);
    const mayBeWanted = (link: string): boolean => {
      const path = only && ids.get(withoutAnchor(link));
      return path === undefined || path === only?.path;
    };
    const isOwnFile = ({ path }: Item): boolean => ids.size > 0 && this.links.rootOf(path) === '';
    const mayLink = (item: Item): boolean =>
      !only || !isOwnFile(item) || linksWhere(item, mayBeWanted).length > 0;
    for (const from of await filterGivingWay(items, mayLink)) {
      const isOwn = isOwnFile(from);
      for (const { target, line } of isOwn ? linksWhere(from, mayBeWanted) : from.links) {
        const path = isOwn ? ids.get(withoutAnchor(target)) : undefined;
        if (path !== undefined && (!only || path === only.path)) listOf({ path }).push({ from, line });
        if (path !== undefined || target.startsWith('#')) continue;
        const fileName = isExplicitPath(target) && fileNameIn(splitAnchor(target).target);
        if (fileName) {
          if (!only || fileName === onlyName)
            entryOf(index.byFileName, fileName, newList).push({ from, line, target });
          continue;
        }
        const answer = resolve(target, from.path);
        const found = answer instanceof Promise ? await answer : answer;
        if (found && isWanted(found)) listOf(found).push({ from, line });
      }
      await giveWay();
    }
    return index;
  }
}
