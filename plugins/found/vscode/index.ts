import {
  auditTime,
  distinctUntilChanged,
  map,
  share,
  startWith,
  switchMap,
  tap,
  type Observable,
} from 'rxjs';
import * as vscode from 'vscode';
import { definePlugin, type Item, type PluginContext } from '../../../src/api';
import { DocumentSidebar, type SidebarRow } from '../../documents/contract';
import { Views, asSidebarRows } from '../../views/contract';
import { describeFound, foundItems } from '../contract';
import { foundRows } from '../rows';

const SETTLE_MS = 300;
const TITLE = 'Specs and Notes';

/** Where the Documents pane is in use, a row in it replaces our own pane. */
function addBesideDocuments(ctx: PluginContext, items$: Observable<readonly Item[]>): void {
  const sidebar = ctx.useOptional(DocumentSidebar);
  if (!sidebar) return;
  const root = { label: TITLE, icon: 'files', children: () => foundRows(ctx.catalog) };
  let isEmpty = true;
  const changed$ = items$.pipe(
    tap(({ length }) => (isEmpty = length === 0)),
    map(items => items.map(({ key, revision }) => key + revision).join()),
    distinctUntilChanged(),
  );
  const rows = async (): Promise<SidebarRow[]> =>
    isEmpty ? [] : asSidebarRows(ctx.catalog, [root], 'found');
  ctx.own(sidebar.addRoots({ rows, changed$, isGuest: true }));
}

export default definePlugin({
  activate(ctx) {
    const { catalog } = ctx;
    for (const view of ['vectorWorkbench.found', 'vectorWorkbench.notes'])
      ctx.own(ctx.use(Views).addTree({ view, title: TITLE, rows: () => foundRows(catalog) }));
    const items$ = ctx.events.items$.pipe(
      startWith(undefined),
      auditTime(SETTLE_MS),
      switchMap(() => foundItems(catalog).catch(() => [])),
      share(),
    );
    addBesideDocuments(ctx, items$);
    ctx.own(
      items$.subscribe(items => {
        const keys = { tools: Boolean(describeFound(catalog, items)), notes: items.length > 0 };
        for (const [key, value] of Object.entries(keys))
          void vscode.commands.executeCommand('setContext', `vectorWorkbench.found.${key}`, value);
      }),
    );
  },
});
