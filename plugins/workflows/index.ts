import { Subject } from 'rxjs';
import { definePlugin } from '../../src/api';
import { handleActions } from './actions';
import {
  WORKFLOW_FOLDERS,
  WorkflowPages,
  Workflows,
  workflowIdOf,
  type WorkflowEvent,
  type WorkflowService,
} from './contract';
import type { Engine } from './engine';
import { pageOf } from './page';
import { reportProblems } from './problems';
import { addRunSource } from './runs/source';
import type { Context, Settings } from './settings';

function lazyService(ctx: Context): WorkflowService {
  const events$ = new Subject<WorkflowEvent>();
  let loaded: Engine | undefined;
  const engine = async (): Promise<Engine> => {
    const { Engine } = await import('./engine');
    return (loaded ??= new Engine(ctx, events$));
  };
  return {
    check: async text => (await engine()).check(text),
    create: async workflow => (await engine()).create(workflow),
    draft: async (...args) => (await engine()).draft(...args),
    start: async (...args) => (await engine()).start(...args),
    resume: async (...args) => (await engine()).resume(...args),
    cancel: async id => (await engine()).cancel(id),
    decide: async (...args) => (await engine()).decide(...args),
    state: async id => (await engine()).state(id),
    history: async options => (await engine()).history(options),
    log: async id => (await engine()).log(id),
    deliverables: async id => (await engine()).deliverables(id),
    readDeliverable: async (...args) => (await engine()).readDeliverable(...args),
    setServerToken: async token => (await engine()).setServerToken(token),
    isRunningHere: id => loaded?.isRunningHere(id) ?? false,
    events$: events$.asObservable(),
  };
}

export default definePlugin<Settings>({
  activate(ctx) {
    const { catalog } = ctx;
    const workflows = lazyService(ctx);
    ctx.provide(Workflows, workflows);
    ctx.provide(WorkflowPages, async item =>
      item.kind === 'workflow' ? pageOf(await ctx.files.read(item.path)) : undefined,
    );
    handleActions(ctx, workflows);

    const source = { kind: 'workflow', idOf: workflowIdOf };
    for (const folder of WORKFLOW_FOLDERS)
      catalog.addSource({ ...source, folder, pattern: '**/*.{json,mimir-workflow}' });
    for (const folder of new Set(['', ...ctx.settings.folders]))
      catalog.addSource({ ...source, folder, pattern: '*.mimir-workflow' });
    addRunSource(ctx, workflows);

    reportProblems(ctx, workflows);
  },
});
