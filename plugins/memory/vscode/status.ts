import { Observable, auditTime, combineLatest, from, of, startWith, switchMap } from 'rxjs';
import * as vscode from 'vscode';
import { messageOf } from '../../../src/api';
import type { Connection } from '../daemon/link';
import { TheService } from '../service';
import type { Context } from '../store';
import { counted } from './display';
import { PREFIX, setContext } from './settings';

const SETTLE_MS = 100;
const TROUBLE = new Map([
  ['offline', 'offline'],
  ['unauthorized', 'needs a token'],
  ['failed', 'unavailable'],
]);

/** `loaded` is the count of memories, or why there is none, or empty while they load. */
function paint(
  item: vscode.StatusBarItem,
  loaded: number | string,
  connection: Connection | undefined,
): void {
  const { health, isLive = false } = connection ?? {};
  const isFailed = typeof loaded === 'string' && loaded !== '' && (!connection || health);
  const trouble = health && TROUBLE.has(health.state) ? health.state : isFailed ? 'failed' : undefined;
  const state =
    TROUBLE.get(trouble ?? '') ??
    (health ? health.state === 'degraded' && 'degraded' : connection && 'connecting');
  const count = typeof loaded === 'number' ? counted(loaded, 'memory') : 'Memory';
  const label = state ? `${count} · ${state}` : count;
  item.text = `$(lightbulb) ${label}${isLive && !state ? ' $(pulse)' : ''}`;
  item.accessibilityInformation = { label };
  item.tooltip = [
    connection ? health?.detail : 'Kept in .vector/memory',
    isLive && 'Changes arrive as they happen.',
    trouble === 'failed' && typeof loaded === 'string' && loaded !== health?.detail && loaded,
  ]
    .filter(Boolean)
    .join('\n');
  item.backgroundColor = trouble && new vscode.ThemeColor('statusBarItem.warningBackground');
  item.show();
  setContext('trouble', trouble ?? false);
}

export function statusBar(ctx: Context): Observable<never> {
  const service = ctx.use(TheService);
  const daemon = service.daemon();
  const connection$ = daemon ? from(daemon).pipe(switchMap(link => link.connection$)) : of(undefined);
  const loaded$ = service.changed$.pipe(
    auditTime(SETTLE_MS),
    startWith(undefined),
    switchMap(() => service.list().then(({ length }) => length, messageOf)),
  );
  return new Observable(() => {
    const item = vscode.window.createStatusBarItem(PREFIX, vscode.StatusBarAlignment.Right);
    Object.assign(item, { name: 'Project Memory', command: `${PREFIX}.related.focus` });
    const painting = combineLatest([loaded$.pipe(startWith('')), connection$]).subscribe(
      ([loaded, connection]) => {
        if (loaded !== '' || connection?.health) paint(item, loaded, connection);
      },
    );
    painting.add(() => item.dispose());
    return painting;
  });
}
