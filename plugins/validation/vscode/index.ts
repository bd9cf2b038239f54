import { debounceTime, filter, switchMap } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, definePlugin, messageOf } from '../../../src/api';
import type { Report } from '../contract';
import { summaryOf } from '../output';

const SETTLE_MS = 1000;

export default definePlugin({
  activate(ctx) {
    const editor = ctx.use(Editor);
    let hasFindings = false;

    async function validate(fix: boolean): Promise<void> {
      const report = await editor.runAction<Report>('validate', { fix });
      hasFindings = report.problems.length > 0;
      ctx.ui.notify('info', summaryOf(report));
      if (hasFindings) await vscode.commands.executeCommand('workbench.panel.markers.view.focus');
    }
    ctx.own(editor.command('validation.check', () => validate(false)));
    ctx.own(editor.command('validation.repair', () => validate(true)));

    // A finding leaves Problems when its cause is fixed.
    ctx.events.files$
      .pipe(
        filter(() => hasFindings),
        debounceTime(SETTLE_MS),
        switchMap(() =>
          ctx.actions
            .run<Report>('validate', {}, { signal: ctx.signal })
            .catch(error => void ctx.log.warn(messageOf(error))),
        ),
      )
      .subscribe(report => (hasFindings = report?.problems.length !== 0));
  },
});
