import { join } from 'node:path';
import * as vscode from 'vscode';
import { Editor, WorkbenchError, definePlugin } from '../../../src/api';

const NAME = 'Sync Packages';

export default definePlugin({
  activate(ctx) {
    const editor = ctx.use(Editor);
    const { project } = ctx;

    // A process task has a terminal for git's questions, and no shell whose quoting could differ.
    async function sync(): Promise<void> {
      if (!project.isTrusted())
        throw new WorkbenchError('untrusted', 'Syncing packages runs git. Trust this folder first.');
      const program = join(project.installFolder, 'bin', 'vector-database.cjs');
      const execution = new vscode.ProcessExecution(process.execPath, [program, 'package', 'sync'], {
        cwd: project.root,
        env: { ELECTRON_RUN_AS_NODE: '1' },
      });
      const task = new vscode.Task(
        { type: 'process' },
        vscode.TaskScope.Workspace,
        NAME,
        'Vector',
        execution,
        [],
      );
      task.presentationOptions = { echo: false, clear: true };
      await vscode.tasks.executeTask(task);
    }

    ctx.own(editor.command('packageSync', sync));
    ctx.own(
      vscode.tasks.onDidEndTask(({ execution }) => {
        if (execution.task.name === NAME) editor.rescan().catch(editor.showError);
      }),
    );
  },
});
