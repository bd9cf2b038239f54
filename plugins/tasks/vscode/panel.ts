import type * as vscode from 'vscode';
import { Editor, type Html, type PluginContext } from '../../../src/api';
import type { FromPanel, ToPanel } from '../view/messages';

export interface Panel extends vscode.Disposable {
  post(message: ToPanel): void;
  show(id: string, content: Html): void;
}

/** Sets up a webview with our script. What `receive` throws is shown to the user. */
export function openPanel(
  ctx: PluginContext<unknown>,
  webview: vscode.Webview,
  body: Html,
  receive: (message: FromPanel) => Promise<unknown>,
): Panel {
  const listening = webview.onDidReceiveMessage((message: FromPanel) =>
    receive(message).catch(error => ctx.use(Editor).showError(error)),
  );
  ctx.use(Editor).loadPanel(webview, { plugin: ctx.id, title: 'Tasks', body });
  const post = (message: ToPanel): void => void webview.postMessage(message);
  return {
    post,
    show: (id, content) => post({ type: 'html', id, html: content.markup }),
    dispose: () => listening.dispose(),
  };
}
