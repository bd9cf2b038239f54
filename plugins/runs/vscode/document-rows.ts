import { distinctUntilChanged, map, share, switchMap, tap, type Observable } from 'rxjs';
import type { PluginContext } from '../../../src/api';
import { DocumentSidebar } from '../../documents/contract';
import { describeOpenRuns, type Run } from '../../run-records/contract';

/** Shows a document's open runs on its row. */
export function decorateDocuments(ctx: PluginContext<unknown>, runs$: Observable<Run[]>): void {
  const sidebar = ctx.useOptional(DocumentSidebar);
  if (!sidebar) return;
  let byPath = new Map<string | undefined, string>();
  const changed$ = runs$.pipe(
    map(runs => [...describeOpenRuns(runs)]),
    distinctUntilChanged((a, b) => String(a) === String(b)),
    switchMap(phrases =>
      Promise.all(
        phrases.map(async ([key, phrase]) => [(await ctx.catalog.find(key))[0]?.path, phrase] as const),
      ),
    ),
    tap(entries => (byPath = new Map(entries))),
    share(),
  );
  ctx.own(changed$.subscribe());
  ctx.own(
    sidebar.addDecorator({
      changed$,
      decorate: ({ path }) => (byPath.has(path) ? { description: byPath.get(path) } : undefined),
    }),
  );
}
