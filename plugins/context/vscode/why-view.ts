import { posix } from 'node:path';
import { BehaviorSubject, EMPTY, Subject, catchError, debounceTime, defer, merge, of, switchMap } from 'rxjs';
import * as vscode from 'vscode';
import { inertMessage, messageOf, type PluginContext } from '../../../src/api';
import { Git } from '../../git/contract';
import type { Target } from '../gather';
import type { Entry } from '../ranking';
import { ContextToken } from '../service';
import { groupsAt, type Group } from './groups';

export const VIEW = 'vectorWorkbench.why';
const QUIET_MS = 100;

type Row = Group | (Entry & { icon: string });

function treeItemOf(row: Row): vscode.TreeItem {
  if ('entries' in row) {
    const label = row.many.charAt(0).toUpperCase() + row.many.slice(1);
    return {
      id: `${row.icon} ${row.many}`,
      label,
      collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    };
  }
  const { item, why, icon } = row;
  return {
    label: item.title,
    description: why,
    tooltip: `${item.title}\n${[item.id, item.status].filter(Boolean).join(' · ')}\nWhy: ${why}`,
    iconPath: new vscode.ThemeIcon(icon),
    command: { title: 'Open', command: `${VIEW}.open`, arguments: [item.key] },
  };
}

/** Shows what is behind the file and line in `place$`. It works only while it is in sight. */
export function showWhyView(ctx: PluginContext, place$: BehaviorSubject<Target | undefined>): void {
  const changed = ctx.own(new vscode.EventEmitter<void>());
  const shown$ = new Subject<void>();
  let groups: Group[] = [];
  const view = ctx.own(
    vscode.window.createTreeView<Row>(VIEW, {
      treeDataProvider: {
        onDidChangeTreeData: changed.event,
        getTreeItem: treeItemOf,
        getChildren: row =>
          !row ? groups : 'entries' in row ? row.entries.map(entry => ({ ...entry, icon: row.icon })) : [],
      },
    }),
  );
  ctx.own(view.onDidChangeVisibility(() => shown$.next()));

  async function answer(place: Target | undefined): Promise<{ entries: Entry[]; message?: string }> {
    if (!place) return { entries: [], message: 'Open a source file to see what is behind it.' };
    const { path } = place;
    const [item] = await ctx.catalog.at(path);
    const entries = (await ctx.use(ContextToken).gather({ ...place, item })).entries.filter(
      entry => entry.item.key !== item?.key,
    );
    const hint = `Nothing is linked to this file yet. Cite it as [[${path}]] in a document or a task, or name one's id in a commit to it.`;
    return { entries, message: entries.length === 0 ? hint : undefined };
  }

  const answers$ = merge(place$, shown$, ctx.events.items$, ctx.useOptional(Git)?.changed$ ?? EMPTY).pipe(
    debounceTime(QUIET_MS),
    switchMap(() =>
      view.visible
        ? defer(() => answer(place$.value)).pipe(
            catchError(error => of({ entries: [], message: messageOf(error) })),
          )
        : EMPTY,
    ),
  );
  ctx.own(
    answers$.subscribe(({ entries, message }) => {
      groups = groupsAt(place$.value?.line, entries);
      Object.assign(view, {
        message: message && inertMessage(message),
        description: place$.value && posix.basename(place$.value.path),
      });
      changed.fire();
    }),
  );
}
