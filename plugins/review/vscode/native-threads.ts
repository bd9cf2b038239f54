import { Subject, auditTime, concatMap, merge } from 'rxjs';
import * as vscode from 'vscode';
import { messageOf, type PluginContext } from '../../../src/api';
import type { AskService } from '../asking';
import type { Place } from '../comparison';
import { numberOf, present, type Comment, type Thread } from '../format';
import { inFence, suggestionIn } from '../suggestions';
import type { Documents } from './documents';
import type { Session } from './session';

/** Names a thread for a command, whether that comes from the tree or from a comment. */
export interface ThreadRef {
  review: string;
  thread: string;
}

export interface NativeComment extends vscode.Comment {
  ref: ThreadRef & { comment: string };
  /** Stored only so that it can be edited, and removed if that is cancelled. */
  isDraft?: boolean;
}

interface Drawn {
  native: vscode.CommentThread;
  ref: ThreadRef;
  signature: string;
  state?: string;
}

/** Markdown that can neither run a command nor load anything. */
function inertMarkdown(body: string): vscode.MarkdownString {
  return new vscode.MarkdownString(
    body.replaceAll('![', '!\u200B[').replace(/^`{3,}suggestion/gm, '\n**Suggested change**\n$&'),
  );
}

/** What the first comment was written about, for a thread whose line has changed or gone. */
function formerLineOf({ startLine = 1, anchorText }: Thread): string {
  if (anchorText === undefined) return '';
  const text = anchorText.trim();
  return `_Line ${startLine} was${text ? `:_\n\n${inFence(text)}` : ' blank._'}\n\n`;
}

/**
 * Draws the active review's threads on the documents that are open, so that a large review costs only what is in view.
 * Threads are changed in place, because one that is made anew flashes.
 */
export class NativeThreads {
  private readonly controller = vscode.comments.createCommentController(
    'vectorWorkbench.review',
    'Vector Review',
  );
  private readonly drawn = new Map<string, Drawn>();
  private readonly redraw$ = new Subject<void>();
  private readonly editing = new Map<string, NativeComment>();
  private toExpand: ThreadRef | undefined;
  private commentable = '';

  constructor(
    ctx: PluginContext,
    private readonly session: Session,
    private readonly documents: Documents,
    private readonly asking: AskService,
  ) {
    ctx.own(this.controller);
    this.controller.options = { prompt: 'Reply…', placeHolder: 'Comment. Type / for tags.' };
    ctx.own(
      vscode.workspace.onDidOpenTextDocument(({ uri }) => uri.scheme !== 'comment' && this.redraw$.next()),
    );
    const draw = (): Promise<void> => this.draw().catch(error => ctx.log.warn(messageOf(error)));
    ctx.own(
      merge(session.snapshot$, asking.changed$, this.redraw$).pipe(auditTime(0), concatMap(draw)).subscribe(),
    );
  }

  /** Takes a thread or one of its comments. Undefined for the empty thread in which a first comment is being typed. */
  refOf(native: unknown): ThreadRef | undefined {
    const { ref } = (native ?? {}) as Partial<NativeComment>;
    return ref ?? [...this.drawn.values()].find(drawn => drawn.native === native)?.ref;
  }

  expand(ref: ThreadRef): void {
    this.toExpand = ref;
    this.redraw$.next();
  }

  /** `text` starts the edit, and undefined ends it. */
  setEditing(comment: NativeComment, text: string | undefined): void {
    const key = JSON.stringify(comment.ref);
    if (text === undefined) this.editing.delete(key);
    else this.editing.set(key, { ...comment, body: text, mode: vscode.CommentMode.Editing });
    this.redraw$.next();
  }

  private async draw(): Promise<void> {
    const { active } = this.session.snapshot$.value;
    const seen = new Set<string>();
    this.offerCommenting();
    if (active) {
      const { review, comparison } = active;
      const open = new Map<string, vscode.Uri>();
      for (const { uri } of vscode.workspace.textDocuments) {
        const shown = this.documents.identify(uri, review, comparison);
        if (shown) open.set(`${shown.side} ${shown.path ?? ''}`, uri);
      }
      for (const thread of open.size > 0 ? review.file.threads : []) {
        const place = await comparison.place(thread);
        const uri = open.get(`${place?.side ?? 'head'} ${place?.path ?? ''}`);
        if (!uri) continue;
        const key = `${review.id} ${thread.id} ${uri.toString()}`;
        seen.add(key);
        this.update(key, uri, { review: review.id, thread: thread.id }, thread, place);
      }
    }
    for (const [key, { native }] of this.drawn)
      if (!seen.has(key) && this.drawn.delete(key)) native.dispose();
  }

  /** Setting the provider again is what makes the editor ask again. */
  private offerCommenting(): void {
    const { active } = this.session.snapshot$.value;
    const signature = JSON.stringify(
      active && [
        active.review.id,
        active.comparison.base,
        active.comparison.tip,
        active.comparison.isWorking,
      ],
    );
    if (signature === this.commentable) return;
    this.commentable = signature;
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) =>
        active && this.documents.identify(uri, active.review, active.comparison)
          ? [new vscode.Range(0, 0, lineCount - 1, 0)]
          : [],
    };
  }

  private commentOf(thread: ThreadRef, comment: Comment, preface: string): NativeComment {
    const { name, detail, body } = present(comment);
    const ref = { ...thread, comment: comment.id };
    const time = Date.parse(comment.timestamp ?? '');
    return (
      this.editing.get(JSON.stringify(ref)) ?? {
        ref,
        author: { name },
        label: detail || undefined,
        body: inertMarkdown(preface + body),
        mode: vscode.CommentMode.Preview,
        timestamp: Number.isNaN(time) ? undefined : new Date(time),
        contextValue: suggestionIn(body) ? 'suggestion' : 'plain',
      }
    );
  }

  private update(
    key: string,
    uri: vscode.Uri,
    ref: ThreadRef,
    thread: Thread,
    place: Place | undefined,
  ): void {
    const { Collapsed, Expanded } = vscode.CommentThreadCollapsibleState;
    // An outdated thread is on the file as a whole, never on a line that may be the wrong one.
    const lines = place ? place.range : { startLine: 1, endLine: 1 };
    const range = lines && new vscode.Range(lines.startLine - 1, 0, lines.endLine - 1, 0);
    const isResolved = thread.state === 'resolved';
    const asked = this.asking.stateOf(ref.review, thread);
    const former = !lines || place?.range?.isChanged ? formerLineOf(thread) : '';
    const comments = thread.comments.map((comment, at) =>
      this.commentOf(ref, comment, at === 0 ? former : ''),
    );
    const label = [
      [numberOf(thread), ...thread.tags.map(tag => `/${tag}`)].join(' '),
      !lines && 'Outdated',
      place?.range?.isChanged && 'Changed',
      isResolved && 'Resolved',
      asked && (asked.failure ? `Failed: ${asked.failure}` : `Waiting for ${asked.agent}…`),
    ]
      .filter(Boolean)
      .join(' · ');

    const drawn = this.drawn.get(key) ?? {
      ref,
      signature: '',
      native: this.controller.createCommentThread(uri, range as vscode.Range, []),
    };
    const { native } = drawn;
    this.drawn.set(key, drawn);
    if (drawn.state !== thread.state) native.collapsibleState = isResolved || !lines ? Collapsed : Expanded;
    drawn.state = thread.state;
    if (this.toExpand?.review === ref.review && this.toExpand.thread === ref.thread)
      [native.collapsibleState, this.toExpand] = [Expanded, undefined];
    const signature = JSON.stringify([former, thread.comments, comments.map(({ mode }) => mode)]);
    if (signature !== drawn.signature) [native.comments, drawn.signature] = [comments, signature];
    if (native.label !== label) native.label = label;
    native.range = range;
    native.state = isResolved ? vscode.CommentThreadState.Resolved : vscode.CommentThreadState.Unresolved;
    native.contextValue = `thread ${isResolved ? 'resolved' : 'unresolved'}${place?.range && place.side === 'head' && !isResolved ? ' changeable' : ''}`;
  }
}
