import { definePlugin } from '../../src/api';
import { AgentLauncher } from '../agent-launcher/contract';
import { Git } from '../git/contract';
import { RunReviews } from '../review/contract';
import { RunRecords } from '../run-records/contract';
import { handleActions } from './actions';
import { Runs } from './contract';
import { Plumbing } from './git/plumbing';
import type { Parts } from './parts';
import { finishPending } from './recovery';
import { runsSection, workSection } from './section';
import { runService } from './service';

export default definePlugin<{ setup?: string }>({
  activate(ctx) {
    const parts: Parts = {
      ctx,
      records: ctx.use(RunRecords),
      launcher: ctx.use(AgentLauncher),
      git: new Plumbing(ctx.use(Git), ctx.project),
    };
    const runs = runService(parts);
    ctx.provide(Runs, runs);
    ctx.own(parts.records.onRecover(lease => finishPending(parts, lease)));
    const asking = ctx.useOptional(RunReviews)?.onAsk(async (id, signal) => {
      await runs.send(id);
      await runs.wait([id], { signal });
    });
    if (asking) ctx.own(asking);
    handleActions(parts, runs);
    ctx.pages.addSection(runsSection(parts));
    ctx.pages.addSection(workSection(parts));
    ctx.pages.addSection({ ...runsSection(parts), id: 'line-runs', inTaskLines: true });
  },
});
