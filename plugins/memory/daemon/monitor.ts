// Watches a daemon for as long as an editor is open: its health by polling, and its events over a WebSocket.
import {
  EMPTY,
  Observable,
  auditTime,
  catchError,
  defer,
  distinctUntilChanged,
  endWith,
  filter,
  merge,
  of,
  race,
  repeat,
  switchMap,
  tap,
  timeout,
  timer,
} from 'rxjs';
import { codeOf, isRecord, messageOf } from '../../../src/api';
import { nonsense, type DaemonClient } from './client';

export interface Health {
  /** `degraded`: it answers, but has no model or a faulty store. `failed`: what answers makes no sense. */
  state: 'online' | 'degraded' | 'offline' | 'unauthorized' | 'failed';
  detail: string;
}

export type Signal =
  { kind: 'health'; health: Health } | { kind: 'socket'; isOpen: boolean } | { kind: 'event'; type: string };

export interface Timing {
  pollMs: number;
  useSocket: boolean;
  /** The first wait after a failure. */
  retryMs?: number;
  /** An idle daemon pings every 30 s, so a socket that is silent for this long is dead. */
  silenceMs?: number;
}

const LONGEST_RETRY_MS = 60_000;

/** Doubles with each failure, and is spread over its upper half, so that windows do not return in step. */
export function backOff(failures: number, firstMs: number): number {
  return Math.min(LONGEST_RETRY_MS, firstMs * 2 ** failures) * (0.5 + Math.random() / 2);
}

const isUp = ({ state }: Health): boolean => state === 'online' || state === 'degraded';

export async function checkHealth(client: DaemonClient): Promise<Health> {
  try {
    const { status, version } = await client.request('GET', '/health');
    if (status !== 'ok' && status !== 'degraded') throw nonsense('its health has no status');
    const name = `Mnemonic${typeof version === 'string' ? ` ${version.slice(0, 40)}` : ''}`;
    return status === 'ok'
      ? { state: 'online', detail: `${name} is running.` }
      : { state: 'degraded', detail: `${name} is running, but its model or its store is unwell.` };
  } catch (error) {
    const code = codeOf(error);
    const state =
      code === 'daemon-offline' ? 'offline' : code === 'daemon-unauthorized' ? 'unauthorized' : 'failed';
    return { state, detail: messageOf(error) };
  }
}

function eventOf(frame: string): Signal | undefined {
  try {
    const event: unknown = JSON.parse(frame);
    return isRecord(event) && typeof event.type === 'string'
      ? { kind: 'event', type: event.type }
      : undefined;
  } catch {
    return undefined;
  }
}

/** One connection. A ping or a frame that cannot be read gives undefined, which still shows that it lives. */
function connect(client: DaemonClient): Observable<Signal | undefined> {
  return defer(() => Promise.all([import('ws'), client.config()])).pipe(
    switchMap(
      ([{ WebSocket }, { endpoint, timeoutMs }]) =>
        new Observable<Signal | undefined>(observer => {
          const options = { handshakeTimeout: timeoutMs, maxPayload: 2 ** 20 };
          const socket = new WebSocket(`${endpoint.replace(/^http/, 'ws')}/ws`, options)
            .on('open', () => observer.next({ kind: 'socket', isOpen: true }))
            .on('ping', () => observer.next(undefined))
            .on('message', frame => observer.next(eventOf(String(frame))))
            .on('error', () => observer.complete())
            .on('close', () => observer.complete());
          return () => socket.terminate();
        }),
    ),
  );
}

export function monitor(client: DaemonClient, timing: Timing): Observable<Signal> {
  const { pollMs, useSocket, retryMs = 1000, silenceMs = 75_000 } = timing;
  const failures = { health: 0, socket: 0 };
  const doubt$ = client.failed$.pipe(auditTime(retryMs / 10));
  const health$ = defer(() => checkHealth(client)).pipe(
    tap(health => (failures.health = isUp(health) ? 0 : failures.health + 1)),
    repeat({
      delay: () =>
        failures.health > 0 ? timer(backOff(failures.health - 1, retryMs)) : race(timer(pollMs), doubt$),
    }),
    distinctUntilChanged((a, b) => a.detail === b.detail),
  );
  let isOpen = false;
  const socket$ = connect(client).pipe(
    timeout({ each: silenceMs }),
    catchError(() => EMPTY),
    // Not on opening: a server that accepts and hangs up at once must still be backed away from.
    tap(signal => signal?.kind !== 'socket' && (failures.socket = 0)),
    filter(signal => signal !== undefined),
    endWith<Signal, Signal[]>({ kind: 'socket', isOpen: false }),
    tap(signal => {
      if (signal.kind !== 'socket') return;
      if (isOpen && !signal.isOpen) client.failed$.next();
      isOpen = signal.isOpen;
    }),
    repeat({ delay: () => timer(backOff(failures.socket++, retryMs)) }),
  );
  return health$.pipe(
    switchMap(health => {
      failures.socket = 0;
      const first$ = of<Signal[]>({ kind: 'socket', isOpen: false }, { kind: 'health', health });
      return merge(first$, useSocket && isUp(health) ? socket$ : EMPTY);
    }),
  );
}
