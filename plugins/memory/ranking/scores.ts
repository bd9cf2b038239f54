import type { Entry } from './memory-index';

/** A score for each entry of an index. Zero means not found. */
export class Scores {
  readonly found: Entry[] = [];
  private readonly values: Float64Array;

  constructor(slots: number) {
    this.values = new Float64Array(slots);
  }

  of(entry: Entry): number {
    return this.values[entry.slot] ?? 0;
  }

  add(entry: Entry, value: number): void {
    this.raise(entry, this.of(entry) + value);
  }

  /** Returns whether `value` is the new highest. */
  raise(entry: Entry | undefined, value: number): boolean {
    if (!entry) return false;
    const before = this.of(entry);
    if (value <= before) return false;
    if (before === 0) this.found.push(entry);
    this.values[entry.slot] = value;
    return true;
  }

  moveTo(total: Scores): void {
    for (const entry of this.found) total.add(entry, this.of(entry));
    this.found.length = 0;
    this.values.fill(0);
  }

  /** Candidates are cut back whenever they double, so most entries cost one comparison. */
  best(count: number): Entry[] {
    const cut = (entries: Entry[]): Entry[] =>
      entries
        .sort((a, b) => this.of(b) - this.of(a) || b.time - a.time || (a.memory.id < b.memory.id ? -1 : 1))
        .slice(0, count);
    let best: Entry[] = [];
    let least = 0;
    for (const entry of this.found) {
      if (this.of(entry) < least || best.push(entry) < 2 * count) continue;
      best = cut(best);
      least = this.of(best.at(-1) ?? entry);
    }
    return cut(best);
  }
}
