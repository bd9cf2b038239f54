import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { decodeText } from '../../../api';
import type { Workbench } from '../../../core/workbench';
import type { PluginAssets, ToPage } from '../../../webview/messages';

/** The scripts and styles of the preview page. They are inlined, since each fetch in a webview delays first paint. */
export class PageAssets {
  private readonly texts = new Map<string, string>();

  constructor(private readonly workbench: Workbench) {}

  /** Only a script with the nonce runs, and what it imports. No file of the project ever qualifies. */
  shell(webview: vscode.Webview, first: ToPage): string {
    const nonce = randomBytes(16).toString('hex');
    const own = (name: string): string =>
      this.read(join(this.workbench.host.project.installFolder, 'webview', name));
    const policy = [
      "default-src 'none'",
      `script-src 'nonce-${nonce}'`,
      `style-src 'nonce-${nonce}'`,
      `img-src ${webview.cspSource} data:`,
      'font-src data:',
      "form-action 'none'",
      "base-uri 'none'",
    ];
    return `<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>Preview</title>
<style nonce="${nonce}">${own('page.css')}</style></head>
<body><main id="page:content" tabindex="-1"></main><nav id="page:contents" aria-label="Table of contents" hidden></nav>
<script type="application/json" id="page:first">${JSON.stringify(first).replaceAll('<', '\\u003c')}</script>
<script nonce="${nonce}">${own('main.js')}</script></body></html>`;
  }

  ofPlugins(webview: vscode.Webview): PluginAssets {
    const { plugins } = this.workbench;
    const assets: PluginAssets = { styles: [], scripts: {} };
    for (const { package: pkg } of plugins.enabled()) {
      const {
        manifest: { id },
        viewStyle,
      } = pkg;
      if (viewStyle)
        assets.styles.push({ css: viewStyle.read(), confinedTo: viewStyle.isConfined ? id : undefined });
      // A team's plugin has a file to load only once it has started, as it has if the page holds one of its blocks.
      const script = pkg.source === 'built-in' || plugins.containerOf(id) ? pkg.viewScript : undefined;
      if (script) assets.scripts[id] = webview.asWebviewUri(vscode.Uri.file(script)).toString();
    }
    return assets;
  }

  private read(file: string): string {
    const text = this.texts.get(file) ?? decodeText(readFileSync(file));
    this.texts.set(file, text);
    return text;
  }
}
