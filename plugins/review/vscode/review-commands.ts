import * as vscode from 'vscode';
import { Editor, WorkbenchError, lineEndingOf, type PluginContext } from '../../../src/api';
import { AskServiceToken } from '../asking';
import { STORE } from '../contract';
import { labelOf } from '../describe';
import { ReviewsToken } from '../reviews';
import { ASK_SETTING, type Parts } from './thread-commands';

export function registerReviewCommands(ctx: PluginContext, { session }: Parts): void {
  const [editor, reviews] = [ctx.use(Editor), ctx.use(ReviewsToken)];
  const { store, git } = reviews;
  const command = <Args extends unknown[]>(name: string, run: (...args: Args) => unknown): void =>
    void ctx.own(editor.command(`review.${name}`, run));

  async function create(): Promise<void> {
    const source = await git.pickBranch('Review which branch?');
    const target =
      source &&
      (await git.pickBranch(`Review ${source.name} against which base?`, {
        first: await git.defaultBranch(),
      }));
    if (!source || !target) return;
    const isFirst = (await ctx.files.kind(STORE)) === undefined;
    await reviews.createChosen(source.name, target.name);
    await vscode.commands.executeCommand('setContext', 'vectorWorkbench.review.exists', true);
    await vscode.commands.executeCommand('vectorWorkbench.reviews.focus');
    if (isFirst) offerToIgnore().catch(editor.showError);
  }

  async function offerToIgnore(): Promise<void> {
    const choice = await vscode.window.showInformationMessage(
      `Reviews are files in ${STORE}/, and name their authors.`,
      'Keep Out of Git',
    );
    if (choice) await ignore();
  }

  async function ignore(): Promise<void> {
    const add = (text = ''): string => (/^\*\r?$/m.test(text) ? text : `*${lineEndingOf(text)}${text}`);
    await ctx.files.edit([{ path: `${STORE}/.gitignore`, change: add }]);
  }

  async function pick(title: string): Promise<string | undefined> {
    const choices = (await store.all()).map(review => ({
      label: labelOf(review),
      description: `${review.file.threads.length} ${review.file.threads.length === 1 ? 'thread' : 'threads'}`,
      value: review.id,
    }));
    if (choices.length === 0)
      throw new WorkbenchError('not-found', 'There is no review yet. Run "Vector: Create Review…".');
    return ctx.ui.pick(title, choices);
  }

  /** Each takes a row of the tree; else the active review, if `useActive`; else asks. */
  function onReview(name: string, title: string, useActive: boolean, run: (id: string) => unknown): void {
    command(name, async (row?: { review?: string }) => {
      const id = row?.review ?? (useActive ? (await store.active())?.id : undefined) ?? (await pick(title));
      if (id !== undefined) await run(id);
    });
  }

  command('new', create);
  command('ignore', ignore);
  command('refresh', () => editor.rescan().then(() => session.codeChanged$.next()));
  onReview('choose', 'Switch Review', false, id => ctx.actions.run('review.switch', { id }));
  onReview('remove', 'Delete Review', false, id => ctx.actions.run('review.delete', { id }));
  onReview('askAboutReview', 'Ask an agent about', true, id => editor.runAction('review.ask', { id }));
  onReview('exportMarkdown', 'Export Review', true, async id => {
    const content = await ctx.actions.run<string>('review.export', { id });
    await vscode.window.showTextDocument(
      await vscode.workspace.openTextDocument({ language: 'markdown', content }),
    );
  });
  onReview('commentOnReview', 'Comment on', true, async id => {
    const text = await ctx.ui.input('Comment on the whole review');
    if (text === undefined) return;
    const ref = { review: id, thread: (await reviews.startThread(id, undefined, text)).id };
    await vscode.commands.executeCommand('vectorWorkbench.review.reveal', ref);
    ctx.use(AskServiceToken).commented$.next(ref);
  });
  command('addComment', async () => {
    if (ctx.use(Editor).activePage() !== undefined)
      return ctx.ui.notify(
        'info',
        'In the preview, press C and choose the text with the arrow keys, or select it.',
      );
    if (!vscode.window.activeTextEditor)
      throw new WorkbenchError('no-editor', 'Open a file and select the lines to comment on.');
    if (await store.active()) await vscode.commands.executeCommand('workbench.action.addComment');
    else
      ctx.ui.notify(
        'info',
        `The review ${(await reviews.activeOrNew()).id} is now active. Use the + beside a line to comment.`,
      );
  });
  command('toggleAskOnComment', async () => {
    const settings = vscode.workspace.getConfiguration();
    const isOn = !settings.get(ASK_SETTING, false);
    await settings.update(ASK_SETTING, isOn, vscode.ConfigurationTarget.Global);
    ctx.ui.notify(
      'info',
      isOn
        ? 'An agent is now asked whenever you write a comment here.'
        : 'An agent is now asked only when you say so.',
    );
  });
}
