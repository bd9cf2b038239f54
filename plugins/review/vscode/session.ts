import { BehaviorSubject, NEVER, Subject, auditTime, filter, merge, startWith, switchMap, tap } from 'rxjs';
import { messageOf, touches, type PluginContext } from '../../../src/api';
import type { Comparison } from '../comparison';
import { STORE } from '../contract';
import { OLD_STORE } from '../import-v1';
import type { Reviews } from '../reviews';
import type { Review } from '../store';

const STORE_DELAY_MS = 20;
const CODE_DELAY_MS = 400;

export interface Snapshot {
  all: Review[];
  active?: { review: Review; comparison: Comparison };
  /** Whether the project has anything of this feature. */
  exists: boolean;
}

/** What the editor shows of the reviews, read again whenever they, the code or the branches change. */
export class Session {
  readonly snapshot$ = new BehaviorSubject<Snapshot>({ all: [], exists: false });
  /** A file was edited in the editor, or the user asked for a refresh. */
  readonly codeChanged$ = new Subject<void>();
  private compared: { key: string; comparison: Promise<Comparison> } | undefined;

  constructor(
    private readonly ctx: PluginContext,
    private readonly reviews: Reviews,
  ) {
    const { files$ } = ctx.events;
    const store$ = merge(
      files$.pipe(filter(change => touches(change, STORE) || touches(change, OLD_STORE))),
      reviews.store.runFiles.records?.changed$ ?? NEVER,
      reviews.store.activated$,
    );
    const workingFiles$ = files$.pipe(
      filter(({ paths }) => paths === 'all' || paths.some(path => !path.startsWith(STORE))),
    );
    const code$ = merge(workingFiles$, reviews.git.changed$, this.codeChanged$).pipe(
      filter(() => this.snapshot$.value.active !== undefined),
      auditTime(CODE_DELAY_MS),
      // A reply alone needs no git, which is why it shows so much sooner.
      tap(() => (this.compared = undefined)),
    );
    ctx.own(
      merge(store$.pipe(auditTime(STORE_DELAY_MS)), code$)
        .pipe(
          startWith(undefined),
          switchMap(() => this.read().catch(error => (ctx.log.warn(messageOf(error)), this.snapshot$.value))),
        )
        .subscribe(snapshot => this.snapshot$.next(snapshot)),
    );
  }

  /** As it is now, without waiting for a change to be noticed. */
  async read(): Promise<Snapshot> {
    const review = await this.reviews.store.active();
    // The Inbox lists every run, so one is shown here only once somebody reviews it.
    const all = (await this.reviews.store.all()).filter(
      ({ id, run, file }) => !run || id === review?.id || file.threads.length > 0,
    );
    const exists = all.length > 0 || (await this.ctx.files.kind(OLD_STORE)) === 'folder';
    if (!review) return { all, exists };
    const { file, run } = review;
    const key = JSON.stringify([
      file.sourceBranch,
      file.targetBranch,
      run?.updatedAt,
      run?.start,
      run?.worktree,
    ]);
    if (this.compared?.key !== key) this.compared = { key, comparison: this.reviews.compare(review) };
    return { all, exists, active: { review, comparison: await this.compared.comparison } };
  }
}
