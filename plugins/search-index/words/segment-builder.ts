import { crc32 } from 'node:zlib';
import { giveWay } from '../../../src/api';
import { pack } from '../packed-file';
import { BLOCK } from './segment';
import { WORD, spaced } from './vocabulary';
import { groupOf, listedAs } from './word-list';

const MAX_COUNT = 255;

/** Collects items in flat arrays, which take a tenth of the memory that a list for each word would. */
export class SegmentBuilder {
  readonly revisions: string[] = [];
  characters = 0;
  private readonly firstParts = [0];
  private readonly lengths: number[] = [];
  /** By id. */
  private readonly words: string[] = [];
  /** By each way in which a word was written. */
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
    const groups = this.words.map(groupOf);
    const order = [...groups.keys()].sort((a, b) => (groups[a] ?? 0) - (groups[b] ?? 0));
    const places = new Uint32Array(order.length);
    order.forEach((id, place) => (places[id] = place));
    const listOffsets = new Uint32Array(order.length + 1);
    await this.encode(places, word => (listOffsets[word + 1] = (listOffsets[word + 1] ?? 0) + 1));
    for (let word = 0; word < order.length; word++)
      listOffsets[word + 1] = (listOffsets[word + 1] ?? 0) + (listOffsets[word] ?? 0);
    const lists = Buffer.alloc(listOffsets.at(-1) ?? 0);
    const ends = listOffsets.slice();
    await this.encode(places, (word, byte) => {
      const at = ends[word] ?? 0;
      lists[at] = byte;
      ends[word] = at + 1;
    });

    const words = [...order.map(id => this.words[id] ?? ''), ''];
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
      const id = ids.get(word) ?? this.newId(word);
      const last = lastEntries[id] ?? -1;
      if (last < first) entries[(lastEntries[id] = this.size++)] = id * 256 + 1;
      else if (((entries[last] ?? 0) & MAX_COUNT) < MAX_COUNT) entries[last] = (entries[last] ?? 0) + 1;
    }
  }

  private newId(written: string): number {
    const word = listedAs(written);
    const id = this.ids.get(word) ?? this.words.push(word) - 1;
    this.ids.set(word, id).set(written, id);
    return id;
  }

  /** Gives each byte of each word's list, in order within that list. `places` has each id's place in the word list. */
  private async encode(places: Uint32Array, emit: (word: number, byte: number) => unknown): Promise<void> {
    const lastParts = new Uint32Array(places.length);
    for (let part = 0, at = 0; part < this.lengths.length; part++) {
      for (const end = this.firstEntries[part + 1] ?? 0; at < end; at++) {
        const word = places[(this.entries[at] ?? 0) >>> 8] ?? 0;
        const count = (this.entries[at] ?? 0) & MAX_COUNT;
        let entry = (part - (lastParts[word] ?? 0)) * 2 + (count > 1 ? 1 : 0);
        lastParts[word] = part;
        for (; entry > 127; entry >>>= 7) emit(word, (entry & 127) | 128);
        emit(word, entry);
        if (count > 1) emit(word, count);
      }
      if (part % 256 === 0) await giveWay();
    }
  }
}
