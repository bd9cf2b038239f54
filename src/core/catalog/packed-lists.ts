// Links and checklists as flat lists, mostly of numbers. They are the bulk of the cache, and `validate` reads every link.
import type { Item, ItemLink } from '../../api';

/** Three values for each link: its target or that one's place in the table, its line, and its other properties or 0. */
export type PackedLinks = (string | number | Partial<ItemLink>)[];

/** `table` gains the targets that it lacks. Without one, they stay in place. */
export function packLinks(links: readonly ItemLink[], table?: Map<string, number>): PackedLinks {
  const packed: PackedLinks = [];
  for (const link of links) {
    const { target, line } = link;
    if (table && !table.has(target)) table.set(target, table.size);
    const rest = Object.keys(link).length > 2 ? restOf(link) : 0;
    packed.push(table?.get(target) ?? target, line, rest);
  }
  return packed;
}

const restOf = ({ target: _target, line: _line, ...rest }: ItemLink): Partial<ItemLink> => rest;

export function unpackLinks(packed: PackedLinks, table: readonly string[]): ItemLink[] {
  const links = new Array<ItemLink>(packed.length / 3);
  for (let at = 0; at < packed.length; at += 3) {
    const [name, line, rest] = [packed[at], packed[at + 1] as number, packed[at + 2] as Partial<ItemLink>];
    const target = (typeof name === 'number' ? table[name] : name) as string;
    links[at / 3] = rest ? { target, line, ...rest } : { target, line };
  }
  return links;
}

/** The line of each box, and whether it is done. */
export function packChecklist(boxes: Item['checklist']): number[] | undefined {
  return boxes?.map(({ done, line }) => line * 2 + Number(done));
}

export function unpackChecklist(packed: readonly number[] | null): Item['checklist'] {
  return packed?.map(box => ({ done: box % 2 === 1, line: box >> 1 }));
}
