import { setImmediate as nextTurn } from 'node:timers/promises';
import { merge } from 'rxjs';
import type { IncomingLink, Item, ResolvedLink } from '../../api';
import { inject, injectable } from '../di';
import { EventBus } from '../events';
import { ItemCatalog } from './item-catalog';
import { Links, splitAnchor } from './links';

const SLICE_MS = 10;

/** Links by where they lead: a path, or an item's key when the link named the item itself. */
type Graph = Map<string, IncomingLink[]>;

/** The link graph, reversed. It is built on first need, and again after a change. */
@injectable()
export class Backlinks {
  private graph: Promise<Graph> | undefined;

  constructor(
    @inject(ItemCatalog) private readonly catalog: ItemCatalog,
    @inject(Links) private readonly links: Links,
    @inject(EventBus) events: EventBus,
  ) {
    merge(events.files$, events.items$, links.resolvers.changed$).subscribe(() => (this.graph = undefined));
  }

  async to(target: Item | string): Promise<IncomingLink[]> {
    // Starting the sources counts as a change, so that comes first.
    await this.catalog.list();
    const graph = await (this.graph ??= this.build());
    const path = typeof target === 'string' ? target : target.path;
    const inFile = path === '' ? [] : await this.catalog.at(path);
    const items = typeof target === 'string' ? inFile : [target];
    // A link to a file means its first item.
    const isWholeFile = typeof target === 'string' || inFile[0]?.key === target.key;
    const names = [...(isWholeFile ? [`/${path}`] : []), ...items.map(({ key }) => key)];
    return names
      .flatMap(name => graph.get(name) ?? [])
      .filter(({ from }) => !items.some(({ key }) => key === from.key));
  }

  private async build(): Promise<Graph> {
    const graph: Graph = new Map();
    const locate = await this.links.locator();
    const byFolder = new Map<string, Map<string, string | null>>();
    const nameOf = (found: ResolvedLink | undefined): string | null =>
      found ? (found.item?.key ?? `/${found.path}`) : null;
    let sliceEnd = performance.now() + SLICE_MS;
    for (const from of await this.catalog.list()) {
      const folder = from.path.slice(0, from.path.lastIndexOf('/') + 1);
      const known = byFolder.get(folder) ?? new Map<string, string | null>();
      byFolder.set(folder, known);
      for (const { target: link, line } of from.links) {
        let name = known.get(link);
        if (name === undefined) {
          const { target } = splitAnchor(link);
          known.set(link, (name = target === '' ? null : nameOf(await locate(target, from.path))));
        }
        if (name !== null && !graph.get(name)?.push({ from, line })) graph.set(name, [{ from, line }]);
      }
      if (performance.now() < sliceEnd) continue;
      await nextTurn();
      sliceEnd = performance.now() + SLICE_MS;
    }
    return graph;
  }
}
