import type { PluginContext } from '../../src/api';
import type { LineRange } from './anchors';
import { fileOf, type Thread } from './format';
import type { Reviews } from './reviews';
import type { Review } from './store';

/** The threads that are on a working file now, also those written under its earlier name. Most files need no git. */
export async function threadsOnFile(
  { files }: PluginContext,
  reviews: Reviews,
  review: Review,
  path: string,
): Promise<{ thread: Thread; range: LineRange | undefined }[]> {
  const threads = review.file.threads.filter(({ side }) => side !== 'base');
  const names = new Set(threads.map(fileOf));
  await Promise.all(
    [...names].map(async name => {
      const isElsewhere =
        name === undefined || (name !== path && (await files.kind(name).catch(() => 'unreadable')));
      if (isElsewhere) names.delete(name);
    }),
  );
  if (names.size === 0) return [];
  const comparison = await reviews.compare(review);
  const found = [];
  for (const thread of comparison.isWorking ? threads : []) {
    const place = names.has(fileOf(thread)) ? await comparison.place(thread) : undefined;
    if (place?.path === path) found.push({ thread, range: place.range });
  }
  return found;
}
