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
  private targets: string[] = [];
  private partsRead = 0;
  private last: { test: LinkFilter; passes: boolean[] } | undefined;

  unpack(packed: PackedLinks, filter?: LinkFilter): ItemLink[] {
    if (this.partsRead < this.parts.length) this.readParts();
    const passes = typeof filter === 'function' ? this.passing(filter) : undefined;
    const links: ItemLink[] = [];
    for (let at = 0; at < packed.length; at += 3) {
      const rest = packed[at + 2];
      const isWanted = passes
        ? passes[packed[at] as number]
        : !filter || (typeof rest === 'object' && rest.type);
      if (isWanted) links.push(this.linkAt(packed, at));
    }
    return links;
  }

  private readParts(): void {
    this.targets = this.targets.concat(...this.parts.slice(this.partsRead).map(part => part.all()));
    this.partsRead = this.parts.length;
    this.last = undefined;
  }

  private passing(test: (target: string) => boolean): boolean[] {
    if (this.last?.test !== test) this.last = { test, passes: this.targets.map(target => test(target)) };
    return this.last.passes;
  }

  private linkAt(packed: PackedLinks, at: number): ItemLink {
    const target = this.targets[packed[at] as number] ?? '';
    const line = packed[at + 1] as number;
    const rest = packed[at + 2];
    if (typeof rest === 'object') return { target, line, ...rest };
    return rest === TENTATIVE ? { target, line, tentative: true } : { target, line };
  }
}
