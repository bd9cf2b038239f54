// Links are the bulk of the cache, and many share a target. So chunks name a target by its place in a table.
import type { ItemLink } from '../../api';
import type { LazyList } from './lazy-list';

/** Stand for the commonest sets of other properties. */
const [PLAIN, TENTATIVE] = [0, 1];

/** Three values for each link: its target's place in the table, its line, and its other properties. */
export type PackedLinks = (number | Partial<ItemLink>)[];

export type TargetTest = (target: string) => boolean;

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
      const target = structuredClone(slice);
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
  private last: { test: TargetTest; passes: boolean[] } | undefined;

  /** With `test`, only the links whose target passes it. One test is asked once about each target. */
  unpack(packed: PackedLinks, test?: TargetTest): ItemLink[] {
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
      if (passes && !passes[place]) continue;
      const [target, line, rest] = [targets[place] ?? '', packed[at + 1] as number, packed[at + 2]];
      if (typeof rest === 'object') links.push({ target, line, ...rest });
      else links.push(rest === TENTATIVE ? { target, line, tentative: true } : { target, line });
    }
    return links;
  }
}
