import { setImmediate as nextTurn } from 'node:timers/promises';
import { merge } from 'rxjs';
import type { IncomingLink, Item, ResolvedLink } from '../../api';
import { inject, injectable } from '../di';
import { EventBus } from '../events';
import { ItemCatalog } from './item-catalog';
import { Links, splitAnchor } from './links';

const SLICE_MS = 10;

/** Where links lead: `/path`, an item's key when the link named the item itself, or null. */
type Destinations = Map<string, string | null>;

function nameOf(found: ResolvedLink | undefined): string | null {
  return found ? (found.item?.key ?? `/${found.path}`) : null;
}

/** Finds the links to something by looking at all links. Each distinct one is resolved once until the next change. */
@injectable()
export class Backlinks {
  private known = new Map<string, Destinations>();

  constructor(
    @inject(ItemCatalog) private readonly catalog: ItemCatalog,
    @inject(Links) private readonly links: Links,
    @inject(EventBus) events: EventBus,
  ) {
    merge(events.files$, events.items$, links.resolvers.changed$).subscribe(() => (this.known = new Map()));
  }

  async to(target: Item | string): Promise<IncomingLink[]> {
    const path = typeof target === 'string' ? target : target.path;
    const all = await this.catalog.list();
    const inFile = path === '' ? [] : await this.catalog.at(path);
    const keys = (typeof target === 'string' ? inFile : [target]).map(({ key }) => key);
    // A link to a file means its first item.
    const isWholeFile = typeof target === 'string' || inFile[0]?.key === target.key;
    return this.scan(all, new Set(isWholeFile ? [`/${path}`, ...keys] : keys));
  }

  private async scan(items: readonly Item[], wanted: ReadonlySet<string | null>): Promise<IncomingLink[]> {
    const locate = await this.links.locator();
    const { known } = this;
    const destinationsIn = (scope: string): Destinations =>
      known.get(scope) ?? known.set(scope, new Map()).get(scope) ?? new Map();
    const incoming: IncomingLink[] = [];
    let sliceEnd = performance.now() + SLICE_MS;
    let folder: string | undefined;
    let [shared, local]: [Destinations, Destinations] = [new Map(), new Map()];
    for (const from of items) {
      if (wanted.has(from.key)) continue;
      if (folder !== (folder = from.path.slice(0, from.path.lastIndexOf('/') + 1))) {
        [shared, local] = [
          destinationsIn(`scope ${this.links.scopeOf(from.path)}`),
          destinationsIn(`folder ${folder}`),
        ];
      }
      for (const { target: link, line } of from.links) {
        let name = shared.get(link) ?? local.get(link);
        if (name === undefined) {
          const { target } = splitAnchor(link);
          const found = target === '' ? undefined : await locate(target, from.path);
          // What is a file, or nothing, from this folder may be another file from the next.
          (found && !found.isFile ? shared : local).set(link, (name = nameOf(found)));
        }
        if (wanted.has(name)) incoming.push({ from, line });
      }
      if (performance.now() < sliceEnd) continue;
      await nextTurn();
      sliceEnd = performance.now() + SLICE_MS;
    }
    return incoming;
  }
}
