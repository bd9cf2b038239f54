import * as vscode from 'vscode';
import { Editor, WorkbenchError, type PluginContext } from '../../../src/api';
import { isOpen } from '../../run-records/contract';
import { AskServiceToken } from '../asking';
import { OpenReview, THREAD_KIND, ThreadKeys, isFolded, type ThreadData } from '../contract';
import { threadAsMarkdown } from '../describe';
import { numberOf } from '../format';
import { ReviewsToken, threadIn } from '../reviews';
import { inFence } from '../suggestions';
import type { Documents } from './documents';
import type { NativeComment, NativeThreads, ThreadRef } from './native-threads';
import type { Session, Snapshot } from './session';

export const ASK_SETTING = 'vectorWorkbench.review.askOnComment';

export interface Parts {
  session: Session;
  documents: Documents;
  threads: NativeThreads;
}

export function registerThreadCommands(ctx: PluginContext, { session, documents, threads }: Parts): void {
  const [editor, reviews, asking] = [ctx.use(Editor), ctx.use(ReviewsToken), ctx.use(AskServiceToken)];
  const command = <Args extends unknown[]>(name: string, run: (...args: Args) => unknown): void =>
    void ctx.own(editor.command(`review.${name}`, run));
  const onThread = (name: string, run: (ref: ThreadRef) => unknown): void =>
    command(name, (target: ThreadRef | vscode.CommentThread | NativeComment) =>
      run(threads.refOf(target) ?? (target as ThreadRef)),
    );
  ctx.provide(ThreadKeys, target => {
    const { review, thread } = threads.refOf(target) ?? ((target ?? {}) as Partial<ThreadRef>);
    return review && thread && `${THREAD_KIND}:${review}/${thread}`;
  });
  const ask = ({ review, thread }: ThreadRef): void =>
    void editor.runAction('review.ask', { id: review, thread }).catch(editor.showError);
  const asksByItself = (): boolean => vscode.workspace.getConfiguration().get(ASK_SETTING, false);

  async function activate(id: string): Promise<NonNullable<Snapshot['active']>> {
    const review = await reviews.store.get(id);
    // A run that is over can be looked at, but takes no more comments.
    if (review.run && !isOpen(review.run)) return { review, comparison: await reviews.compare(review) };
    if ((await reviews.store.active())?.id !== id) await reviews.store.activate(review);
    const { active } = await session.read();
    if (!active) throw new WorkbenchError('not-found', `The review "${id}" has gone.`);
    return active;
  }

  async function reveal(ref: ThreadRef): Promise<void> {
    const { review, comparison } = await activate(ref.review);
    const thread = threadIn(review.file, ref.thread);
    const place = await comparison.place(thread);
    const line = place?.range?.startLine;
    if (place && !(await comparison.lines(place.path, place.side))) {
      return ctx.ui.showText(`Thread ${numberOf(thread)}.md`, await threadAsMarkdown(thread, comparison));
    }
    const change =
      place?.side === 'head'
        ? (await comparison.changes().catch(() => [])).find(({ path }) => path === place.path)
        : undefined;
    const selection = new vscode.Range((line ?? 1) - 1, 0, (line ?? 1) - 1, 0);
    if (change) await documents.openDiff(review, comparison, change, line);
    else
      await vscode.window.showTextDocument(documents.uriOf(review, comparison, place ?? { side: 'head' }), {
        selection,
      });
    threads.expand(ref);
  }

  async function store({ thread: native, text }: vscode.CommentReply): Promise<ThreadRef> {
    const known = threads.refOf(native);
    if (known) return reviews.reply(known.review, known.thread, text).then(() => known);
    const { active } = await session.read();
    const shown = active && documents.identify(native.uri, active.review, active.comparison);
    if (!active || !shown)
      throw new WorkbenchError('not-found', 'This file is no longer part of the active review.');
    const { start, end } = native.range ?? new vscode.Range(0, 0, 0, 0);
    // The editor shows one more, empty line after a final line break.
    const count =
      shown.path === undefined
        ? 1
        : ((await active.comparison.lines(shown.path, shown.side))?.raw.length ?? 1);
    const lines = { startLine: Math.min(start.line + 1, count), endLine: Math.min(end.line + 1, count) };
    const location = shown.path === undefined ? undefined : { path: shown.path, side: shown.side, ...lines };
    const thread = await reviews.startThread(active.review.id, location, text);
    native.dispose();
    return { review: active.review.id, thread: thread.id };
  }

  /** The editor empties the box whatever happens, so text that was not stored is shown again. */
  async function keepingText<T>(text: string, storing: Promise<T>): Promise<T> {
    try {
      return await storing;
    } catch (error) {
      await ctx.ui.showText('Unsent comment.md', text);
      throw error;
    }
  }

  async function submit(reply: vscode.CommentReply): Promise<ThreadRef> {
    // The box that has the focus is about to go, which would leave the keyboard nowhere.
    void vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
    return keepingText(reply.text, store(reply));
  }

  async function suggest(ref: ThreadRef): Promise<void> {
    const { review, comparison } = await activate(ref.review);
    const { path = '', range } = (await comparison.place(threadIn(review.file, ref.thread))) ?? {};
    const current =
      range && (await comparison.lines(path, 'head'))?.raw.slice(range.startLine - 1, range.endLine);
    if (!current)
      throw new WorkbenchError('outdated', "This thread's code is gone, so there is nothing to change.");
    const body = inFence(current.join('\n'), 'suggestion');
    const comment = (await reviews.reply(ref.review, ref.thread, body)).comments.at(-1);
    threads.setEditing(
      {
        ref: { ...ref, comment: comment?.id ?? '' },
        author: { name: 'Suggestion' },
        isDraft: true,
        body,
        mode: vscode.CommentMode.Editing,
      },
      body,
    );
  }

  ctx.catalog.addOpener<ThreadData>(THREAD_KIND, ({ data, path, title, text = '' }) =>
    path || reviews.store.runFiles.runOf(data.review)
      ? reveal(data)
      : ctx.ui.showText(
          `${title}.md`,
          `This thread is in the review ${data.review}, which another worktree holds.\n\n${text}`,
        ),
  );
  ctx.own(asking.commented$.subscribe(ref => asksByItself() && ask(ref)));
  ctx.provide(OpenReview, async (id, path) => {
    const { review, comparison } = await activate(id);
    const changes = await comparison.changes();
    const paths = await ctx.catalog.paths();
    const change =
      changes.find(other => (path === undefined ? !isFolded(paths, other.path) : other.path === path)) ??
      changes[0];
    if (path === undefined && review.run && isOpen(review.run)) {
      await vscode.commands.executeCommand('setContext', 'vectorWorkbench.review.exists', true);
      await vscode.commands.executeCommand('vectorWorkbench.reviews.focus');
    }
    if (change) await documents.openDiff(review, comparison, change);
    else ctx.ui.notify('info', 'There are no changes to review.');
  });
  command('reveal', reveal);
  command('openFile', async ({ review: id, path }: { review: string; path: string }) => {
    const { review, comparison } = await activate(id);
    const change = (await comparison.changes()).find(candidate => candidate.path === path);
    if (change) await documents.openDiff(review, comparison, change);
  });
  command('submit', async (reply: vscode.CommentReply) => asking.commented$.next(await submit(reply)));
  command('submitAndAsk', async (reply: vscode.CommentReply) => ask(await submit(reply)));
  onThread('askThread', ask);
  onThread('suggest', suggest);
  onThread('resolveThread', ({ review, thread }) => reviews.setState(review, thread, 'resolved'));
  onThread('reopenThread', ({ review, thread }) => reviews.setState(review, thread, 'unresolved'));
  onThread('deleteThread', async ({ review, thread }) => {
    if (await ctx.ui.confirm({ message: 'Delete this thread with all its comments?', accept: 'Delete' }))
      await reviews.deleteThread(review, thread);
  });
  command('editComment', async (native: NativeComment) => {
    const { review, thread, comment } = native.ref;
    const { body = '', tags = [] } =
      threadIn((await reviews.store.get(review)).file, thread).comments.find(({ id }) => id === comment) ??
      {};
    threads.setEditing(native, tags.length > 0 ? `${tags.map(tag => `/${tag}`).join(' ')}\n\n${body}` : body);
  });
  command('cancelEdit', async (native: NativeComment) => {
    const { review, thread, comment } = native.ref;
    threads.setEditing(native, undefined);
    if (native.isDraft) await reviews.deleteComment(review, thread, comment);
  });
  command('saveComment', async (native: NativeComment) => {
    const { review, thread, comment } = native.ref;
    const text = typeof native.body === 'string' ? native.body : native.body.value;
    await keepingText(text, reviews.editComment(review, thread, comment, text)).finally(() =>
      threads.setEditing(native, undefined),
    );
  });
  command('deleteComment', async ({ ref: { review, thread, comment } }: NativeComment) => {
    if (await ctx.ui.confirm({ message: 'Delete this comment?', accept: 'Delete' }))
      await reviews.deleteComment(review, thread, comment);
  });
  command('applySuggestion', ({ ref: { review, thread, comment } }: NativeComment) =>
    reviews.applySuggestion(review, thread, comment),
  );
}
