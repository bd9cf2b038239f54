import { BehaviorSubject } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, WorkbenchError, definePlugin, type Item } from '../../../src/api';
import { CodeLenses } from '../../codelens/contract';
import type { Target } from '../gather';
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
    const cursor = (): Target | undefined => {
      const [source, path] = [vscode.window.activeTextEditor, sourcePath()];
      if (!source || path === undefined) return undefined;
      const { document, selection } = source;
      return {
        path,
        line: selection.active.line + 1,
        text: document.isDirty ? document.getText() : undefined,
      };
    };
    // It keeps the last source file while the reader looks at the items behind it.
    const place$ = new BehaviorSubject(cursor());
    const follow = (): void => {
      const next = cursor();
      if (next && (next.path !== place$.value?.path || next.line !== place$.value.line)) place$.next(next);
    };
    ctx.own(vscode.window.onDidChangeActiveTextEditor(follow));
    ctx.own(vscode.window.onDidChangeTextEditorSelection(follow));
    showWhyView(ctx, place$);

    async function show(path = sourcePath() ?? editor.activePage()): Promise<void> {
      place$.next(path === sourcePath() ? cursor() : path === undefined ? undefined : { path });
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
      const path = editor.activePage() ?? place$.value?.path;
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
