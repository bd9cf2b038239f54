import { merge } from 'rxjs';
import { giveWay, type IncomingLink, type Item, type ResolvedLink } from '../../api';
import { inject, injectable } from '../di';
import { EventBus } from '../events';
import { ItemCatalog } from './item-catalog';
import { Links, splitAnchor } from './links';

/** The links that lead to each `/path`, or to each item's key where a link named the item itself. */
type Index = Map<string, IncomingLink[]>;

function nameOf(found: ResolvedLink | undefined): string {
  return found ? (found.item?.key ?? `/${found.path}`) : '';
}

function entryOf<Value>(map: Map<string, Value>, key: string, create: () => Value): Value {
  if (!map.has(key)) map.set(key, create());
  return map.get(key) as Value;
}

/** Turns all links around, on first need after each change. */
@injectable()
export class Backlinks {
  private index: Promise<Index> | undefined;

  constructor(
    @inject(ItemCatalog) private readonly catalog: ItemCatalog,
    @inject(Links) private readonly links: Links,
    @inject(EventBus) events: EventBus,
  ) {
    merge(events.files$, events.items$, links.resolvers.changed$).subscribe(() => (this.index = undefined));
  }

  async to(target: Item | string): Promise<IncomingLink[]> {
    const path = typeof target === 'string' ? target : target.path;
    const inFile = path === '' ? [] : await this.catalog.at(path);
    const keys = (typeof target === 'string' ? inFile : [target]).map(({ key }) => key);
    // A link to a file means its first item.
    const isWholeFile = typeof target === 'string' || (inFile[0]?.key === target.key && !target.endLine);
    const index = await (this.index ??= this.build()).catch(error => {
      this.index = undefined;
      throw error;
    });
    return (isWholeFile ? [`/${path}`, ...keys] : keys)
      .flatMap(name => index.get(name) ?? [])
      .filter(({ from }) => !keys.includes(from.key))
      .sort(({ from: a, line: first }, { from: b, line: second }) =>
        a.kind !== b.kind || a.path !== b.path
          ? a.kind + a.path < b.kind + b.path
            ? -1
            : 1
          : first - second,
      );
  }

  /** Each distinct link is resolved once. */
  private async build(): Promise<Index> {
    const locate = await this.links.locator();
    const index: Index = new Map();
    const destinations = new Map<string, Index>();

    let folder: string | undefined;
    let [shared, local]: [Index, Index] = [new Map(), new Map()];
    for (const from of await this.catalog.list()) {
      if (folder !== (folder = from.path.slice(0, from.path.lastIndexOf('/') + 1))) {
        shared = entryOf(destinations, `root ${this.links.rootOf(from.path)}`, () => new Map());
        local = entryOf(destinations, `folder ${folder}`, () => new Map());
      }
      for (const { target: link, line } of from.links) {
        let incoming = shared.get(link) ?? local.get(link);
        if (!incoming) {
          const { target } = splitAnchor(link);
          const found = target === '' ? undefined : await locate(target, from.path);
          incoming = entryOf(index, nameOf(found), () => []);
          // What is a file, or nothing, from this folder may be another file from the next.
          (found && !found.isFile ? shared : local).set(link, incoming);
        }
        incoming.push({ from, line });
      }

      await giveWay();
    }
    return index;
  }
}
