import { finalize, type Subscription } from 'rxjs';
import * as vscode from 'vscode';
import type { PluginContext } from '../../../src/api';
import { SearchIndex } from '../../search-index/contract';

/** Embedding goes on in the background, so this ends once the model runs. */
export async function toggleMeaning(ctx: PluginContext): Promise<void> {
  const index = ctx.use(SearchIndex);
  if (await index.usesMeaning()) {
    const question = {
      message: 'Turn search by meaning off?',
      detail: 'Search then goes by words alone.',
      accept: 'Turn Off',
    };
    if (await ctx.ui.confirm(question)) await index.switchMeaningOff();
    return;
  }
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: 'Search by meaning',
    cancellable: true,
  };
  await vscode.window.withProgress(options, (progress, token) => {
    const cancelled = new AbortController();
    token.onCancellationRequested(() => cancelled.abort());
    return index.switchMeaningOn({
      surface: 'editor',
      signal: cancelled.signal,
      progress: message => progress.report({ message }),
    });
  });
  ctx.ui.notify(
    'info',
    'Search by meaning is on. Results improve while your items are read in the background.',
  );
}

export function showProgress(ctx: PluginContext): Subscription {
  const item = vscode.window.createStatusBarItem(
    'vectorWorkbench.searchIndex',
    vscode.StatusBarAlignment.Left,
  );
  item.name = 'Search Index';
  item.tooltip = 'Vector is updating its search index. Search works meanwhile.';
  return ctx
    .use(SearchIndex)
    .progress$.pipe(finalize(() => item.dispose()))
    .subscribe(step => {
      item.text = `$(sync~spin) ${step}`;
      if (step) item.show();
      else item.hide();
    });
}
