import {
  EMPTY,
  Subject,
  auditTime,
  concatMap,
  firstValueFrom,
  map,
  merge,
  mergeMap,
  race,
  timer,
  startWith,
  switchMap,
  take,
  takeWhile,
  type Observable,
} from 'rxjs';
import * as vscode from 'vscode';
import { Editor, answered, messageOf, type PluginContext } from '../../../src/api';
import { documentAt } from '../contract';
import type { Listing } from '../listing';
import { SidebarToken } from '../sidebar-extensions';
import type { Vault } from '../vault';
import { pickDocument, pickType } from './picks';
import { DocumentTree, type TreeNode } from './tree';

const SETTLE_MS = 50;
const INDEX_WAIT_MS = 100;
/** The editor gathers changes to a tree for 200 ms before it draws them. */
const REDRAW_MS = 300;
const REVEALS_PER_REDRAW = 5;

function setContext(key: string, value: boolean): void {
  void vscode.commands.executeCommand('setContext', `vectorWorkbench.documents.${key}`, value);
}

/** The offer to set up a vault would be clutter in a project that uses other features. */
function offerSetUpWhileEmpty(ctx: PluginContext, vault: Vault, tree: DocumentTree): void {
  async function update(): Promise<void> {
    const { exists } = await vault.config();
    const paths = await ctx.catalog.paths();
    // A dashboard needs no vault.
    const isEmpty = !exists && (await tree.getChildren()).length === 0;
    setContext('hidden', isEmpty && (await ctx.catalog.list()).some(({ path }) => !paths.isForeign(path)));
    setContext('empty', isEmpty);
    setContext('absent', !exists);
  }
  const redrawn$ = new Subject<void>();
  ctx.own(tree.onDidChangeTreeData(() => redrawn$.next()));
  ctx.own(
    merge(vault.changed$, ctx.events.items$, redrawn$)
      .pipe(
        startWith(undefined),
        auditTime(SETTLE_MS),
        concatMap(() => update().catch(error => ctx.log.warn(messageOf(error)))),
      )
      .subscribe(),
  );
}

/** Redraws only when a row would differ, since the editor drops a click that comes during a redraw. */
function followDisk(ctx: PluginContext, vault: Vault, tree: DocumentTree): void {
  let drawn: { shape: string; listing: Listing } | undefined;

  async function hasNewRows(): Promise<boolean> {
    const config = await vault.config();

    const groups = await Promise.all(config.types.map(({ name }) => vault.groups(name)));
    const before = drawn;
    drawn = { shape: JSON.stringify([config, groups]), listing: await vault.listing() };
    return before?.shape !== drawn.shape || before.listing !== drawn.listing;
  }

  async function hasNewTitles(): Promise<boolean> {
    const items = await vault.items();
    if (tree.titles && items.every(({ path, title }) => tree.titles?.get(path) === title)) return false;
    tree.titles = new Map(items.map(({ path, title }) => [path, title]));
    return true;
  }

  async function update(): Promise<void> {
    const isChanged = await hasNewRows();
    const indexing = hasNewTitles();
    // The rows do not wait for a slow index.
    const isSlow = await firstValueFrom(
      race(
        indexing.then(() => false),
        timer(INDEX_WAIT_MS).pipe(map(() => true)),
      ),
    );
    if (isChanged && isSlow) tree.changed.fire();
    if ((await indexing) || (isChanged && !isSlow)) tree.changed.fire();
  }

  ctx.own(
    vault.changed$
      .pipe(
        startWith(undefined),
        auditTime(SETTLE_MS),
        mergeMap(() => update().catch(error => ctx.log.warn(messageOf(error)))),
      )
      .subscribe(),
  );
  ctx.own(
    ctx
      .use(SidebarToken)
      .changed$.pipe(auditTime(SETTLE_MS))
      .subscribe(() => tree.changed.fire()),
  );
}

/** A redraw can cut a reveal short, and a new document has no row before one, so it is tried until it has worked. */
function selectActivePage(ctx: PluginContext, tree: DocumentTree, view: vscode.TreeView<TreeNode>): void {
  const editor = ctx.use(Editor);
  const drawn$ = new Subject<void>();
  ctx.own(view.onDidChangeVisibility(() => drawn$.next()));
  ctx.own(tree.onDidChangeTreeData(() => drawn$.next()));

  async function reveal(path: string): Promise<boolean> {
    const isSelected = (): boolean => view.selection[0]?.document?.path === path;
    const node = view.visible && !isSelected() && (await tree.find(path));
    if (node) await view.reveal(node);
    return isSelected();
  }

  const attempts = (path: string): Observable<boolean | void> =>
    drawn$.pipe(
      startWith(undefined),
      // The editor tells nobody when it has drawn, and a busy one is late.
      switchMap(() => timer(REDRAW_MS, REDRAW_MS).pipe(take(REVEALS_PER_REDRAW))),
      concatMap(() => reveal(path).catch(error => ctx.log.debug(messageOf(error)))),
      takeWhile(isDone => !isDone),
    );
  ctx.own(
    editor.activePage$
      .pipe(switchMap(path => (path && documentAt(path) ? attempts(path) : EMPTY)))
      .subscribe(),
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
  offerSetUpWhileEmpty(ctx, vault, tree);
  followDisk(ctx, vault, tree);

  async function setFilter(type: string, group: string | undefined): Promise<void> {
    const others = [...tree.filters].filter(([name]) => name !== type);
    await tree.setFilters(group === undefined ? others : [...others, [type, group]]);
    setContext('filtered', tree.filters.size > 0);
  }
  setContext('filtered', tree.filters.size > 0);

  selectActivePage(ctx, tree, view);

  const commands: Record<string, (node?: TreeNode) => unknown> = {
    openRow: node => node?.row.open?.(),
    openSource: node => node?.document && ctx.ui.openSource(node.document.path),
    copyLink: node => node?.document && vscode.env.clipboard.writeText(`[[${node.document.id}]]`),
    async search(node) {
      const { name } = node?.type ?? (await pickType(ctx, vault, 'Search Documents'));
      const { path, group } = await pickDocument(`Search ${name}`, await vault.list(name), tree.titles);
      if ((tree.filters.get(name) ?? group) !== group) await setFilter(name, undefined);
      await vscode.commands.executeCommand('vectorWorkbench.documents.focus');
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
    refresh: () => editor.rescan().then(() => tree.changed.fire()),
  };
  // A toolbar button is handed the focused row, which is not what it is about.
  commands.searchAll = () => commands.search?.();
  for (const [name, run] of Object.entries(commands)) ctx.own(editor.command(`documents.${name}`, run));
  return tree;
}
