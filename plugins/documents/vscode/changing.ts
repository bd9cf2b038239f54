import * as vscode from 'vscode';
import { Editor, answered, html, inertMessage, slugFor, slugOf, type PluginContext } from '../../../src/api';
import { changeStatus, refusePackaged, statusesOf, undoStatus } from '../changes/status';
import { DOCUMENT_KIND, documentAt, type DocumentFile } from '../contract';
import { SLUG } from '../names';
import type { Vault } from '../vault';
import { ask, pickDocument } from './picks';
import type { DocumentTree, TreeNode } from './tree';

export function registerChanging(ctx: PluginContext, vault: Vault, tree: DocumentTree): void {
  const editor = ctx.use(Editor);

  /** The row that was clicked, else the document in front, else the user's pick. */
  async function subject(
    node: TreeNode | undefined,
    title: string,
    needsStatus = false,
  ): Promise<DocumentFile> {
    const source = vscode.window.activeTextEditor?.document.uri.fsPath;
    const file =
      node?.document ?? documentAt(editor.activePage() ?? (source && ctx.files.relative(source)) ?? '');
    if (file) return file;
    const types = (await vault.validConfig()).types.filter(
      ({ layout }) => !needsStatus || layout === 'status',
    );
    const files = await Promise.all(types.map(({ name }) => vault.list(name)));
    return pickDocument(title, files.flat(), tree.titles);
  }

  /** Only an open source has an Undo stack to join. Without one, the editor would open a tab just to make the edit. */
  function routeFor(path: string): { undoable: boolean } {
    const inputs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ input }) => input));
    return {
      undoable: inputs.some(
        input => input instanceof vscode.TabInputText && input.uri.fsPath === editor.fsPathOf(path),
      ),
    };
  }

  async function askAndChangeStatus(file: DocumentFile): Promise<void> {
    // The present status comes first, so that a stray Enter changes nothing.
    const statuses = (await statusesOf(vault, file)).toSorted(
      (a, b) => Number(b === file.group) - Number(a === file.group),
    );
    const choices = statuses.map(value => ({
      label: value,
      description: value === file.group ? 'current' : undefined,
      value,
    }));
    const status = answered(await ctx.ui.pick(`Status of ${file.id}`, choices));
    const { write } = await changeStatus(ctx, vault, file, status, routeFor(file.path));
    if (!write) return;
    const message = inertMessage(`${file.type.toUpperCase()} ${file.code} is now ${status}.`);
    void vscode.window
      .showInformationMessage(message, 'Undo')
      .then(
        choice =>
          choice &&
          undoStatus(ctx, file, write, routeFor(write.movedTo ?? write.path)).catch(editor.showError),
      );
  }

  async function askAndRename(file: DocumentFile): Promise<void> {
    refusePackaged(file);
    const check = (text: string): string | undefined =>
      SLUG.test(text) ? undefined : `Use lower-case words joined by hyphens: ${slugOf(text)}`;
    const name = `${file.type}-${file.code}`;
    const present = (await ctx.catalog.at(file.path))[0]?.title ?? '';
    const typed = await ask(`New title for ${name}`, { value: present });
    const title = typed === present ? undefined : typed;
    const slug = await ask(`New slug for ${name}`, {
      value: (title && (await slugFor(title))) || file.slug,
      check,
    });
    await editor.runAction('doc.rename', { id: file.path, slug, title });
  }

  ctx.own(
    editor.command('documents.changeStatus', async (node?: TreeNode) =>
      askAndChangeStatus(await subject(node, 'Change Status', true)),
    ),
  );
  ctx.own(
    editor.command('documents.rename', async (row?: TreeNode | string) =>
      askAndRename(typeof row === 'string' ? await vault.one(row) : await subject(row, 'Rename Document')),
    ),
  );

  ctx.pages.addSection({
    id: 'document-status',
    place: 'header',
    appliesTo: ({ item }) => item?.kind === DOCUMENT_KIND && item.status !== undefined,
    render: ({ page }) =>
      html`<button class="secondary document-status" data-event="change" aria-haspopup="listbox" aria-label="Change status, now ${page.item?.status}" title="Change status">${page.item?.status}</button>`,
    async handle({ block }) {
      const file = documentAt(block.page.path);
      if (file) await askAndChangeStatus(file);
    },
  });
}
