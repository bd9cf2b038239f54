import { posix } from 'node:path';
import { Subject, buffer, debounceTime, filter, merge, auditTime, type Subscription } from 'rxjs';
import { inject, injectable } from '../di';
import type { Disposable, FileChange } from '../../api';
import { EventBus } from '../events';
import { HOST, type Host } from '../host';
import { pathWithin } from './project-paths';

const QUIET_MS = 15;
const LONGEST_WAIT_MS = 500;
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
    const flush$ = merge(this.raw$.pipe(debounceTime(QUIET_MS)), this.raw$.pipe(auditTime(LONGEST_WAIT_MS)));
    this.batching = this.raw$
      .pipe(
        buffer(flush$),
        filter(changes => changes.length > 0),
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
