import { BehaviorSubject } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, WorkbenchError, definePlugin, type Item } from '../../../src/api';
import { CodeLenses } from '../../codelens/contract';
import { Graph } from '../graph';
import { ANCHOR, hasNeighbours } from '../neighbourhood';
import { whyLenses } from './lenses';
import { VIEW, showWhyView } from './why-view';

export default definePlugin({
  activate(ctx) {
    const editor = ctx.use(Editor);
    const command = <Args extends unknown[]>(name: string, run: (...args: Args) => unknown): void =>
      void ctx.own(editor.command(`why.${name}`, run));
    const sourcePath = (): string | undefined => {
      const uri = vscode.window.activeTextEditor?.document.uri;
      return uri?.scheme === 'file' ? ctx.files.relative(uri.fsPath) : undefined;
    };
    // It keeps the last source file while the reader looks at the items behind it.
    const path$ = new BehaviorSubject(sourcePath());
    ctx.own(vscode.window.onDidChangeActiveTextEditor(() => path$.next(sourcePath() ?? path$.value)));
    showWhyView(ctx, path$);

    async function show(path = sourcePath() ?? editor.activePage()): Promise<void> {
      path$.next(path);
      await vscode.commands.executeCommand('setContext', `${VIEW}.asked`, true);
      await vscode.commands.executeCommand(`${VIEW}.focus`);
    }

    async function chooseItem(): Promise<Item | undefined> {
      const path = editor.activePage() ?? sourcePath();
      const [shown] = path?.endsWith('.md') ? await ctx.catalog.at(path) : [];
      if (shown) return shown;
      const items = (await ctx.catalog.list()).filter(item => item.path.endsWith('.md'));
      return ctx.ui.pick(
        'Show Neighbourhood',
        items.map(item => ({ label: item.title, description: item.id, value: item })),
      );
    }

    command('show', () => show());
    command('close', () => vscode.commands.executeCommand('setContext', `${VIEW}.asked`, false));
    command('open', async (key: string) => {
      for (const item of (await ctx.catalog.find(key)).slice(0, 1))
        await ctx.catalog.open(item, { preserveFocus: true });
    });
    command('context', () => {
      const path = editor.activePage() ?? path$.value;
      return vscode.commands.executeCommand(
        'vectorWorkbench.context.get',
        path ? { target: `/${path}` } : {},
      );
    });
    command('neighbourhood', async () => {
      const item = await chooseItem();
      if (!item) return;
      if (!(await hasNeighbours(new Graph(ctx), item)))
        throw new WorkbenchError('no-links', `${item.id} links to nothing, and nothing links to it.`);
      await ctx.ui.openPage(item.path, { anchor: ANCHOR });
    });
    const lenses = ctx.useOptional(CodeLenses);
    if (lenses) ctx.own(lenses.addSource(whyLenses(ctx, show)));
  },
});
