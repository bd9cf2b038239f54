import { auditTime } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, inertMessage, spoken, type Item, type PluginContext } from '../../../src/api';
import { groupByTag, withAllTags } from '../tag-set';

const REFRESH_MS = 300;

type Node = Item | [tag: string, items: Item[]];

export function showTagsView(ctx: PluginContext): void {
  const editor = ctx.use(Editor);
  const changed = ctx.own(new vscode.EventEmitter<void>());
  let filter: string[] = [];

  const treeDataProvider: vscode.TreeDataProvider<Node> = {
    onDidChangeTreeData: changed.event,
    async getChildren(node) {
      if (node) return Array.isArray(node) ? node[1] : [];
      const items = await ctx.catalog.list();
      const rows = filter.length > 0 ? withAllTags(items, filter) : groupByTag(items);
      // The editor takes a tree for empty while it loads, and would say that nothing has a tag.
      const hasNone = filter.length === 0 && rows.length === 0;
      void vscode.commands.executeCommand('setContext', 'vectorWorkbench.tags.none', hasNone);
      return rows;
    },
    getTreeItem(node) {
      if (!Array.isArray(node)) {
        const command = { title: 'Open', command: 'vectorWorkbench.tags.open', arguments: [node] };
        return spoken({
          label: node.title,
          description: [node.kind, node.status].filter(Boolean).join(' · '),
          tooltip: node.id,
          // Without an icon, the title would start to the left of its tag's.
          iconPath: new vscode.ThemeIcon('file'),
          command,
        });
      }
      const [tag, { length }] = node;
      const collapsibleState = vscode.TreeItemCollapsibleState.Collapsed;
      return {
        id: tag,
        label: tag,
        description: String(length),
        iconPath: new vscode.ThemeIcon('tag'),
        collapsibleState,
      };
    },
  };
  const view = ctx.own(vscode.window.createTreeView('vectorWorkbench.tags', { treeDataProvider }));

  function setFilter(tags: string[]): void {
    filter = tags;
    view.message = tags.length > 0 ? inertMessage(`Items tagged ${tags.join(' and ')}`) : undefined;
    void vscode.commands.executeCommand('setContext', 'vectorWorkbench.tags.isFiltered', tags.length > 0);
    changed.fire();
  }

  async function chooseFilter(): Promise<void> {
    const choices = groupByTag(await ctx.catalog.list()).map(([label, { length }]) => ({
      label,
      description: String(length),
      picked: filter.includes(label),
    }));
    const picked = await vscode.window.showQuickPick(choices, {
      title: 'Show the items that have all of these tags',
      canPickMany: true,
    });
    if (!picked) return;
    setFilter(picked.map(({ label }) => label));
    await vscode.commands.executeCommand('vectorWorkbench.tags.focus');
  }

  ctx.events.items$.pipe(auditTime(REFRESH_MS)).subscribe(() => changed.fire());
  ctx.own(editor.command('tags.filter', chooseFilter));
  ctx.own(editor.command('tags.clearFilter', () => setFilter([])));
  ctx.own(editor.command('tags.open', (item: Item) => ctx.catalog.open(item)));
}
