// Runs as catalog items, whichever process holds them.
import { NEVER, Subject, distinctUntilChanged, filter, map, merge, switchMap, timer } from 'rxjs';
import type { FileChange, ItemDraft } from '../../../src/api';
import type { WorkflowService } from '../contract';
import type { Context } from '../settings';
import { summaryOf } from './folder';
import { RUNS_FOLDER, RunStore } from './store';

const OTHERS_POLL_MS = 1000;

/** A log that grows changes no item. */
function concernsRuns({ paths }: FileChange): boolean {
  return (
    paths === 'all' || paths.some(path => /^\.vector(\/runs(\/[^/]+(\/(run|owner)\.json)?)?)?$/.test(path))
  );
}

export function addRunSource(ctx: Context, workflows: WorkflowService): void {
  const heldElsewhere$ = new Subject<boolean>();

  async function list(): Promise<(ItemDraft & { path: string })[]> {
    const records = await new RunStore(ctx.files).records();
    heldElsewhere$.next(
      records.some(
        ({ id, status, endedAt }) => !endedAt && status !== 'interrupted' && !workflows.isRunningHere(id),
      ),
    );
    return records.map(record => ({
      id: record.id,
      title: record.title,
      status: record.status,
      role: 'record',
      path: `${RUNS_FOLDER}/${record.id}/run.json`,
      text: record.title,
      links: [{ target: `/${record.workflow}`, line: 1, tentative: true }],
      data: summaryOf(record),
    }));
  }

  const ownRuns$ = workflows.events$.pipe(
    filter(event => event.type === 'state'),
    map(({ run }) => `${run.id} ${run.status} ${run.completed} ${run.failed}`),
    distinctUntilChanged(),
  );
  // A process that is killed changes no file, so a list with its run in it is good only for a moment.
  const expired$ = heldElsewhere$.pipe(
    switchMap(isHeld => (isHeld && ctx.project.host !== 'cli' ? timer(OTHERS_POLL_MS) : NEVER)),
  );
  const changed$ = merge(ownRuns$, expired$, ctx.events.files$.pipe(filter(concernsRuns)));
  ctx.catalog.addSource({ kind: 'run', list, changed$ });
}
