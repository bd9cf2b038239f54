import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { html, type PluginContext } from '../../../src/api';

/** The nonce also makes each page differ from the last, which VS Code needs in order to load it again. */
export function loadPage({ project, id }: PluginContext, webview: vscode.Webview): void {
  const folder = vscode.Uri.file(join(project.installFolder, 'plugins', id));
  const [style, script] = ['panel.css', 'panel.js'].map(name =>
    webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString(),
  );
  const nonce = randomUUID();
  const policy = `default-src 'none'; font-src data:; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  webview.html = html`<!doctype html>
    <html lang="en">
      <head>
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <title>Workflow Studio</title>
        <link rel="stylesheet" href="${style}" />
      </head>
      <body>
        <div id="studio"></div>
        <script nonce="${nonce}" src="${script}"></script>
      </body>
    </html>`.markup;
}
