import { auditTime, map, shareReplay, startWith } from 'rxjs';
import { definePlugin } from '../../../src/api';
import { RUN_KIND, RunRecords } from '../../run-records/contract';
import { registerCommands } from './commands';
import { decorateDocuments } from './document-rows';
import { showNotices } from './notices';
import { RunPages } from './pages';
import { showTree } from './tree';

const SETTLE_MS = 50;

export default definePlugin({
  activate(ctx) {
    const records = ctx.use(RunRecords);
    const runs$ = records.changed$.pipe(
      auditTime(SETTLE_MS),
      startWith(undefined),
      map(() => records.list()),
      shareReplay({ bufferSize: 1, refCount: true }),
    );
    const pages = new RunPages(ctx);
    ctx.catalog.addOpener(RUN_KIND, ({ id }) => pages.open(id));
    showTree(ctx, runs$);
    decorateDocuments(ctx, runs$);
    showNotices(ctx, runs$, pages);
    registerCommands(ctx, pages);
  },
});
