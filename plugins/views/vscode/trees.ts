import { auditTime, merge, startWith, switchMap } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, messageOf, spoken, type PluginContext } from '../../../src/api';
import type { ViewRow } from '../contract';
import type { ViewRegistry } from '../registry';

const SETTLE_MS = 100;

interface Node extends ViewRow {
  /** Stable, so that a row stays unfolded when the tree is drawn again. */
  id: string;
  link?: string;
  isRoot?: boolean;
}

function nodesOf(rows: readonly ViewRow[], parent = ''): Node[] {
  const seen = new Map<string, number>();
  return rows.map(row => {
    const name = row.item?.key ?? row.label;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return { ...row, id: `${parent}/${name} ${seen.get(name)}`, link: row.item?.key };
  });
}

/** VS Code knows only the views of the manifest, so all trees share one. */
export function showTrees(ctx: PluginContext, views: ViewRegistry): void {
  const changed = ctx.own(new vscode.EventEmitter<void>());
  const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
  const provider: vscode.TreeDataProvider<Node> = {
    onDidChangeTreeData: changed.event,
    async getChildren(node) {
      const roots = views.trees$.value.map(tree => ({ label: tree.title, children: () => tree.rows() }));
      if (!node) return nodesOf(roots).map(root => ({ ...root, isRoot: true }));
      try {
        return nodesOf((await node.children?.()) ?? [], node.id);
      } catch (error) {
        return nodesOf([{ label: messageOf(error), icon: 'error' }], node.id);
      }
    },
    getTreeItem(node) {
      const { id, label, description, icon, item, open, children, isRoot } = node;
      const command = { command: 'vectorWorkbench.views.openRow', title: 'Open', arguments: [node] };
      return spoken({
        id,
        label,
        description,
        iconPath: icon ? new vscode.ThemeIcon(icon) : undefined,
        contextValue: item && 'item',
        collapsibleState: isRoot ? Expanded : children ? Collapsed : None,
        command: (item ?? open) && command,
      });
    },
  };
  ctx.own(vscode.window.registerTreeDataProvider('vectorWorkbench.trees', provider));
  ctx.own(
    ctx
      .use(Editor)
      .command('views.openRow', ({ item, open }: Node) =>
        open ? open() : item && ctx.catalog.open(item, { preserveFocus: true }),
      ),
  );
  const changed$ = views.trees$.pipe(
    switchMap(trees =>
      merge(...trees.flatMap(tree => [ctx.events.items$, tree.changed$ ?? []])).pipe(startWith(0)),
    ),
    auditTime(SETTLE_MS),
  );
  ctx.own(changed$.subscribe(() => changed.fire()));
}
