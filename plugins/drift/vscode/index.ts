import { Subject, distinctUntilChanged, map } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, definePlugin, inertMessage, spoken, type PluginContext } from '../../../src/api';
import { DocumentSidebar } from '../../documents/contract';
import { Inbox } from '../../inbox/contract';
import { describe, isUnknown, type Drifted, type Reason } from '../model';
import { Reports } from '../monitor';

const COLOUR = 'list.warningForeground';

/** An item's row, or below it the row of one file. */
interface Row {
  drifted: Drifted;
  reason?: Reason;
}

const sentencesOf = ({ reasons }: Drifted): string =>
  reasons
    .slice(0, 10)
    .map(reason => `${reason.basis.path} ${describe(reason)}`)
    .join('\n');

function treeItemOf(row: Row): vscode.TreeItem {
  const { drifted, reason } = row;
  const command = { title: 'Open', command: 'vectorWorkbench.drift.open', arguments: [drifted.item.key] };
  if (reason)
    return {
      label: reason.basis.path,
      description: describe(reason),
      iconPath: new vscode.ThemeIcon('diff'),
      command,
    };
  return {
    id: drifted.item.path,
    label: drifted.item.title,
    description: isUnknown(drifted)
      ? 'not known'
      : drifted.reasons
          .map(({ basis }) => basis.path)
          .slice(0, 3)
          .join(', '),
    tooltip: `${drifted.item.id}\n${sentencesOf(drifted)}`,
    iconPath: new vscode.ThemeIcon(
      isUnknown(drifted) ? 'question' : 'warning',
      new vscode.ThemeColor(COLOUR),
    ),
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
    contextValue: 'item-drifted',
    command,
  };
}

function inboxRowsOf(all: readonly Drifted[], failure: string | undefined): vscode.TreeItem[] {
  const children = all.map(drifted => ({
    ...treeItemOf({ drifted }),
    link: drifted.item.key,
    children: drifted.reasons.map(reason => treeItemOf({ drifted, reason })),
  }));
  const { Expanded, None } = vscode.TreeItemCollapsibleState;
  const group = {
    id: 'drift',
    iconPath: new vscode.ThemeIcon('git-compare'),
    label: failure === undefined ? 'Drifted' : 'Drift is not known',
    description: failure ?? String(all.length),
    collapsibleState: all.length > 0 ? Expanded : None,
    children,
  };
  return all.length > 0 || failure !== undefined ? [group] : [];
}

function registerCommands(ctx: PluginContext, current: () => Drifted[]): void {
  const editor = ctx.use(Editor);
  const onItem = (name: string, title: string, action: string): void =>
    void ctx.own(
      editor.command(`drift.${name}`, async (row?: Partial<Row> & { link?: string }) => {
        const choices = current().map(({ item }) => ({
          label: item.title,
          description: item.id,
          value: item,
        }));
        const id = row?.link ?? row?.drifted?.item.key ?? (await ctx.ui.pick(title, choices))?.key;
        if (id) await editor.runAction(action, { id });
      }),
    );
  onItem('confirmItem', 'Which item still holds?', 'drift.confirm');
  onItem('updateItem', 'Which item should an agent update?', 'drift.update');
  ctx.own(
    editor.command('drift.open', async (key: string) => {
      const [item] = await ctx.catalog.find(key);
      if (item) await ctx.catalog.open(item, { preserveFocus: true });
    }),
  );
}

export default definePlugin({
  activate(ctx) {
    const reports$ = ctx.use(Reports);
    const changed = ctx.own(new vscode.EventEmitter<void>());
    const decorationsChanged$ = new Subject<void>();
    let byPath = new Map<string, Drifted>();
    const view = ctx.own(
      vscode.window.createTreeView<Row>('vectorWorkbench.drift', {
        treeDataProvider: {
          onDidChangeTreeData: changed.event,
          getTreeItem: row => spoken(treeItemOf(row)),
          getChildren: row =>
            row
              ? row.drifted.reasons.map(reason => ({ ...row, reason }))
              : [...byPath.values()].map(drifted => ({ drifted })),
        },
      }),
    );
    const distinct$ = reports$.pipe(
      distinctUntilChanged(
        (a, b) => a === b,
        ({ drifted, failure }) =>
          [failure, ...drifted.map(entry => entry.item.path + entry.item.title + sentencesOf(entry))].join(),
      ),
    );
    ctx.own(
      distinct$.subscribe(({ drifted, failure }) => {
        byPath = new Map(drifted.map(entry => [entry.item.path, entry]));
        view.message = failure && inertMessage(`Drift is not known. ${failure}`);
        // A folded view shows its title, and not its description.
        view.title = drifted.length > 0 ? `Drift (${drifted.length})` : 'Drift';
        changed.fire();
        decorationsChanged$.next();
      }),
    );
    const inbox = ctx.useOptional(Inbox);
    const content$ = distinct$.pipe(map(({ drifted, failure }) => ({ rows: inboxRowsOf(drifted, failure) })));
    if (inbox) ctx.own(inbox.add(30, content$));
    const found$ = reports$.pipe(
      map(({ drifted, failure }) => drifted.length > 0 || failure !== undefined),
      distinctUntilChanged(),
    );
    ctx.own(
      found$.subscribe(found =>
        vscode.commands.executeCommand('setContext', 'vectorWorkbench.drift.found', found),
      ),
    );
    const sidebar = ctx.useOptional(DocumentSidebar);
    if (sidebar) {
      ctx.own(
        sidebar.addDecorator({
          changed$: decorationsChanged$,
          decorate({ path }) {
            const drifted = byPath.get(path);
            return drifted && !isUnknown(drifted)
              ? { description: 'drifted', tooltip: sentencesOf(drifted), icon: 'warning', color: COLOUR }
              : undefined;
          },
        }),
      );
    }
    registerCommands(ctx, () => [...byPath.values()]);
  },
});
