import { map, skipWhile, type Observable } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, answered, definePlugin, requireItem } from '../../../src/api';
import { ViewRegistryToken } from '../registry';
import { showPanels } from './panels';
import { showTrees } from './trees';

/** A tree hands a command its row: a link to the item, or an object with one. */
type Clicked = string | { link: string } | { row: { link: string } };

export default definePlugin({
  activate(ctx) {
    const views = ctx.use(ViewRegistryToken);
    for (const [key, list$] of [
      ['hasTrees', views.trees$.pipe(map(trees => trees.filter(({ view }) => !view)))],
      ['hasEntries', views.entries$],
    ] as const) {
      const show = ({ length }: unknown[]): void =>
        void vscode.commands.executeCommand('setContext', `vectorWorkbench.views.${key}`, length > 0);
      ctx.own((list$ as Observable<unknown[]>).pipe(skipWhile(({ length }) => length === 0)).subscribe(show));
    }
    showTrees(ctx, views);
    showPanels(ctx, views);
    ctx.own(
      ctx.use(Editor).command('views.itemMenu', async (row: Clicked) => {
        const link = typeof row === 'string' ? row : 'link' in row ? row.link : row.row.link;
        const item = await requireItem(ctx.catalog, link);
        const choices = views.entriesFor(item).map(value => ({ label: value.title, value }));
        if (choices.length === 0) return ctx.ui.notify('info', `No plugin adds an action to ${item.id}.`);
        await answered(await ctx.ui.pick(item.title, choices)).run(item);
      }),
    );
  },
});
