import { crc32 } from 'node:zlib';
import { giveWay } from '../../../src/api';
import { pack } from '../packed-file';
import { BLOCK } from './segment';
import { WORD, spaced } from './vocabulary';

const MAX_COUNT = 255;

/** Collects items in flat arrays, which take a tenth of the memory that a list for each word would. */
export class SegmentBuilder {
  readonly revisions: string[] = [];
  characters = 0;
  private readonly firstParts = [0];
  private readonly lengths: number[] = [];
  private readonly ids = new Map<string, number>();
  /** One entry for each word of each part: the word's id times 256, plus its count. */
  private entries = new Uint32Array(1 << 16);
  private size = 0;
  /** By part, and by word. */
  private readonly firstEntries = [0];
  private readonly lastEntries: number[] = [];

  add(revision: string, parts: readonly string[]): void {
    for (const part of parts) {
      this.addWords(spaced(part).match(WORD) ?? []);
      this.lengths.push(part.length);
      this.firstEntries.push(this.size);
      this.characters += part.length;
    }
    this.revisions.push(revision);
    this.firstParts.push(this.lengths.length);
  }

  /** The bytes that `Segment` reads. */
  async finish(): Promise<Buffer> {
    const listOffsets = new Uint32Array(this.ids.size + 1);
    await this.encode(id => (listOffsets[id + 1] = (listOffsets[id + 1] ?? 0) + 1));
    for (let id = 0; id < this.ids.size; id++)
      listOffsets[id + 1] = (listOffsets[id + 1] ?? 0) + (listOffsets[id] ?? 0);
    const lists = Buffer.alloc(listOffsets.at(-1) ?? 0);
    const ends = listOffsets.slice();
    await this.encode((id, byte) => {
      const at = ends[id] ?? 0;
      lists[at] = byte;
      ends[id] = at + 1;
    });

    const words = [...this.ids.keys()];
    let offset = 0;
    const wordOffsets = Uint32Array.from(words, ({ length }) => (offset += length + 1) - length - 1);
    const checksums = Uint32Array.from({ length: Math.ceil(lists.length / BLOCK) }, (_, block) =>
      crc32(lists.subarray(block * BLOCK, (block + 1) * BLOCK)),
    );
    const [firstParts, lengths] = [Uint32Array.from(this.firstParts), Uint32Array.from(this.lengths)];
    const texts = [this.revisions.join('\n'), words.join('\n')];
    return pack([...texts, firstParts, lengths, wordOffsets, listOffsets, checksums], lists);
  }

  private addWords(words: readonly string[]): void {
    if (this.size + words.length > this.entries.length) {
      const larger = new Uint32Array(2 * (this.size + words.length));
      larger.set(this.entries);
      this.entries = larger;
    }
    const { entries, ids, lastEntries, size: first } = this;
    for (const word of words) {
      let id = ids.get(word);
      if (id === undefined) ids.set(word, (id = ids.size));
      const last = lastEntries[id] ?? -1;
      if (last < first) entries[(lastEntries[id] = this.size++)] = id * 256 + 1;
      else if (((entries[last] ?? 0) & MAX_COUNT) < MAX_COUNT) entries[last] = (entries[last] ?? 0) + 1;
    }
  }

  /** Gives each byte of each word's list, in order within that list. */
  private async encode(emit: (id: number, byte: number) => unknown): Promise<void> {
    const lastParts = new Uint32Array(this.ids.size);
    for (let part = 0, at = 0; part < this.lengths.length; part++) {
      for (const end = this.firstEntries[part + 1] ?? 0; at < end; at++) {
        const id = (this.entries[at] ?? 0) >>> 8;
        const count = (this.entries[at] ?? 0) & MAX_COUNT;
        let entry = (part - (lastParts[id] ?? 0)) * 2 + (count > 1 ? 1 : 0);
        lastParts[id] = part;
        for (; entry > 127; entry >>>= 7) emit(id, (entry & 127) | 128);
        emit(id, entry);
        if (count > 1) emit(id, count);
      }
      if (part % 256 === 0) await giveWay();
    }
  }
}
