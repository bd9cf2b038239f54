import { concatMap, distinctUntilChanged, filter, skipWhile, startWith } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, WorkbenchError, definePlugin, touches } from '../../../src/api';
import { CHECKS_PATH, type CheckState } from '../contract';

export default definePlugin({
  activate(ctx) {
    const editor = ctx.use(Editor);
    const runAndReport = (action: string, input: object): unknown =>
      vscode.commands.executeCommand(`vectorWorkbench.${action}`, input);
    const isPresent$ = ctx.events.files$.pipe(
      filter(change => touches(change, CHECKS_PATH)),
      startWith(undefined),
      concatMap(() => ctx.files.kind(CHECKS_PATH).then(Boolean, () => false)),
      skipWhile(isPresent => !isPresent),
      distinctUntilChanged(),
    );
    ctx.own(
      isPresent$.subscribe(isPresent =>
        vscode.commands.executeCommand('setContext', 'vectorWorkbench.gates.present', isPresent),
      ),
    );
    ctx.own(
      editor.command('gates.runCheck', async () => {
        const states = await ctx.actions.run<CheckState[]>('check.list');
        if (states.length === 0)
          throw new WorkbenchError(
            'not-found',
            `There are no checks yet. Define one in ${CHECKS_PATH}, as "checks: { unit: { run: npm test } }".`,
          );
        const name = await ctx.ui.pick(
          'Run Check',
          states.map(state => ({ label: state.name, description: state.summary, value: state.name })),
        );
        if (name !== undefined) await runAndReport('check.run', { name });
      }),
    );
    ctx.own(
      editor.command('gates.override', async () => {
        const page = editor.activePage();
        const [shown] = page === undefined ? [] : await ctx.catalog.at(page);
        const items = shown
          ? []
          : (await ctx.catalog.list()).filter(
              ({ kind, status }) => status && ['task', 'document'].includes(kind),
            );
        const item =
          shown ??
          (await ctx.ui.pick(
            'Override Gate',
            items.map(value => ({ label: value.title, description: `${value.id} · ${value.status}`, value })),
          ));
        if (item) await runAndReport('gate.override', { id: item.key });
      }),
    );
  },
});
