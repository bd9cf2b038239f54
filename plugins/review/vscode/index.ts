import { distinctUntilChanged, map } from 'rxjs';
import * as vscode from 'vscode';
import { definePlugin, type PluginContext } from '../../../src/api';
import { AskServiceToken } from '../asking';
import { labelOf } from '../describe';
import { ReviewsToken } from '../reviews';
import { Documents } from './documents';
import { addThreadsToInbox } from './inbox';
import { NativeThreads } from './native-threads';
import { registerReviewCommands } from './review-commands';
import { Session, type Snapshot } from './session';
import { registerThreadCommands } from './thread-commands';
import { showTree } from './tree';

function showStatus(ctx: PluginContext, { snapshot$ }: Session): void {
  const item = ctx.own(
    vscode.window.createStatusBarItem('vectorWorkbench.review', vscode.StatusBarAlignment.Left),
  );
  Object.assign(item, {
    name: 'Active Review',
    tooltip: 'Switch review',
    command: 'vectorWorkbench.review.choose',
  });
  ctx.own(
    snapshot$.subscribe(({ all, active }) => {
      const open = active?.review.file.threads.filter(({ state }) => state !== 'resolved').length;
      item.text = `$(git-pull-request) ${active ? `${labelOf(active.review).replaceAll('$(', '\\$(')} · ${open} open` : 'Choose a review'}`;
      item[all.length > 0 ? 'show' : 'hide']();
    }),
  );
  const publish = (key: string, valueOf: (snapshot: Snapshot) => boolean): void =>
    void ctx.own(
      snapshot$
        .pipe(map(valueOf), distinctUntilChanged())
        .subscribe(value =>
          vscode.commands.executeCommand('setContext', `vectorWorkbench.review.${key}`, value),
        ),
    );
  publish('exists', ({ exists }) => exists);
  // The editor takes a tree for empty while it loads, and would offer to create the first review.
  publish('none', ({ exists, all }) => exists && all.length === 0);
}

export default definePlugin({
  activate(ctx) {
    const [reviews, asking] = [ctx.use(ReviewsToken), ctx.use(AskServiceToken)];
    const session = new Session(ctx, reviews);
    const documents = new Documents(ctx, reviews.git);
    const parts = { session, documents, threads: new NativeThreads(ctx, session, documents, asking) };
    ctx.own(
      vscode.workspace.onDidChangeTextDocument(
        ({ document }) => document.uri.scheme === 'file' && session.codeChanged$.next(),
      ),
    );
    showTree(ctx, session, reviews, asking);
    showStatus(ctx, session);
    addThreadsToInbox(ctx, session);
    registerThreadCommands(ctx, parts);
    registerReviewCommands(ctx, parts);
  },
});
