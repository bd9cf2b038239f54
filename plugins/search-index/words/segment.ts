// One file of the index: for each word, the parts of items that hold it. Only the lists that a query needs are read.
import { closeSync, openSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { decodeText } from '../../../src/api';
import { DamagedFile, numbersOf, unpack } from '../packed-file';
import type { Counts } from './scoring';
import { Tally } from './tally';
import type { Term } from './term';
import { WordList } from './word-list';

/** The lists are read and checksummed in blocks of this many bytes. */
export const BLOCK = 4096;

export class Segment implements Counts {
  /** Of its items, by slot. */
  readonly revisions: string[];
  readonly tally: Tally;
  private readonly words: WordList;
  private readonly listOffsets: Uint32Array;
  private readonly checksums: Uint32Array;
  private readonly lists: Buffer;
  private readonly isLoaded: Uint8Array;
  private readonly tailOffset: number;

  private constructor(
    readonly file: string,
    private descriptor: number | undefined,
  ) {
    const { arrays, tailOffset } = unpack(descriptor ?? -1, file);
    const [revisions = Buffer.alloc(0), vocabulary = Buffer.alloc(0), ...numbers] = arrays;
    this.revisions = decodeText(revisions).split('\n');
    this.tally = new Tally(numbersOf(numbers[0]), numbersOf(numbers[1]));
    this.words = new WordList(decodeText(vocabulary), numbersOf(numbers[2]));
    this.listOffsets = numbersOf(numbers[3]);
    this.checksums = numbersOf(numbers[4]);
    this.lists = Buffer.allocUnsafeSlow(this.listOffsets.at(-1) ?? 0);
    this.isLoaded = new Uint8Array(this.checksums.length);
    this.tailOffset = tailOffset;
  }

  /** The file stays open, so it can still be read after another process has replaced it. */
  static open(file: string): Segment {
    const descriptor = openSync(file, 'r');
    try {
      return new Segment(file, descriptor);
    } catch (error) {
      closeSync(descriptor);
      throw error;
    }
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  /** Reads every list, so that damage shows now. */
  verify(): void {
    this.load(0, this.lists.length);
  }

  count(term: Term): void {
    this.tally.clear();
    this.words.find(term, (word, worth) => this.addList(word, worth));
  }

  /** Each entry is a varint of twice the step to the next part. If that is odd, a byte with the count follows. */
  private addList(word: number, worth: number): void {
    const { lists, tally } = this;
    let at = this.listOffsets[word] ?? 0;
    const end = this.listOffsets[word + 1] ?? 0;
    this.load(at, end);
    for (let part = 0; at < end;) {
      let entry = 0;
      for (let shift = 0, byte = 128; byte > 127; shift += 7) {
        byte = lists[at++] ?? 0;
        entry |= (byte & 127) << shift;
      }
      part += entry >>> 1;
      tally.add(part, worth * (entry & 1 ? (lists[at++] ?? 0) : 1));
    }
  }

  private load(start: number, end: number): void {
    for (let block = Math.floor(start / BLOCK); block * BLOCK < end; block++) {
      if (this.isLoaded[block]) continue;
      const bytes = this.lists.subarray(block * BLOCK, (block + 1) * BLOCK);
      const position = this.tailOffset + block * BLOCK;
      const size =
        this.descriptor === undefined ? 0 : readSync(this.descriptor, bytes, 0, bytes.length, position);
      if (size < bytes.length || crc32(bytes) !== this.checksums[block]) throw new DamagedFile(this.file);
      this.isLoaded[block] = 1;
    }
  }
}
