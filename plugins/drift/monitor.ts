import {
  catchError,
  debounceTime,
  defer,
  filter,
  map,
  merge,
  of,
  shareReplay,
  startWith,
  switchMap,
  type Observable,
} from 'rxjs';
import { codeOf, messageOf, token, touches, type PluginContext } from '../../src/api';
import { EVIDENCE_FOLDER } from '../citations/contract';
import { Git } from '../git/contract';
import type { Detector } from './detector';
import type { Drifted } from './model';

const QUIET_MS = 400;
/** A project that does without git is not nagged about it. The `drift` command says so when it is asked. */
const EXPECTED = ['no-git', 'no-repository', 'untrusted'];

export interface Report {
  drifted: Drifted[];
  /** Why nothing can be said. */
  failure?: string;
}

/** The whole project's drift, for the editor, kept current while somebody listens. */
export const Reports = token<Observable<Report>>('drift.reports');

export function followDrift(ctx: PluginContext, detector: Detector): Observable<Report> {
  const { files$, items$ } = ctx.events;
  const changed$ = merge(
    items$,
    ctx.use(Git).changed$,
    files$.pipe(filter(change => touches(change, EVIDENCE_FOLDER))),
  );
  return changed$.pipe(
    startWith(undefined),
    debounceTime(QUIET_MS),
    switchMap(() =>
      defer(() => detector.find(undefined, { ifCited: true })).pipe(
        map((drifted): Report => ({ drifted })),
        catchError(error =>
          of({ drifted: [], failure: EXPECTED.includes(codeOf(error) ?? '') ? undefined : messageOf(error) }),
        ),
      ),
    ),
    shareReplay({ bufferSize: 1, refCount: true }),
  );
}
