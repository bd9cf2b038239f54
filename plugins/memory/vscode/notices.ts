import { auditTime, concatMap, defer, merge, startWith, type Observable } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, messageOf } from '../../../src/api';
import { TheService } from '../service';
import type { Context } from '../store';
import { breakdownOf, counted, dayOf, offer } from './display';
import { PREFIX, setting } from './settings';

const AWAY_MS = 3600_000;
const SETTLE_MS = 500;
const SHOW = { Show: () => vscode.commands.executeCommand(`${PREFIX}.context.focus`) };

/** Sums up the last episode once, and only after a break. */
async function welcomeBack(ctx: Context): Promise<void> {
  if (!setting('notifications.sessionStart')) return;
  const { state, showError } = ctx.use(Editor);
  const memories = await ctx.use(TheService).list();
  const [last] = memories;
  if (
    !last?.created ||
    Date.now() - Date.parse(last.created) < AWAY_MS ||
    state.get('memory.welcomed') === last.id
  )
    return;
  await state.update('memory.welcomed', last.id);
  const stretch = memories.filter(({ episode, created }) =>
    last.episode ? episode === last.episode : dayOf(created) === dayOf(last.created),
  );
  const message = `Welcome back. On ${dayOf(last.created)} this project kept ${breakdownOf(stretch)}. The last: ${last.summary}`;
  offer('notifications.sessionStart', message, SHOW).catch(showError);
}

/** What already recurs when a workspace is first seen is not news. */
async function announcePatterns(ctx: Context): Promise<void> {
  const { state, showError } = ctx.use(Editor);
  const key = `memory.patterns.${ctx.settings.store}`;
  const patterns = await ctx.use(TheService).patterns();
  const known = state.get<string[]>(key);
  const seen = new Set(known);
  const fresh = patterns.filter(({ id }) => !seen.has(id));
  const [first] = fresh;
  if (known && !first) return;
  await state.update(key, [...seen, ...fresh.map(({ id }) => id)]);
  if (!known || !first || !setting('notifications.patterns')) return;
  const others = fresh.length > 1 ? `, and ${counted(fresh.length - 1, 'other')}` : '';
  offer('notifications.patterns', `New pattern: "${first.title}" keeps coming up${others}.`, SHOW).catch(
    showError,
  );
}

export function notices(ctx: Context): Observable<unknown> {
  // The status bar already says when memories cannot be had.
  const quietly = (work: Promise<void>): Promise<void> =>
    work.catch(error => ctx.log.debug(messageOf(error)));
  return merge(
    defer(() => quietly(welcomeBack(ctx))),
    ctx.use(TheService).changed$.pipe(
      auditTime(SETTLE_MS),
      startWith(undefined),
      concatMap(() => quietly(announcePatterns(ctx))),
    ),
  );
}
