import { join } from 'node:path';
import * as vscode from 'vscode';
import { Editor, html, type Html, type PluginContext } from '../../../src/api';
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
  const folder = vscode.Uri.file(join(ctx.project.installFolder, 'plugins', ctx.id));
  const urlOf = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
  const listening = webview.onDidReceiveMessage((message: FromPanel) =>
    receive(message).catch(error => ctx.use(Editor).showError(error)),
  );
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  webview.html = html`<!doctype html>
    <html lang="en">
      <head>
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <title>Tasks</title>
        <link rel="stylesheet" href="${urlOf('panel.css')}" />
      </head>
      <body>
        ${body}
        <script src="${urlOf('panel.js')}"></script>
      </body>
    </html>`.markup;
  const post = (message: ToPanel): void => void webview.postMessage(message);
  return {
    post,
    show: (id, content) => post({ type: 'html', id, html: content.markup }),
    dispose: () => listening.dispose(),
  };
}
