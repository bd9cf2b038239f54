import { auditTime, distinctUntilChanged, map, merge, startWith, switchMap, type Observable } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, messageOf, spoken, type PluginContext } from '../../../src/api';
import { DocumentSidebar } from '../../documents/contract';
import { asSidebarRows, type ViewRow, type ViewTree } from '../contract';
import type { ViewRegistry } from '../registry';

const SETTLE_MS = 100;

interface Node extends ViewRow {
  /** Stable, so that a row stays unfolded when the tree is drawn again. */
  id: string;
  link?: string;
}

function nodesOf(rows: readonly ViewRow[], parent = ''): Node[] {
  const seen = new Map<string, number>();
  return rows.map(row => {
    const name = row.item?.key ?? row.label;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return { ...row, id: `${parent}/${name} ${seen.get(name)}`, link: row.item?.key };
  });
}

function changesOf(ctx: PluginContext, trees$: Observable<ViewTree[]>): Observable<unknown> {
  return trees$.pipe(
    switchMap(trees =>
      merge(...trees.flatMap(tree => [ctx.events.items$, tree.changed$ ?? []])).pipe(startWith(0)),
    ),
    auditTime(SETTLE_MS),
  );
}

function showView(
  ctx: PluginContext,
  view: string,
  trees$: Observable<ViewTree[]>,
  roots: () => Promise<Node[]>,
): void {
  const changed = ctx.own(new vscode.EventEmitter<void>());
  const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
  const provider: vscode.TreeDataProvider<Node> = {
    onDidChangeTreeData: changed.event,
    async getChildren(node) {
      try {
        return node ? nodesOf((await node.children?.()) ?? [], node.id) : await roots();
      } catch (error) {
        return nodesOf([{ label: messageOf(error), icon: 'error' }], node?.id);
      }
    },
    getTreeItem(node) {
      const { id, label, description, icon, item, open, children, isUnfolded } = node;
      const command = { command: 'vectorWorkbench.views.openRow', title: 'Open', arguments: [node] };
      return spoken({
        id,
        label,
        description,
        iconPath: icon ? new vscode.ThemeIcon(icon) : undefined,
        contextValue: item && 'item',
        collapsibleState: isUnfolded ? Expanded : children ? Collapsed : None,
        command: (item ?? open) && command,
      });
    },
  };
  ctx.own(vscode.window.registerTreeDataProvider(view, provider));
  ctx.own(changesOf(ctx, trees$).subscribe(() => changed.fire()));
}

/** A team's trees are rows of the Documents pane, so that they cost no further pane. */
function addBesideDocuments(ctx: PluginContext, views: ViewRegistry): void {
  const sidebar = ctx.useOptional(DocumentSidebar);
  if (!sidebar) return;
  const teamTrees = (): ViewTree[] => views.trees$.value.filter(({ view }) => !view);
  const rootOf = (tree: ViewTree): ViewRow => ({
    label: tree.title,
    icon: 'extensions',
    async children() {
      try {
        return await tree.rows();
      } catch (error) {
        return [{ label: messageOf(error), icon: 'error' }];
      }
    },
  });
  const trees$ = views.trees$.pipe(
    map(teamTrees),
    distinctUntilChanged((before, after) => before.length === after.length),
  );
  ctx.own(
    sidebar.addRoots({
      rows: () => asSidebarRows(ctx.catalog, teamTrees().map(rootOf), 'trees'),
      changed$: changesOf(ctx, trees$),
    }),
  );
}

/** VS Code knows only the views of the manifest, so the trees of a team's plugins share one, which starts hidden. */
export function showTrees(ctx: PluginContext, views: ViewRegistry): void {
  ctx.own(
    ctx
      .use(Editor)
      .command('views.openRow', ({ item, open }: Node) =>
        open ? open() : item && ctx.catalog.open(item, { preserveFocus: true }),
      ),
  );
  addBesideDocuments(ctx, views);
  const shown = new Set<string | undefined>();
  const treesIn = (view: string | undefined): ViewTree[] =>
    views.trees$.value.filter(tree => tree.view === view);
  async function rootsOf(view: string | undefined): Promise<Node[]> {
    if (view) return nodesOf((await treesIn(view)[0]?.rows()) ?? []);
    const roots = treesIn(view).map(tree => ({ label: tree.title, children: () => tree.rows() }));
    return nodesOf(roots).map(root => ({ ...root, isUnfolded: true }));
  }
  ctx.own(
    views.trees$.subscribe(trees => {
      for (const { view } of trees.filter(tree => !shown.has(tree.view) && shown.add(tree.view)))
        showView(ctx, view ?? 'vectorWorkbench.trees', views.trees$.pipe(map(() => treesIn(view))), () =>
          rootsOf(view),
        );
    }),
  );
}
