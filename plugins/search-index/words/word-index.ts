// Knows items by revision alone. So nothing in it can be stale, and every worktree of a repository uses the same files.
import { giveWay, type Item, type PluginContext } from '../../../src/api';
import { revisionOf, textToStore } from '../item-text';
import { DamagedFile } from '../packed-file';
import { textsOf } from '../parts';
import { Shelf } from '../shelf';
import type { Work } from '../upkeep';
import type { Coverage } from './scoring';
import { Segment } from './segment';
import { SegmentBuilder } from './segment-builder';

/** Bounds the memory that building takes. */
const SEGMENT_CHARACTERS = 20_000_000;
/** Segments that are small or mostly outdated are replaced by one, when there are more than this. */
const MAX_MINOR_SEGMENTS = 8;
const MIN_MAJOR_ITEMS = 500;

interface Cover {
  items: readonly Item[];
  coverages: readonly Coverage[];
  missing: readonly number[];
}

export class WordIndex {
  private last: Cover | undefined;
  private readonly shelf: Shelf<Segment>;
  private segments: Segment[] = [];
  /** By revision: the slot times the number of segments, plus the segment's number. */
  private positions = new Map<string, number>();

  constructor(
    private readonly ctx: PluginContext,
    folder: string,
  ) {
    this.shelf = new Shelf(folder, file => Segment.open(file));
    ctx.own(() => this.shelf.close());
  }

  /** Says where the index has each item, and the places of those that it lacks. */
  cover(items: readonly Item[]): Cover {
    if (this.shelf.refresh()) this.link();
    const { last } = this;
    if (last?.items.length === items.length && items.every((item, place) => item === last.items[place]))
      return last;
    const { segments, positions } = this;
    const coverages = segments.map((counts): Coverage => ({ counts, slots: [], places: [] }));
    const missing: number[] = [];
    items.forEach((item, place) => {
      const position = positions.get(revisionOf(item));
      if (position === undefined) return void missing.push(place);
      const coverage = coverages[position % segments.length];
      coverage?.slots.push(Math.floor(position / segments.length));
      coverage?.places.push(place);
    });
    return (this.last = { items, coverages: coverages.filter(({ slots }) => slots.length > 0), missing });
  }

  /** Its items are read again until the next update. Any other error is thrown on. */
  discard(error: unknown): void {
    if (!(error instanceof DamagedFile)) throw error;
    this.shelf.remove(error.file);
    this.link();
  }

  verify(): void {
    this.cover([]);
    for (const segment of this.segments) {
      try {
        segment.verify();
      } catch (error) {
        this.discard(error);
      }
    }
  }

  /** `items` must be the whole catalog, since what none of them needs may be removed. */
  async update(items: readonly Item[], { signal, progress }: Work): Promise<void> {
    this.shelf.sweep();
    const { coverages, missing } = this.cover(items);
    const placesIn = (segment: Segment): number[] =>
      coverages.find(({ counts }) => counts === segment)?.places ?? [];
    const minor = this.segments.filter(
      segment => placesIn(segment).length < Math.max(MIN_MAJOR_ITEMS, segment.revisions.length / 2),
    );
    const replaced = minor.length > MAX_MINOR_SEGMENTS ? minor : [];
    const places = [...missing, ...replaced.flatMap(placesIn)];
    const written = new Set<string>();
    let builder = new SegmentBuilder();
    for (const [done, place] of places.entries()) {
      const item = items[place];
      const text = item && (await textToStore(this.ctx.catalog, item));
      if (item && text !== undefined) builder.add(revisionOf(item), textsOf(item, text));
      if (
        builder.characters >= SEGMENT_CHARACTERS ||
        (done === places.length - 1 && builder.characters > 0)
      ) {
        written.add(this.shelf.add(await builder.finish()));
        builder = new SegmentBuilder();
      }
      progress('Indexing words', done, places.length);
      await giveWay();
      signal.throwIfAborted();
    }
    for (const { file } of replaced) if (!written.has(file)) this.shelf.remove(file);
    if (replaced.length > 0) this.link();
  }

  /** Of two segments with one item the larger wins, so that the smaller falls out of use. */
  private link(): void {
    const segments = [...this.shelf.files.values()].sort((a, b) => a.revisions.length - b.revisions.length);
    this.segments = segments;
    this.last = undefined;
    this.positions = new Map();
    segments.forEach(({ revisions }, number) =>
      revisions.forEach((revision, slot) => this.positions.set(revision, slot * segments.length + number)),
    );
  }
}
