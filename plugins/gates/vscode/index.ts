import { concatMap, distinctUntilChanged, filter, skipWhile, startWith } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, definePlugin, touches, type PluginContext } from '../../../src/api';
import { CHECKS_PATH, type CheckState } from '../contract';

const STARTER = `# Put in the command that runs your tests.
checks:
  unit: { run: npm test }

# With this gate, a task can be completed only once that check has passed on the current code.
# gates:
#   - { kind: task, status: completed, require: [checklist, threads-resolved, 'check:unit'] }
`;

/** The walkthrough leads here before a project has any check. */
async function offerToDefine(ctx: PluginContext): Promise<void> {
  const message = `There are no checks yet. They are defined in ${CHECKS_PATH}.`;
  if (!(await vscode.window.showInformationMessage(message, 'Define a Check'))) return;
  if (!(await ctx.files.kind(CHECKS_PATH))) await ctx.files.create(CHECKS_PATH, STARTER);
  await ctx.ui.openSource(CHECKS_PATH);
}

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
        if (states.length === 0) return offerToDefine(ctx);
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
              ({ role, status, external }) => status && !external && (role === 'task' || role === 'decision'),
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
