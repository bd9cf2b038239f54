import { auditTime } from 'rxjs';
import * as vscode from 'vscode';
import { definePlugin, spoken } from '../../../src/api';
import type { InboxRow } from '../contract';
import { SectionsToken } from '../sections';

const SETTLE_MS = 10;

export default definePlugin({
  activate(ctx) {
    const changed = ctx.own(new vscode.EventEmitter<void>());
    let roots: InboxRow[] = [];
    const treeDataProvider: vscode.TreeDataProvider<InboxRow> = {
      onDidChangeTreeData: changed.event,
      getTreeItem: row => spoken(row as vscode.TreeItem),
      getChildren: row => (row ? (row.children ?? []) : roots),
    };
    const view = ctx.own(vscode.window.createTreeView('vectorWorkbench.inbox', { treeDataProvider }));
    ctx.own(
      ctx
        .use(SectionsToken)
        .content$.pipe(auditTime(SETTLE_MS))
        .subscribe(({ rows, history, urgent }) => {
          const next = [...rows, ...history];
          // The editor drops a click that comes during a refresh.
          if (JSON.stringify(next) === JSON.stringify(roots)) return;
          roots = next;
          changed.fire();
          view.badge = urgent === 0 ? undefined : { value: urgent, tooltip: `${urgent} waiting for you` };
          void vscode.commands.executeCommand('setContext', 'vectorWorkbench.inbox.hasRows', next.length > 0);
        }),
    );
  },
});
