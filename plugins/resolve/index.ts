import { definePlugin } from '../../src/api';
import { resolveCheckout, type Resolution } from './checkout';
import { Merges } from './contract';
import { MARKED, installDriver, runDriver, type DriverInput } from './driver';
import { Merger } from './merger';

export default definePlugin({
  activate(ctx) {
    const merger = new Merger(ctx);
    ctx.provide(Merges, merger);
    ctx.actions.handle<{ install?: boolean }, Resolution>('resolve', {
      async run({ install }) {
        if (install) await installDriver(ctx, merger);
        return resolveCheckout(ctx, merger);
      },
      format: ({ resolved, left }, style, { install }) =>
        [
          ...(install ? ['From now on, git merges our files by their fields in this clone.'] : []),
          ...resolved.map(path => `${style.green('resolved')}  ${path}`),
          ...left.map(path => `${style.red('left')}      ${path}`),
          ...(left.length > 0 ? ['Decide what is left by hand, then "git add" it.'] : []),
        ].join('\n') || 'None of our files is in conflict.',
      exitCode: ({ left }) => Number(left.length > 0),
    });
    ctx.actions.handle<DriverInput, { clean: boolean }>('resolve.driver', {
      // git is in the middle of a merge, so no interrupted edit of ours may be finished now.
      onlyReads: () => true,
      run: files => runDriver(merger, files),
      format: () => '',
      exitCode: ({ clean }) => (clean ? 0 : MARKED),
    });
  },
});
