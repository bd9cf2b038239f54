import { join } from 'node:path';
import * as vscode from 'vscode';
import { html, type PanelPage } from '../../api';

export function loadPanel(
  installFolder: string,
  webview: vscode.Webview,
  { plugin, title, body }: PanelPage,
): void {
  const folder = vscode.Uri.file(join(installFolder, 'plugins', plugin));
  const urlOf = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  webview.html = html`<!doctype html>
    <html lang="en">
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
