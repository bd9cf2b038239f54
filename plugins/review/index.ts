import { definePlugin, type Problem } from '../../src/api';
import { CodeLenses } from '../codelens/contract';
import { Merges } from '../resolve/contract';
import { Validation } from '../validation/contract';
import { handleActions } from './actions';
import { AskService, AskServiceToken, type ReviewSettings } from './asking';
import { RunReviews } from './contract';
import { openThreads } from './feedback';
import { threadLenses } from './lenses';
import { marginSection } from './margin';
import { MERGE_FORMATS } from './merge';
import { Reviews, ReviewsToken } from './reviews';
import { addSharedThreads } from './shared-threads';

export default definePlugin<ReviewSettings & Record<string, unknown>>({
  activate(ctx) {
    const reviews = new Reviews(ctx);
    const asking = new AskService(ctx, reviews);
    ctx.provide(ReviewsToken, reviews);
    ctx.provide(AskServiceToken, asking);
    ctx.provide(RunReviews, {
      openThreads: id => openThreads(reviews, id),
      onAsk: send => asking.sendFeedbackBy(send),
    });
    addSharedThreads(ctx, reviews.store.runFiles);
    handleActions(ctx, reviews, asking);
    ctx.pages.addSection(marginSection(ctx, reviews, asking));
    ctx.own(asking.changed$.subscribe(() => ctx.pages.refresh()));
    const check = async (): Promise<Problem[]> => (await reviews.store.readRegistry()).problems;
    const rule = ctx.useOptional(Validation)?.addRule({ id: 'review-registry', check });
    if (rule) ctx.own(rule);
    const merges = ctx.useOptional(Merges);
    if (merges) for (const format of MERGE_FORMATS) ctx.own(merges.addFormat(format));
    const lenses = ctx.useOptional(CodeLenses);
    if (lenses) ctx.own(lenses.addSource(threadLenses(ctx, reviews)));
  },
});
