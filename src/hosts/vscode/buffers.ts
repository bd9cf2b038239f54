import * as vscode from 'vscode';
import { WorkbenchError, withoutBom } from '../../api';
import type { Buffers } from '../../core/host';
import type { WindowProject } from './window-project';

/** The one range in which `text` differs from the document, so that cursors and folds elsewhere stay put. */
function smallestEdit(document: vscode.TextDocument, text: string): [vscode.Range, string] {
  const before = document.getText();
  // A buffer has one kind of line ending, and its BOM is no part of its text.
  const after = withoutBom(text).replace(/\r?\n/g, document.eol === vscode.EndOfLine.CRLF ? '\r\n' : '\n');
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before[start] === after[start]) start++;
  start = start === 0 ? 0 : before.lastIndexOf('\n', start - 1) + 1;
  let tail = 0;
  while (tail < shorter - start && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  while (tail > 0 && before[before.length - tail - 1] !== '\n') tail--;
  const range = new vscode.Range(document.positionAt(start), document.positionAt(before.length - tail));
  return [range, after.slice(start, after.length - tail)];
}

export function editorBuffers(window: WindowProject): Buffers {
  const openDocument = (uri: vscode.Uri): vscode.TextDocument | undefined =>
    vscode.workspace.textDocuments.find(
      document => document.uri.scheme === 'file' && document.uri.fsPath === uri.fsPath,
    );

  return {
    unsavedText(absolutePath) {
      const document = openDocument(window.uriOfReal(absolutePath));
      return document?.isDirty ? document.getText() : undefined;
    },

    async apply(edits) {
      const edit = new vscode.WorkspaceEdit();
      const toSave: vscode.Uri[] = [];
      for (const { path, movedTo, before, after } of edits) {
        const uri = window.uriOfReal(path);
        const destination = movedTo === undefined ? uri : window.uriOfReal(movedTo);
        if (after === undefined) edit.deleteFile(uri);
        else if (before === undefined) edit.createFile(uri, { contents: Buffer.from(after) });
        else if (before !== after) {
          const document = await vscode.workspace.openTextDocument(uri);
          edit.replace(uri, ...smallestEdit(document, after));
          if (!document.isDirty) toSave.push(destination);
        }
        if (movedTo !== undefined) edit.renameFile(uri, destination, { overwrite: false });
      }
      if (!(await vscode.workspace.applyEdit(edit))) {
        throw new WorkbenchError(
          'io',
          'The editor refused the edit, perhaps because a file changed meanwhile. Try again.',
        );
      }
      for (const uri of toSave) {
        const document = await vscode.workspace.openTextDocument(uri);
        if (document.isDirty && !(await document.save())) {
          throw new WorkbenchError('io', 'The change is in the editor but could not be saved.', {
            path: window.pathOf(uri),
          });
        }
      }
    },
  };
}
