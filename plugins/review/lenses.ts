import { filter } from 'rxjs';
import type { PluginContext } from '../../src/api';
import type { Lens, LensSource } from '../codelens/contract';
import { Lines } from './anchors';
import { THREAD_KIND } from './contract';
import { threadsOnFile } from './file-threads';
import { numberOf, titleOf } from './format';
import type { Reviews } from './reviews';

/** The open threads of the active review, each at its line. */
export function threadLenses(ctx: PluginContext, reviews: Reviews): LensSource {
  const { catalog, events } = ctx;
  return {
    changed$: events.items$.pipe(filter(({ kind }) => kind === THREAD_KIND)),
    async lenses({ path, text }) {
      const review = await reviews.store.activeHere();
      if (!review) return [];
      const open = (await threadsOnFile(ctx, reviews, review, path)).filter(
        ({ thread }) => thread.state !== 'resolved',
      );
      if (open.length === 0) return [];
      const lines = new Lines(text);
      return open.map(({ thread }): Lens => {
        const line = lines.locate(thread)?.startLine;
        const title = `${numberOf(thread)}${line ? '' : ' (outdated)'} ${titleOf(thread).slice(0, 50)}`;
        const run = async (): Promise<void> => {
          for (const item of await catalog.find(`${THREAD_KIND}:${review.id}/${thread.id}`))
            await catalog.open(item);
        };
        return {
          line: line ?? 1,
          title: `$(comment-discussion) ${title}`,
          tooltip: 'An open review thread',
          run,
        };
      });
    },
  };
}
