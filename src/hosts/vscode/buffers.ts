import { existsSync } from 'node:fs';
import { first, firstValueFrom, interval, map, startWith, takeUntil, timer } from 'rxjs';
import * as vscode from 'vscode';
import { WorkbenchError, withoutBom } from '../../api';
import type { BufferEdit, Buffers } from '../../core/host';
import type { WindowProject } from './window-project';

const CATCH_UP_MS = 1000;
const LOOK_EVERY_MS = 20;

type TextChange = BufferEdit & { document: vscode.TextDocument; before: string; after: string };

/** A buffer has one kind of line ending, and its BOM is no part of its text. */
function asBuffered(document: vscode.TextDocument, text: string): string {
  return withoutBom(text).replace(/\r?\n/g, document.eol === vscode.EndOfLine.CRLF ? '\r\n' : '\n');
}

function holds(document: vscode.TextDocument, text: string): boolean {
  return document.getText() === asBuffered(document, text);
}

function becomesTrue(condition: () => boolean): Promise<boolean> {
  const looks$ = interval(LOOK_EVERY_MS).pipe(startWith(0), takeUntil(timer(CATCH_UP_MS)), map(condition));
  return firstValueFrom(looks$.pipe(first(Boolean, false)));
}

/** The one range in which `text` differs from the document, so that cursors and folds elsewhere stay put. */
function smallestEdit(document: vscode.TextDocument, text: string): [vscode.Range, string] {
  const before = document.getText();
  const after = asBuffered(document, text);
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

  async function openTexts(edits: readonly BufferEdit[]): Promise<TextChange[]> {
    const changes: TextChange[] = [];
    for (const edit of edits) {
      const { path, before, after } = edit;
      if (before === undefined || after === undefined || before === after) continue;
      const document = await vscode.workspace.openTextDocument(window.uriOfReal(path));
      changes.push({ ...edit, before, after, document });
    }
    return changes;
  }

  /**
   * Texts come first: the editor refuses them as one, where it would keep a move that it had already made. But a saved
   * file is moved before it is changed, or auto-save would race with the move and leave a tab on the old name.
   */
  function workspaceEdit(changes: readonly TextChange[], edits: readonly BufferEdit[]): vscode.WorkspaceEdit {
    const edit = new vscode.WorkspaceEdit();
    const later = changes.filter(({ movedTo, document }) => movedTo !== undefined && !document.isDirty);
    for (const { document, after } of changes.filter(change => !later.includes(change)))
      edit.replace(document.uri, ...smallestEdit(document, after));
    for (const { path, movedTo, before, after } of edits) {
      const uri = window.uriOfReal(path);
      if (after === undefined) edit.deleteFile(uri);
      else if (before === undefined) edit.createFile(uri, { contents: Buffer.from(after) });
      if (movedTo !== undefined) edit.renameFile(uri, window.uriOfReal(movedTo), { overwrite: false });
    }
    for (const { document, after, movedTo = '' } of later)
      edit.replace(window.uriOfReal(movedTo), ...smallestEdit(document, after));
    return edit;
  }

  async function save({ path, movedTo, writeToDisk }: BufferEdit): Promise<void> {
    const document = await vscode.workspace.openTextDocument(window.uriOfReal(movedTo ?? path));
    // Saving answers no when auto-save has just done it.
    if (!document.isDirty || (await document.save()) || (await becomesTrue(() => !document.isDirty))) return;
    // A file that was replaced while the editor loaded it has the new text and the old date there, so the editor
    // sees a conflict. That ends once the disk holds the same text.
    if (!(await writeToDisk()) && document.isDirty) {
      throw new WorkbenchError('io', 'The change is in the editor but could not be saved.', {
        path: window.pathOf(document.uri),
      });
    }
    await document.save();
  }

  return {
    unsavedText(absolutePath) {
      const document = openDocument(window.uriOfReal(absolutePath));
      return document?.isDirty ? document.getText() : undefined;
    },

    async apply(edits) {
      const changes = await openTexts(edits);
      // The editor learns of another program's write a moment late, and would refuse to save over it.
      if (!(await becomesTrue(() => changes.every(({ document, before }) => holds(document, before)))))
        return false;
      for (const { document, movedTo } of changes) {
        // It would be saved in a moment anyway, in the middle of its move.
        const isAutoSaved = vscode.workspace.getConfiguration('files', document).get('autoSave') !== 'off';
        if (movedTo !== undefined && document.isDirty && isAutoSaved) await document.save();
      }
      const wereSaved = changes.filter(({ document }) => !document.isDirty);
      if (!(await vscode.workspace.applyEdit(workspaceEdit(changes, edits)))) {
        if (
          changes.length > 0 &&
          changes.every(({ document, path, after }) => existsSync(path) && !holds(document, after))
        )
          return false;
        throw new WorkbenchError(
          'io',
          'The editor could not create, move or delete a file. Undo takes back what it did change.',
        );
      }
      for (const change of wereSaved) await save(change);
      return true;
    },
  };
}
