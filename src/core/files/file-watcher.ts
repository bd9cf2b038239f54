import { posix } from 'node:path';
import {
  Subject,
  buffer,
  debounce,
  filter,
  merge,
  auditTime,
  share,
  tap,
  timer,
  type Subscription,
} from 'rxjs';
import { inject, injectable } from '../di';
import type { Disposable, FileChange } from '../../api';
import { EventBus } from '../events';
import { HOST, type Host } from '../host';
import { pathWithin } from './project-paths';

const QUIET_MS = 15;
const LONGEST_WAIT_MS = 500;
/** The editor reports a checkout in parts, some tenths of a second apart. So after this many events the wait is longer. */
const BURST = 50;
const BURST_QUIET_MS = 600;
const LONGEST_BURST_MS = 10_000;
/** Beyond this many paths, one rescan is cheaper than looking at each. */
const MAX_PATHS = 500;
const NOISE = /(^|\/)(\.git|node_modules)\/|(^|\/)\.vwb-[^/]*$/;

/** Turns a host's raw file events into batches of project paths. */
@injectable()
export class FileWatcher {
  private readonly raw$ = new Subject<FileChange>();
  private readonly batching: Subscription;

  constructor(
    @inject(HOST) private readonly host: Host,
    @inject(EventBus) events: EventBus,
  ) {
    let waiting = 0;
    const counted$ = this.raw$.pipe(
      tap(({ paths }) => (waiting += paths === 'all' ? 1 : paths.length)),
      share(),
    );
    const isBurst = (): boolean => waiting > BURST;
    const flush$ = merge(
      counted$.pipe(debounce(() => timer(isBurst() ? BURST_QUIET_MS : QUIET_MS))),
      counted$.pipe(
        auditTime(LONGEST_WAIT_MS),
        filter(() => !isBurst()),
      ),
      counted$.pipe(auditTime(LONGEST_BURST_MS), filter(isBurst)),
    );
    this.batching = counted$
      .pipe(
        buffer(flush$),
        filter(changes => changes.length > 0),
        tap(() => (waiting = 0)),
      )
      .subscribe(changes => {
        const paths = [...new Set(changes.flatMap(change => change.paths))];
        const isEverything = paths.length > MAX_PATHS || changes.some(change => change.paths === 'all');
        events.files$.next({ paths: isEverything ? 'all' : paths });
      });
  }

  /** Reports changes in the real `folder` as if they were below the project path `as`. */
  watch(folder: string, as: string): Disposable | undefined {
    return this.host.watch?.(folder, change => {
      if (change.paths === 'all') return this.raw$.next(change);
      const paths = change.paths
        .flatMap(absolutePath => pathWithin(folder, absolutePath) ?? [])
        .map(path => posix.join(as, path))
        .filter(path => !NOISE.test(path));
      if (paths.length > 0) this.raw$.next({ paths });
    });
  }

  dispose(): void {
    this.batching.unsubscribe();
  }
}
