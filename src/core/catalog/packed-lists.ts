// Links and checklists as flat lists, mostly of numbers. They are the bulk of the cache, and `validate` reads every link.
import type { Item, ItemLink } from '../../api';

/** Stand for the commonest sets of other properties. */
const [PLAIN, TENTATIVE] = [0, 1];

/** Three values for each link: its target or that one's place in the table, its line, and its other properties. */
export type PackedLinks = (string | number | Partial<ItemLink>)[];

/** `table` gains the targets that it lacks. Without one, they stay in place. */
export function packLinks(links: readonly ItemLink[], table?: Map<string, number>): PackedLinks {
  const packed: PackedLinks = [];
  for (const link of links) {
    const { target, line } = link;
    if (table && !table.has(target)) table.set(target, table.size);
    packed.push(table?.get(target) ?? target, line, restOf(link));
  }
  return packed;
}

function restOf(link: ItemLink): Partial<ItemLink> | number {
  const { length } = Object.keys(link);
  if (length === 2) return PLAIN;
  if (length === 3 && link.tentative === true) return TENTATIVE;
  const { target: _target, line: _line, ...rest } = link;
  return rest;
}

export function unpackLinks(packed: PackedLinks, table: readonly string[]): ItemLink[] {
  const links = new Array<ItemLink>(packed.length / 3);
  for (let at = 0; at < packed.length; at += 3) {
    const name = packed[at];
    const target = (typeof name === 'number' ? table[name] : name) as string;
    const line = packed[at + 1] as number;
    const rest = packed[at + 2];
    if (typeof rest === 'object') links[at / 3] = { target, line, ...rest };
    else links[at / 3] = rest === TENTATIVE ? { target, line, tentative: true } : { target, line };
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
