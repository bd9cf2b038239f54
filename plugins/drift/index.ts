import { definePlugin, type Item } from '../../src/api';
import { Merges } from '../resolve/contract';
import { handleActions } from './actions';
import { MERGE_FORMAT } from './confirmations';
import { Drift } from './contract';
import { Detector } from './detector';
import { causedBy, doubtsAbout } from './doubts';
import type { Drifted } from './model';
import { Reports, followDrift } from './monitor';
import { driftSection } from './section';

export default definePlugin({
  activate(ctx) {
    const detector = new Detector(ctx);
    handleActions(ctx, detector);
    ctx.provide(Drift, {
      doubtsAbout: items => doubtsAbout(ctx, detector, items),
      causedBy: work => causedBy(detector, work),
    });
    const merging = ctx.useOptional(Merges)?.addFormat(MERGE_FORMAT);
    if (merging) ctx.own(merging);
    if (ctx.project.host !== 'editor') {
      ctx.pages.addSection(
        driftSection(ctx, detector, async item => (await detector.find([item]).catch(() => []))[0]),
      );
      return;
    }
    // In the editor a page shows the last report, so that opening one starts no git.
    const reports$ = followDrift(ctx, detector);
    let byKey = new Map<Item['key'], Drifted>();
    ctx.provide(Reports, reports$);
    ctx.pages.addSection(driftSection(ctx, detector, async ({ key }) => byKey.get(key)));
    ctx.own(
      reports$.subscribe(({ drifted }) => {
        const hadAny = byKey.size > 0;
        byKey = new Map(drifted.map(entry => [entry.item.key, entry]));
        if (hadAny || byKey.size > 0) ctx.pages.refresh();
      }),
    );
  },
});
