import { Subject, auditTime, filter, merge, startWith, switchMap } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, messageOf, type PluginContext } from '../../../src/api';
import { TheSidebar } from '../sidebar-extensions';
import type { Vault } from '../vault';
import { answered, pickDocument, pickType } from './picks';
import { DocumentTree, type TreeNode } from './tree';

const SETTLE_MS = 50;

function setContext(key: string, value: boolean): void {
  void vscode.commands.executeCommand('setContext', `vectorWorkbench.documents.${key}`, value);
}

/** Redraws from the listing at once, and again when the index has the titles. */
function followDisk(ctx: PluginContext, vault: Vault, tree: DocumentTree): void {
  async function showPresence(): Promise<boolean> {
    const { exists } = await vault.config();
    // The offer to set up a vault would be clutter in a project that uses other features.
    setContext('hidden', !exists && (await ctx.catalog.list()).length > 0);
    setContext('absent', !exists);
    return exists;
  }

  async function load(): Promise<ReadonlyMap<string, string>> {
    await showPresence();
    if (!tree.titles) tree.changed.fire();
    return new Map((await vault.items()).map(({ path, title }) => [path, title]));
  }

  ctx.own(
    vault.changed$
      .pipe(
        startWith(undefined),
        auditTime(SETTLE_MS),
        switchMap(() => load().catch(error => void ctx.log.warn(messageOf(error)))),
      )
      .subscribe(titles => {
        tree.titles = titles;
        tree.changed.fire();
      }),
  );
  ctx.own(
    ctx
      .use(TheSidebar)
      .changed$.pipe(auditTime(SETTLE_MS))
      .subscribe(() => tree.changed.fire()),
  );
}

export function showSidebar(ctx: PluginContext, vault: Vault): DocumentTree {
  const editor = ctx.use(Editor);
  const tree = new DocumentTree(ctx, vault);
  ctx.own(tree.changed);
  const view = ctx.own(
    vscode.window.createTreeView('vectorWorkbench.documents', {
      treeDataProvider: tree,
      showCollapseAll: true,
    }),
  );
  followDisk(ctx, vault, tree);

  async function setFilter(type: string, group: string | undefined): Promise<void> {
    const others = [...tree.filters].filter(([name]) => name !== type);
    await tree.setFilters(group === undefined ? others : [...others, [type, group]]);
    setContext('filtered', tree.filters.size > 0);
  }
  setContext('filtered', tree.filters.size > 0);

  // A redraw while the editor looks for the row makes it fail, which is not worth an error.
  async function reveal(path: string): Promise<void> {
    const node = await tree.find(path);
    if (node) await view.reveal(node).then(undefined, error => ctx.log.debug(messageOf(error)));
  }

  const shown$ = new Subject<void>();
  ctx.own(view.onDidChangeVisibility(() => shown$.next()));
  ctx.own(
    merge(editor.activePage$, shown$)
      .pipe(
        auditTime(SETTLE_MS),
        filter(() => view.visible && view.selection[0]?.document?.path !== editor.activePage()),
      )
      .subscribe(() => void reveal(editor.activePage() ?? '')),
  );

  const commands: Record<string, (node?: TreeNode) => unknown> = {
    openRow: node => node?.row.open?.(),
    openSource: node => node?.document && ctx.ui.openSource(node.document.path),
    copyLink: node => node?.document && vscode.env.clipboard.writeText(`[[${node.document.id}]]`),
    async search(node) {
      const { name } = node?.type ?? (await pickType(ctx, vault, 'Search Documents'));
      const { path, group } = await pickDocument(`Search ${name}`, await vault.list(name), tree.titles);
      if ((tree.filters.get(name) ?? group) !== group) await setFilter(name, undefined);
      await reveal(path);
      await ctx.ui.openPage(path);
    },
    async filter(node) {
      const { name } =
        node?.type ??
        (await pickType(ctx, vault, 'Filter Documents', ({ layout }) => layout !== 'directory'));
      const choices = ['', ...(await vault.groups(name))].map(value => ({ label: value || 'All', value }));
      await setFilter(name, answered(await ctx.ui.pick(`Filter ${name}`, choices)) || undefined);
    },
    async clearFilters() {
      await tree.setFilters([]);
      setContext('filtered', false);
    },
    refresh: () => editor.rescan(),
  };
  // A toolbar button is handed the focused row, which is not what it is about.
  commands.searchAll = () => commands.search?.();
  for (const [name, run] of Object.entries(commands)) ctx.own(editor.command(`documents.${name}`, run));
  return tree;
}
