import * as vscode from 'vscode';
import type { Disposable } from '../../../api';

/**
 * The editor replaces a custom editor by a text editor when it renames the file. So a visible preview is closed just
 * before, and opened at the new path after.
 */
export function keepThroughRenames(viewType: string): Disposable {
  let closed: { uri: vscode.Uri; options: vscode.TextDocumentShowOptions }[] = [];
  const { tabGroups } = vscode.window;

  function close(event: vscode.FileWillRenameEvent): void {
    const shown = tabGroups.all.flatMap(({ activeTab: tab, viewColumn, isActive }) => {
      const input = tab?.input;
      if (!tab || !(input instanceof vscode.TabInputCustom) || input.viewType !== viewType) return [];
      const uri = event.files.find(({ oldUri }) => oldUri.fsPath === input.uri.fsPath)?.newUri;
      return uri
        ? [{ tab, uri, options: { viewColumn, preview: tab.isPreview, preserveFocus: !isActive } }]
        : [];
    });
    closed = shown;
    if (shown.length > 0)
      event.waitUntil(
        tabGroups
          .close(
            shown.map(({ tab }) => tab),
            true,
          )
          .then(() => undefined),
      );
  }

  function reopen(): void {
    for (const { uri, options } of closed.splice(0))
      void vscode.commands.executeCommand('vscode.openWith', uri, viewType, options);
  }

  return vscode.Disposable.from(
    vscode.workspace.onWillRenameFiles(close),
    vscode.workspace.onDidRenameFiles(reopen),
  );
}
