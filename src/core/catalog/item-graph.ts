import { merge } from 'rxjs';
import {
  filterGivingWay,
  giveWay,
  isOpenTask,
  normalStatus,
  type Item,
  type ItemGraph,
  type ItemLink,
  type LinkType,
  type ResolverOfMany,
} from '../../api';
import { inject, injectable } from '../di';
import { EventBus } from '../events';
import { linksWhere } from './cached-entry';
import { ItemCatalog } from './item-catalog';
import { Links } from './links';
import { resolverOfMany } from './many-links';

/** Open, but by their own word not to be started. */
const NOT_WAITING = ['draft', 'blocked', 'deferred'];
const NONE: readonly Item[] = [];

/** One kind of tie, looked up from either end by an item's key. */
class Edges {
  private readonly forward = new Map<string, Item[]>();
  private readonly backward = new Map<string, Item[]>();

  add(from: Item, to: Item): void {
    if (from.key === to.key || this.from(from).some(({ key }) => key === to.key)) return;
    if (!this.forward.get(from.key)?.push(to)) this.forward.set(from.key, [to]);
    if (!this.backward.get(to.key)?.push(from)) this.backward.set(to.key, [from]);
  }

  from({ key }: Item): readonly Item[] {
    return this.forward.get(key) ?? NONE;
  }

  to({ key }: Item): readonly Item[] {
    return this.backward.get(key) ?? NONE;
  }
}

const isClosed = ({ phase }: Item): boolean => phase === 'done' || phase === 'dropped';

const isTie = (link: ItemLink): link is ItemLink & { type: LinkType } =>
  link.type !== 'cites' && link.type !== 'embeds';

class Graph implements ItemGraph {
  private readonly parents = new Edges();
  private readonly blockers = new Edges();
  private readonly successors = new Edges();

  add(from: Item, type: LinkType, to: Item): void {
    if (type === 'parent') this.parents.add(from, to);
    else if (type === 'blocked-by') this.blockers.add(from, to);
    else if (type === 'blocks') this.blockers.add(to, from);
    else if (type === 'superseded-by') this.successors.add(from, to);
    else if (type === 'supersedes') this.successors.add(to, from);
  }

  ancestorsOf(item: Item): Item[] {
    if (this.parents.from(item).length === 0) return [];
    const chain = new Map([[item.key, item]]);
    for (let [next] = this.parents.from(item); next && !chain.has(next.key); [next] = this.parents.from(next))
      chain.set(next.key, next);
    return [...chain.values()].slice(1);
  }

  childrenOf(item: Item): readonly Item[] {
    return this.parents.to(item);
  }

  blockersOf(item: Item): readonly Item[] {
    return this.blockers.from(item);
  }

  blockedBy(item: Item): readonly Item[] {
    return this.blockers.to(item);
  }

  successorsOf(item: Item): readonly Item[] {
    return this.successors.from(item);
  }

  openBlockersOf(item: Item): Item[] {
    const all = [item, ...this.ancestorsOf(item)].flatMap(held => this.blockersOf(held));
    return [...new Set(all)].filter(blocker => !isClosed(blocker));
  }

  isReady(item: Item): boolean {
    return this.isWaiting(item) && this.openBlockersOf(item).length === 0;
  }

  isWaiting(item: Item): boolean {
    const isWaiting =
      isOpenTask(item) && item.phase !== 'active' && !NOT_WAITING.includes(normalStatus(item.status ?? ''));
    // An accepted decision is `done`, and its tasks are still to do. A box is often ticked before those below it.
    const isOver = (above: Item): boolean =>
      above.phase === 'dropped' || (above.role === 'task' && !above.endLine && isClosed(above));
    return isWaiting && !this.ancestorsOf(item).some(isOver);
  }

  progressOf(item: Item): { done: number; total: number } | undefined {
    const boxes = item.checklist?.length ? item.checklist.map(({ done }) => done) : this.tasksBelow(item);
    return boxes.length > 0 ? { done: boxes.filter(Boolean).length, total: boxes.length } : undefined;
  }

  /** Whether each is done. A dropped or optional one does not count. */
  private tasksBelow(item: Item): boolean[] {
    const below = new Set(this.childrenOf(item));
    for (const next of below) for (const child of this.childrenOf(next)) below.add(child);
    return [...below]
      .filter(
        ({ role, phase, key, tags }) =>
          role === 'task' && phase !== 'dropped' && !tags.includes('optional') && key !== item.key,
      )
      .map(({ phase }) => phase === 'done');
  }
}

function tableOf(items: readonly Item[]): Map<string, Item> {
  const byKey = new Map<string, Item>();
  for (const item of items) byKey.set(item.key, item);
  // Of two items with one id, the open one must go on blocking.
  for (const item of byKey.size < items.length ? items : []) if (!isClosed(item)) byKey.set(item.key, item);
  return byKey;
}

/** Resolves all typed links, on first need after each change. */
@injectable()
export class ItemGraphs {
  private graph: Promise<ItemGraph> | undefined;

  constructor(
    @inject(ItemCatalog) private readonly catalog: ItemCatalog,
    @inject(Links) private readonly links: Links,
    @inject(EventBus) events: EventBus,
  ) {
    merge(events.items$, links.resolvers.changed$).subscribe(() => (this.graph = undefined));
  }

  current(): Promise<ItemGraph> {
    return (this.graph ??= this.build()).catch(error => {
      this.graph = undefined;
      throw error;
    });
  }

  private async build(): Promise<ItemGraph> {
    const items = await this.catalog.list();
    let byKey: Map<string, Item> | undefined;
    const graph = new Graph();
    let resolve: ResolverOfMany | undefined;
    let byPath: Map<string, Item> | undefined;
    const itemAt = async (target: string, from: string): Promise<Item | undefined> => {
      const found = await (resolve ??= await resolverOfMany(this.links, items))(target, from);
      byPath ??= new Map(items.flatMap(item => (item.endLine ? [] : [[item.path, item] as const])).reverse());
      return found && (found.item ?? byPath.get(found.path));
    };
    for (const from of await filterGivingWay(items, item => linksWhere(item, 'typed').some(isTie))) {
      for (const { type, target } of linksWhere(from, 'typed').filter(isTie)) {
        byKey ??= tableOf(items);
        const to = byKey.get(target) ?? (await itemAt(target, from.path));
        if (to) graph.add(from, type, byKey.get(to.key) ?? to);
      }
      await giveWay();
    }
    return graph;
  }
}
