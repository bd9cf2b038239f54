import { basename, join, relative } from 'node:path';
import { definePlugin, type ItemDraft, type Project } from '../../src/api';
import { AgentLauncher } from '../agent-launcher/contract';
import { handleActions } from './actions';
import { RUN_KIND, RunRecords, isActive, isOpen, publicRun, type Run, type RunRecord } from './contract';
import { recordLaunches } from './launches';
import { RunStore } from './store';

/** Under git's common folder, where every worktree finds it. One repository may hold several projects. */
function recordsFolder(project: Project): string {
  const repository = project.repository();
  if (!repository) return join(project.dataFolder, 'runs', basename(project.cacheFolder));
  const name = encodeURIComponent(relative(repository.top, project.root));
  return join(repository.commonFolder, 'vector-workbench', `runs-${name}`);
}

function itemOf(run: RunRecord): ItemDraft<Run> {
  const { id, status, agent, item } = run;
  // With the words of what it is about, a run would come before that in a search.
  const title =
    item || !run.prepared ? `Run of ${agent}${item ? ` on ${item}` : ''}` : `${agent}: ${run.title}`;
  const isFinished = status === 'merged' || status === 'done';
  return {
    id,
    title,
    status,
    name: id,
    role: 'record',
    phase: isActive(run) || isOpen(run) ? 'active' : isFinished ? 'done' : 'dropped',
    text: title,
    data: publicRun(run),
  };
}

export default definePlugin({
  activate(ctx) {
    const records = new RunStore(ctx, () => recordsFolder(ctx.project));
    ctx.provide(RunRecords, records);
    ctx.catalog.addSource({
      kind: RUN_KIND,
      list: async () => records.list().map(itemOf),
      changed$: records.changesIn(runs => runs.map(publicRun)),
    });
    handleActions(ctx, records);
    const launcher = ctx.useOptional(AgentLauncher);
    if (launcher) recordLaunches(ctx, records, launcher);
  },
});
