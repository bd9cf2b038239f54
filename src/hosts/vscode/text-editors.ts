import { BehaviorSubject, switchMap, tap, timer, type Observable } from 'rxjs';
import * as vscode from 'vscode';
import { html, type Disposable, type EditorServices } from '../../api';
import type { Scope } from '../../core/scope';
import type host from './extension.json';
import { VIEW_TYPE as PREVIEW } from './preview/previews';

type Attach = (document: vscode.TextDocument, panel: vscode.WebviewPanel) => Observable<unknown>;

/** Long enough for a plugin to start, or to restart after a change of its settings. */
const TIMEOUT_MS = 1000;
const REOPEN = 'workbench.action.reopenTextEditor';

function offerText({ webview }: vscode.WebviewPanel, name: string): void {
  webview.options = { enableCommandUris: [REOPEN] };
  webview.html = html`<!doctype html>
    <html lang="en">
      <head><meta http-equiv="Content-Security-Policy" content="default-src 'none'" /><title>Not available</title></head>
      <body>
        <main>
          <h1>${name} is not available</h1>
          <p>It needs an open folder, and its plugin switched on in the Plugins view.</p>
          <p><a href="command:${REOPEN}">Open as text</a></p>
        </main>
      </body>
    </html>`.markup;
}

/**
 * VS Code cannot gate a custom editor on a condition, and waits for ever on one without a provider. So the host
 * provides all that plugins declare, and hands each tab to its plugin whenever that is on.
 */
export function provideTextEditors(
  { extension }: vscode.ExtensionContext,
  scope: Scope,
): EditorServices['textEditor'] {
  const slots = new Map<string, BehaviorSubject<Attach | undefined>>();
  const { customEditors } = (extension.packageJSON as typeof host).contributes;
  for (const { viewType, displayName } of customEditors.filter(entry => entry.viewType !== PREVIEW)) {
    const slot$ = new BehaviorSubject<Attach | undefined>(undefined);
    slots.set(viewType, slot$);
    const resolveCustomTextEditor = (document: vscode.TextDocument, panel: vscode.WebviewPanel): void => {
      const unserved$ = timer(TIMEOUT_MS).pipe(tap(() => offerText(panel, displayName)));
      const serving = slot$.pipe(switchMap(attach => attach?.(document, panel) ?? unserved$)).subscribe();
      panel.onDidDispose(() => serving.unsubscribe());
    };
    const options = { webviewOptions: { retainContextWhenHidden: true } };
    scope.own(vscode.window.registerCustomEditorProvider(viewType, { resolveCustomTextEditor }, options));
  }
  return (viewType, attach): Disposable => {
    const slot$ = slots.get(viewType);
    if (!slot$) throw new Error(`Declare "${viewType}" under customEditors in plugin.json.`);
    slot$.next(attach as Attach);
    return { dispose: () => slot$.value === attach && slot$.next(undefined) };
  };
}
