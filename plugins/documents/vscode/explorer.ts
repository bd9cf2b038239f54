// A document that is renamed or dragged in the Explorer takes its fields and the references to it along.
import * as vscode from 'vscode';
import { Editor, type PluginContext } from '../../../src/api';
import { withFields } from '../changes/new-text';
import { Renaming } from '../changes/rename';
import { withStatus } from '../changes/status';
import { documentAt, type DocumentType } from '../contract';
import { TEMPLATE_TYPE, isPlaced } from '../names';
import type { Vault } from '../vault';

function withGroup(text: string, type: DocumentType, group: string): string {
  if (type.name === TEMPLATE_TYPE || type.layout === 'directory' || !isPlaced(type, group)) return text;
  return type.layout === 'status' ? withStatus(text, group) : withFields(text, { category: group });
}

/** Line by line where it can, so that cursors and folds stay put. */
function addChanges(edit: vscode.WorkspaceEdit, document: vscode.TextDocument, text: string): void {
  const lines = text.split(/\r?\n/);
  if (lines.length !== document.lineCount)
    return edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
  lines.forEach((line, index) => {
    const old = document.lineAt(index);
    if (old.text !== line) edit.replace(document.uri, old.range, line);
  });
}

export function followExplorer(ctx: PluginContext, vault: Vault): void {
  const editor = ctx.use(Editor);
  let toSave: vscode.Uri[] = [];
  const refused: { oldUri: vscode.Uri; newUri: vscode.Uri; error: unknown }[] = [];
  // Our own edits rename files through the editor too, and have done all this already.
  const ours = new Set<string>();
  const keyOf = (from: vscode.Uri, to: vscode.Uri): string =>
    `${ctx.files.relative(from.fsPath)}\n${ctx.files.relative(to.fsPath)}`;

  async function editFor(moves: vscode.FileWillRenameEvent['files']): Promise<vscode.WorkspaceEdit> {
    const texts = new Map<vscode.TextDocument, string>();
    const fileAt = (uri: vscode.Uri) => documentAt(ctx.files.relative(uri.fsPath) ?? '');
    for (const { oldUri, newUri } of moves) {
      const [from, to] = [fileAt(oldUri), fileAt(newUri)];
      const type = (await vault.config()).types.find(({ name, guessed }) => name === from?.type && !guessed);
      if (!from || !to || !type || to.type !== from.type || from.package || to.package) continue;
      try {
        const before = await ctx.files.read(from.path, { unsaved: true });
        const after = from.group === to.group ? before : withGroup(before, type, to.group);
        await ctx.files.vet({ path: from.path, movedTo: to.path, before, after });
      } catch (error) {
        refused.push({ oldUri, newUri, error });
        continue;
      } finally {
        ours.delete(keyOf(oldUri, newUri));
      }
      for (const { path, change } of await (await Renaming.of(ctx, vault, from, to)).edits()) {
        const document = await vscode.workspace.openTextDocument(editor.fsPathOf(path));
        const text = (await change?.(texts.get(document) ?? document.getText())) ?? document.getText();
        texts.set(
          document,
          path === from.path && from.group !== to.group ? withGroup(text, type, to.group) : text,
        );
      }
    }
    const edit = new vscode.WorkspaceEdit();
    for (const [document, text] of texts) addChanges(edit, document, text);
    toSave = [...texts.keys()]
      .filter(({ isDirty }) => !isDirty)
      .map(({ uri }) => moves.find(({ oldUri }) => oldUri.fsPath === uri.fsPath)?.newUri ?? uri);
    return edit;
  }

  async function save(): Promise<void> {
    for (const uri of toSave.splice(0)) {
      const document = await vscode.workspace.openTextDocument(uri);
      if (document.isDirty) await document.save();
    }
  }

  /** An extension cannot stop a rename, so one that a guard refuses is taken back. */
  async function takeBack(moves: vscode.FileRenameEvent['files']): Promise<void> {
    const made = new Set(moves.map(({ oldUri, newUri }) => keyOf(oldUri, newUri)));
    for (const { oldUri, newUri, error } of refused.splice(0)) {
      if (!made.has(keyOf(oldUri, newUri))) continue;
      const edit = new vscode.WorkspaceEdit();
      edit.renameFile(newUri, oldUri);
      ours.add(keyOf(newUri, oldUri));
      editor.showError(error);
      await vscode.workspace.applyEdit(edit);
    }
  }

  ctx.files.guard(({ path, movedTo }) => void (movedTo && ours.add(`${path}\n${movedTo}`)));
  ctx.own(
    vscode.workspace.onWillRenameFiles(event =>
      event.waitUntil(
        editFor(event.files.filter(({ oldUri, newUri }) => !ours.delete(keyOf(oldUri, newUri)))),
      ),
    ),
  );
  ctx.own(
    vscode.workspace.onDidRenameFiles(({ files }) =>
      Promise.all([save(), takeBack(files)]).catch(editor.showError),
    ),
  );
}
