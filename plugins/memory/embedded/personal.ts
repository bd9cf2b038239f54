// What is one person's own, and so stays out of the repository: ratings, and the stretch of work under way.
import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { appendFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { decodeText, type Project } from '../../../src/api';
import type { Rating } from '../contract';
import type { Feedback } from '../ranking/recall';

const POINTS = new Map([
  ['helpful', 1],
  ['partial', 0.25],
  ['irrelevant', -1],
]);
const EPISODE_GAP_MS = 60 * 60_000;

/** A line for each rating. It is only ever appended to, so processes need no lock. */
export class Ratings {
  private readonly file: string;
  private loaded: { size: number; feedback: Feedback } = { size: 0, feedback: new Map() };

  constructor({ userFolder, cacheFolder }: Project) {
    this.file = join(userFolder, 'memory-ratings', basename(cacheFolder));
  }

  async add(id: string, rating: Rating): Promise<void> {
    await mkdir(dirname(this.file), { recursive: true, mode: 0o700 });
    await appendFile(this.file, `${rating} ${id}\n`);
  }

  async read(): Promise<Feedback> {
    const size = this.size();
    if (size === this.loaded.size) return this.loaded.feedback;
    const feedback = new Map<string, number>();
    const text = await readFile(this.file)
      .then(decodeText)
      .catch(() => '');
    for (const [, rating = '', id = ''] of text.matchAll(/^(\w+) (.+)$/gm))
      feedback.set(id, (feedback.get(id) ?? 0) + (POINTS.get(rating) ?? 0));
    this.loaded = { size, feedback };
    return feedback;
  }

  private size(): number {
    try {
      return statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
    } catch {
      return 0;
    }
  }
}

/** All hosts share one episode, which ends after an hour in which nothing is remembered. */
export async function currentEpisode({ cacheFolder }: Project): Promise<string> {
  const file = join(cacheFolder, 'memory-episode');
  const [last, time] = (
    await readFile(file)
      .then(decodeText)
      .catch(() => '')
  ).split(' ');
  const episode =
    last && Date.now() - Number(time) < EPISODE_GAP_MS
      ? last
      : `${new Date().toISOString().slice(0, 10)}-${randomBytes(3).toString('hex')}`;
  // An unwritable cache only makes episodes short.
  await mkdir(cacheFolder, { recursive: true, mode: 0o700 })
    .then(() => writeFile(file, `${episode} ${Date.now()}`))
    .catch(() => {});
  return episode;
}
