import { Subject, auditTime, filter, merge, switchMap } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, html, messageOf, requireTarget, type PluginContext } from '../../../src/api';
import type { ViewPanel } from '../contract';
import type { ViewRegistry } from '../registry';
import type { FromPanel } from '../view/messages';

const SETTLE_MS = 40;

async function markupOf(panel: ViewPanel): Promise<string> {
  try {
    return html`${await panel.render()}`.markup;
  } catch (error) {
    return html`<p role="alert">${messageOf(error)}</p>`.markup;
  }
}

async function receive({ catalog, ui }: PluginContext, panel: ViewPanel, message: FromPanel): Promise<void> {
  if (message.type === 'event') await panel.handle?.(message.event);
  if (message.type !== 'link') return;
  const { item, path, anchor } = await requireTarget(catalog, message.target);
  await (item ? catalog.open(item, { anchor }) : ui.openSource(path));
}

export function showPanels(ctx: PluginContext, views: ViewRegistry): void {
  const editor = ctx.use(Editor);
  const tabs = new Map<ViewPanel, vscode.WebviewPanel>();

  function open(panel: ViewPanel): void {
    if (tabs.has(panel)) return tabs.get(panel)?.reveal();
    const options = { retainContextWhenHidden: true, enableFindWidget: true };
    const tab = vscode.window.createWebviewPanel(
      'vectorWorkbench.panel',
      panel.title,
      vscode.ViewColumn.Active,
      options,
    );
    tabs.set(panel, tab);
    const redraw$ = new Subject<void>();
    const drawing = merge(redraw$, ctx.events.items$, panel.changed$ ?? [])
      .pipe(
        auditTime(SETTLE_MS),
        filter(() => tab.visible),
        switchMap(() => markupOf(panel)),
      )
      .subscribe(markup => void tab.webview.postMessage(markup));
    tab.webview.onDidReceiveMessage((message: FromPanel) =>
      receive(ctx, panel, message).then(() => redraw$.next(), editor.showError),
    );
    tab.onDidChangeViewState(() => redraw$.next());
    tab.onDidDispose(() => {
      drawing.unsubscribe();
      tabs.delete(panel);
    });
    editor.loadPanel(tab.webview, { plugin: ctx.id, title: panel.title, body: html`<main></main>` });
  }

  const closeAllBut = (kept: readonly ViewPanel[]): void =>
    tabs.forEach((tab, panel) => kept.includes(panel) || tab.dispose());
  ctx.own(views.opened$.subscribe(open));
  ctx.own(views.panels$.subscribe(closeAllBut));
  ctx.own(() => closeAllBut([]));
}
