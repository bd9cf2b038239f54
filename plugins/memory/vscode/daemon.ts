// Gives the daemon's store what only the editor has: settings, SecretStorage, and a lifetime in which to listen.
import {
  EMPTY,
  concatMap,
  filter,
  from,
  interval,
  merge,
  startWith,
  switchMap,
  tap,
  type Observable,
} from 'rxjs';
import * as vscode from 'vscode';
import { Editor } from '../../../src/api';
import type { DaemonLink } from '../daemon/link';
import { saveEndpoint } from '../daemon/user-config';
import { TheService } from '../service';
import type { Context } from '../store';
import { setting, settingChanged$ } from './settings';

const MIN_POLL_MS = 1000;

/** By address, so that a token is never sent to another server than it was given for. */
async function secretKeyOf({ client }: DaemonLink): Promise<string> {
  return `memory.token ${(await client.config()).endpoint}`;
}

export async function askForToken(ctx: Context): Promise<void> {
  const daemon = await ctx.use(TheService).requireDaemon();
  const key = await secretKeyOf(daemon);
  const prompt = "It is kept in the editor's secret storage. Leave it empty to remove it.";
  const token = await vscode.window.showInputBox({
    title: 'Mnemonic Token',
    prompt,
    password: true,
    ignoreFocusOut: true,
  });
  if (token === undefined) return;
  const { secrets } = ctx.use(Editor);
  await (token.trim() ? secrets.store(key, token.trim()) : secrets.delete(key));
  daemon.reconnect();
}

/** Runs before the first request. The setting may have changed while no window was open. */
export async function prepareDaemon(ctx: Context, daemon: DaemonLink): Promise<void> {
  const { secrets, showError } = ctx.use(Editor);
  const fromEnvironment = daemon.client.token;
  daemon.client.token = async () => (await secrets.get(await secretKeyOf(daemon))) ?? fromEnvironment();
  if (setting('endpoint')) await saveEndpoint(ctx, setting('endpoint')).catch(showError);
}

function follow(ctx: Context, daemon: DaemonLink): Observable<unknown> {
  const moved$ = settingChanged$('endpoint').pipe(
    concatMap(() => saveEndpoint(ctx, setting('endpoint') || undefined).catch(ctx.use(Editor).showError)),
    tap(() => daemon.reconnect()),
  );
  const watching$ = settingChanged$('healthPollIntervalMs', 'websocketEnabled', 'sidebar').pipe(
    startWith(undefined),
    switchMap(() => {
      const pollMs = Math.max(MIN_POLL_MS, setting('healthPollIntervalMs'));
      const refreshMs = setting('sidebar.autoRefresh') * 1000;
      const refresh$ = refreshMs > 0 ? interval(Math.max(MIN_POLL_MS, refreshMs)) : EMPTY;
      return merge(
        daemon.watch({ pollMs, useSocket: setting('websocketEnabled') }),
        refresh$.pipe(
          filter(() => !daemon.connection$.value.isLive),
          tap(() => daemon.expire()),
        ),
      );
    }),
  );
  return merge(moved$, watching$);
}

export function followDaemon(ctx: Context): Observable<unknown> {
  return from(ctx.use(TheService).requireDaemon()).pipe(switchMap(daemon => follow(ctx, daemon)));
}
