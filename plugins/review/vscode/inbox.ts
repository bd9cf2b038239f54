import { map } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, requireItem, type PluginContext } from '../../../src/api';
import { Inbox } from '../../inbox/contract';
import { THREAD_KIND } from '../contract';
import { labelOf } from '../describe';
import { titleOf } from '../format';
import type { Review } from '../store';
import type { Session } from './session';

const MAX_ROWS = 100;

/** A run's row counts its own threads. */
function rowsOf(reviews: readonly Review[]): vscode.TreeItem[] {
  const threads = reviews
    .filter(({ run }) => !run)
    .flatMap(review =>
      review.file.threads
        .filter(({ state }) => state !== 'resolved')
        .map(thread => ({
          label: titleOf(thread),
          description: labelOf(review),
          iconPath: new vscode.ThemeIcon('comment-discussion'),
          command: {
            title: 'Open',
            command: 'vectorWorkbench.review.openFromInbox',
            arguments: [`${THREAD_KIND}:${review.id}/${thread.id}`],
          },
        })),
    );
  const group = {
    id: 'threads',
    label: 'Open threads',
    iconPath: new vscode.ThemeIcon('comment-unresolved'),
    description: String(threads.length),
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
    children: threads.slice(0, MAX_ROWS),
  };
  return threads.length > 0 ? [group] : [];
}

export function addThreadsToInbox(ctx: PluginContext, { snapshot$ }: Session): void {
  const inbox = ctx.useOptional(Inbox);
  if (!inbox) return;
  const open = async (key: string): Promise<void> => ctx.catalog.open(await requireItem(ctx.catalog, key));
  ctx.own(ctx.use(Editor).command('review.openFromInbox', open));
  ctx.own(inbox.add(20, snapshot$.pipe(map(({ all }) => ({ rows: rowsOf(all) })))));
}
