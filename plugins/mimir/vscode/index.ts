import * as vscode from 'vscode';
import { Editor, definePlugin } from '../../../src/api';
import { ConnectionToken } from '../connection';

const SETTING = 'vectorWorkbench.mimir.url';

export default definePlugin({
  activate(ctx) {
    const editor = ctx.use(Editor);
    const connection = ctx.use(ConnectionToken);
    // Never a workspace's value, which would come from the repository.
    const setting = (): string =>
      vscode.workspace.getConfiguration().inspect<string>(SETTING)?.globalValue ?? '';
    connection.editor = { setting, secrets: editor.secrets };
    let last = setting();
    ctx.own(
      vscode.workspace.onDidChangeConfiguration(change => {
        if (!change.affectsConfiguration(SETTING) || setting() === last) return;
        last = setting();
        connection.store(last.trim() || undefined).catch(editor.showError);
      }),
    );
  },
});
