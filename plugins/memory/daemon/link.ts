import { BehaviorSubject, Subject, startWith, switchMap, tap, type Observable } from 'rxjs';
import type { ActionCall } from '../../../src/api';
import type { Context } from '../store';
import { AnswerCache } from './cache';
import { DaemonClient } from './client';
import { monitor, type Health, type Signal, type Timing } from './monitor';
import { startDaemon } from './start';

/** Our own queries cause events too, and must not lead to more queries. */
const CHANGES = new Set([
  'memory_encoded',
  'memory_amended',
  'consolidation_completed',
  'pattern_discovered',
  'episode_closed',
]);

export interface Connection {
  health?: Health;
  isLive: boolean;
}

/** What is known of a daemon: whether it is up, which version it is, and which of its answers still hold. */
export class DaemonLink {
  readonly client: DaemonClient;
  /** Known only while somebody subscribes to {@link watch}. */
  readonly connection$ = new BehaviorSubject<Connection>({ isLive: false });
  readonly cache = new AnswerCache(() => this.changed$.next());
  private readonly reconnect$ = new Subject<void>();
  private probed: boolean | undefined;

  constructor(
    private readonly ctx: Context,
    private readonly changed$: Subject<void>,
  ) {
    this.client = new DaemonClient(ctx.project, ctx.signal);
    // It may come back as another version.
    ctx.own(this.client.failed$.subscribe(() => (this.probed = undefined)));
  }

  watch(timing: Timing): Observable<Signal> {
    return this.reconnect$.pipe(
      startWith(undefined),
      switchMap(() => monitor(this.client, timing)),
      tap(signal => this.notice(signal)),
      tap({
        subscribe: () => (this.cache.isWatched = true),
        finalize: () => (this.cache.isWatched = this.cache.isLive = false),
      }),
    );
  }

  /** After the address or the token has changed, or on Refresh. */
  reconnect(): void {
    this.probed = undefined;
    this.reconnect$.next();
    this.expire();
  }

  start(call: ActionCall): Promise<string> {
    return startDaemon(this.ctx.programs, this.client, call).finally(() => this.reconnect());
  }

  expire(): void {
    this.cache.expire();
    this.changed$.next();
  }

  async hasExtensionRoutes(): Promise<boolean> {
    return (this.probed ??= await this.client.hasExtensionRoutes());
  }

  private notice(signal: Signal): void {
    const { value } = this.connection$;
    if (
      signal.kind === 'event'
        ? !CHANGES.has(signal.type)
        : signal.kind === 'socket' && signal.isOpen === value.isLive
    )
      return;
    if (signal.kind === 'socket') this.cache.isLive = signal.isOpen;
    if (signal.kind === 'health') this.probed = undefined;
    if (signal.kind !== 'event')
      this.connection$.next({
        health: signal.kind === 'health' ? signal.health : value.health,
        isLive: this.cache.isLive,
      });
    // There is no replay, so anything may have happened while the socket was shut.
    this.expire();
  }
}
