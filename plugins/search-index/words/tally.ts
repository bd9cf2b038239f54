import { FIELDS } from '../parts';

/** How often the parts of some items hold one term. An item's parts are numbered in a row, from its slot's first. */
export class Tally {
  /** By part. */
  readonly counts: Float32Array;
  readonly slots: Uint32Array;
  /** By slot. */
  readonly bodyLengths: Uint32Array;
  /** The first `size` are the parts that hold the term, so that a rare one costs little. */
  readonly parts: Uint32Array;
  size = 0;

  /** `firstParts` is by slot, with one more for the end. `lengths` is by part. */
  constructor(
    readonly firstParts: Uint32Array,
    readonly lengths: Uint32Array,
  ) {
    this.counts = new Float32Array(lengths.length);
    this.parts = new Uint32Array(lengths.length);
    this.slots = new Uint32Array(lengths.length);
    this.bodyLengths = new Uint32Array(firstParts.length - 1);
    for (let slot = 0; slot < this.bodyLengths.length; slot++) this.measure(slot);
  }

  clear(): void {
    this.counts.fill(0);
    this.size = 0;
  }

  add(part: number, count: number): void {
    const before = this.counts[part] ?? 0;
    if (before === 0) this.parts[this.size++] = part;
    this.counts[part] = before + count;
  }

  private measure(slot: number): void {
    const first = this.firstParts[slot] ?? 0;
    const end = this.firstParts[slot + 1] ?? 0;
    let length = 0;
    for (let part = first; part < end; part++) {
      this.slots[part] = slot;
      if (part - first >= FIELDS.length) length += this.lengths[part] ?? 0;
    }
    this.bodyLengths[slot] = length;
  }
}
