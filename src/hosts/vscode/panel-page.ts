import { join } from 'node:path';
import * as vscode from 'vscode';
import { html, type PanelPage } from '../../api';

/** VS Code loads a page again only if it differs from the last, and a plugin that restarts needs a fresh one. */
let loads = 0;

export function loadPanel(
  installFolder: string,
  webview: vscode.Webview,
  { plugin, title, body }: PanelPage,
): void {
  const folder = vscode.Uri.file(join(installFolder, 'plugins', plugin));
  const urlOf = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
  const policy = `default-src 'none'; font-src data:; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  webview.html = html`<!doctype html>
    <html lang="en" data-load="${++loads}">
      <head>
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <title>${title}</title>
        <link rel="stylesheet" href="${urlOf('panel.css')}" />
      </head>
      <body>
        ${body}
        <script src="${urlOf('panel.js')}"></script>
      </body>
    </html>`.markup;
}
