import type { Item } from '../../src/api';

export interface Entry {
  item: Item;
  /** Higher is needed more. */
  weight: number;
  why: string;
  /** The sections of the item that links named. */
  anchors: string[];
  /** The part of the source file that the item cites. */
  symbol?: string;
}

/** How much each tie counts. What stands in the way or was decided comes before what merely mentions the target. */
export const WEIGHT = {
  target: 100,
  wroteLine: 92,
  decisionOfLine: 90,
  citesFile: 85,
  parent: 80,
  openBlocker: 78,
  decision: 76,
  openThread: 74,
  memory: 66,
  openWork: 62,
  inheritedDecision: 58,
  plan: 56,
  rules: 52,
  linked: 50,
  closedWork: 40,
  mention: 34,
  farDecision: 30,
  similar: 26,
  retired: 10,
} as const;

/** Collects items. Of several reasons for one, the weightiest stays. */
export class Ranking {
  private readonly entries = new Map<string, Entry>();

  add(
    item: Item,
    weight: number,
    why: string,
    { anchor, symbol }: { anchor?: string; symbol?: string } = {},
  ): void {
    const known = this.entries.get(item.key);
    const anchors = known?.anchors ?? [];
    if (anchor && !anchors.includes(anchor)) anchors.push(anchor);
    if (!known || known.weight < weight) this.entries.set(item.key, { item, weight, why, anchors, symbol });
  }

  remove({ key }: Item): void {
    this.entries.delete(key);
  }

  /** Of equals, the one found first. */
  best(limit = Infinity): Entry[] {
    return [...this.entries.values()].sort((a, b) => b.weight - a.weight).slice(0, limit);
  }
}
