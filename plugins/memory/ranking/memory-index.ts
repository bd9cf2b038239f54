// What ties memories to files and to each other, in memory and updated in place.
import picomatch from 'picomatch';
import { giveWay, linksIn } from '../../../src/api';
import type { Memory } from '../contract';

/** Removing costs a pass over each of a memory's lists, so beyond this it is cheaper to start again. */
const MAX_REMOVALS = 100;
const FILE_NAME = /(?<![\w./-])(?:[\w.-]+\/)*[\w-][\w.-]*\.[A-Za-z]\w{0,7}\b/g;
const naturally = new Intl.Collator('en', { numeric: true }).compare;

export interface Entry {
  memory: Memory;
  /** Its place in the list of the last update. */
  slot: number;
  /** The ids that it links to. */
  links: string[];
  time: number;
  /** Its neighbours in its episode. */
  previous: Entry | undefined;
  next: Entry | undefined;
}

/** Entries by key. */
export class Groups extends Map<string, Entry[]> {
  constructor(private readonly keysOf: (entry: Entry) => readonly string[]) {
    super();
  }

  of(key: string | undefined): readonly Entry[] {
    return (key === undefined ? undefined : this.get(key)) ?? [];
  }

  add(entry: Entry): void {
    for (const key of this.keysOf(entry)) if (!this.get(key)?.push(entry)) this.set(key, [entry]);
  }

  remove(entry: Entry): void {
    for (const key of new Set(this.keysOf(entry))) {
      const rest = this.of(key).filter(other => other !== entry);
      if (rest.length > 0) this.set(key, rest);
      else this.delete(key);
    }
  }
}

/** For a daemon's memory, which no parser has read. */
function linksInText({ links, content }: Memory): string[] {
  return [...links, ...linksIn(content).map(({ target }) => target)];
}

export class MemoryIndex {
  readonly byId = new Groups(({ memory }) => [memory.id]);
  readonly byEpisode = new Groups(({ memory }) => (memory.episode ? [memory.episode] : []));
  readonly byFile = new Groups(({ memory }) => memory.files);
  readonly byMention = new Groups(({ memory }) => memory.content.match(FILE_NAME) ?? []);
  readonly byLink = new Groups(({ links }) => links);
  readonly entries = new Map<Memory, Entry>();
  /** When the latest memory was made. Ages count from it, so that a project's ranking does not drift while it rests. */
  latest = 0;
  private globs: [string, (path: string) => boolean][] | undefined;
  private readonly groups = [this.byId, this.byEpisode, this.byFile, this.byMention, this.byLink];

  /** Brings the index to these memories, which it tells apart by identity. Do not read it until this resolves. */
  async update(
    memories: readonly Memory[],
    linksOf: (memory: Memory, slot: number) => string[] = linksInText,
  ): Promise<void> {
    const wanted = new Set(memories);
    const gone = [...this.entries.values()].filter(({ memory }) => !wanted.has(memory));
    const episodes = new Set(gone.map(({ memory }) => memory.episode));
    if (gone.length > MAX_REMOVALS) this.clear();
    else for (const entry of gone) this.remove(entry);

    for (const [slot, memory] of memories.entries()) {
      const known = this.entries.get(memory);
      if (known) {
        known.slot = slot;
        continue;
      }
      this.add(memory, slot, linksOf(memory, slot));
      episodes.add(memory.episode);
      await giveWay();
    }
    for (const episode of episodes) this.chain(episode);
    this.globs = undefined;
    this.latest = 0;
    for (const { time } of this.entries.values()) this.latest = Math.max(this.latest, time);
    this.latest = Math.min(this.latest, Date.now());
  }

  /** The cited globs that `path` matches. */
  globsMatching(path: string): string[] {
    this.globs ??= [...this.byFile.keys()]
      .filter(file => file.includes('*'))
      .map(glob => [glob, picomatch(glob, { dot: true })]);
    return this.globs.filter(([, matches]) => matches(path)).map(([glob]) => glob);
  }

  private add(memory: Memory, slot: number, targets: string[]): void {
    const entry = {
      memory,
      slot,
      links: targets.map(target => target.trim().replace(/^memory:|#.*/g, '')),
      time: Date.parse(memory.created) || 0,
      previous: undefined,
      next: undefined,
    };
    this.entries.set(memory, entry);
    for (const groups of this.groups) groups.add(entry);
  }

  private remove(entry: Entry): void {
    this.entries.delete(entry.memory);
    for (const groups of this.groups) groups.remove(entry);
  }

  private clear(): void {
    for (const map of [this.entries, ...this.groups]) map.clear();
  }

  private chain(episode: string | undefined): void {
    const ordered = this.byEpisode
      .of(episode)
      .toSorted((a, b) => a.time - b.time || naturally(a.memory.id, b.memory.id));
    for (const [i, entry] of ordered.entries())
      [entry.previous, entry.next] = [ordered[i - 1], ordered[i + 1]];
  }
}
