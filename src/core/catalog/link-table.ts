// Links are the bulk of the cache, and many share a target. So chunks name a target by its place in a table.
import type { ItemLink, LinkFilter } from '../../api';
import type { LazyList } from './lazy-list';

/** Stand for the commonest sets of other properties. */
const [PLAIN, TENTATIVE] = [0, 1];

/** Three values for each link: its target's place in the table, its line, and its other properties. */
export type PackedLinks = (number | Partial<ItemLink>)[];

function restOf(link: ItemLink): Partial<ItemLink> | number {
  for (const name in link) {
    if (name === 'target' || name === 'line' || link[name as keyof ItemLink] === undefined) continue;
    if (name === 'tentative' && link.tentative === true) continue;
    const { target: _target, line: _line, ...rest } = link;
    return rest;
  }
  return link.tentative ? TENTATIVE : PLAIN;
}

export class LinkPacker {
  /** In the order of their places. */
  readonly targets: string[] = [];
  private readonly places = new Map<string, number>();

  pack(links: readonly ItemLink[]): PackedLinks {
    const packed: PackedLinks = [];
    for (const link of links) packed.push(this.placeOf(link.target), link.line, restOf(link));
    return packed;
  }

  private placeOf(slice: string): number {
    let place = this.places.get(slice);
    if (place === undefined) {
      // A copy, since a slice keeps the whole text of its file alive.
      const target = JSON.parse(JSON.stringify(slice)) as string;
      this.places.set(target, (place = this.targets.push(target) - 1));
    }
    return place;
  }
}

/** Each chunk of one writer brings the targets that the chunks before it lacked. */
export class LinkTable {
  readonly parts: LazyList<string>[] = [];
  private readonly targets: string[] = [];
  private partsRead = 0;
  private last: { test: LinkFilter; passes: boolean[] } | undefined;

  unpack(packed: PackedLinks, filter?: LinkFilter): ItemLink[] {
    const test = filter === 'typed' ? undefined : filter;
    const { targets, parts } = this;
    while (this.partsRead < parts.length) {
      for (const target of parts[this.partsRead++]?.all() ?? []) targets.push(target);
      this.last = undefined;
    }
    if (test && this.last?.test !== test) this.last = { test, passes: targets.map(target => test(target)) };
    const passes = test && this.last?.passes;
    const links: ItemLink[] = [];
    for (let at = 0; at < packed.length; at += 3) {
      const place = packed[at] as number;
      const rest = packed[at + 2];
      if (passes && !passes[place]) continue;
      if (filter === 'typed' && !(typeof rest === 'object' && rest.type)) continue;
      const target = targets[place] ?? '';
      const line = packed[at + 1] as number;
      if (typeof rest === 'object') links.push({ target, line, ...rest });
      else links.push(rest === TENTATIVE ? { target, line, tentative: true } : { target, line });
    }
    return links;
  }
}
