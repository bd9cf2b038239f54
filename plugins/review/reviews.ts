import { randomBytes } from 'node:crypto';
import { isAbsolute } from 'node:path';
import { WorkbenchError, codeOf, token, type PluginContext } from '../../src/api';
import { Git, type GitService } from '../git/contract';
import { Tags } from '../tags/contract';
import type { LineRange } from './anchors';
import { tasksThatWrote } from './authorship';
import { Comparison, type Side } from './comparison';
import { fileOf, numberOf, type Author, type Comment, type ReviewFile, type Thread } from './format';
import { Store, type Review } from './store';
import { applySuggestion, suggestionIn } from './suggestions';

export const ReviewsToken = token<Reviews>('review.reviews');

const MAX_BODY_BYTES = 64 * 1024;

export interface Location extends LineRange {
  path: string;
  side: Side;
}

function newId(prefix: 't' | 'c'): string {
  return `${prefix}-${Date.now().toString(36)}-${randomBytes(3).toString('hex')}`;
}

/** By id, or by the number that is shown. */
export function threadIn(file: ReviewFile, name: string): Thread {
  const number = Number(/^#?(\d+)$/.exec(name)?.[1]);
  const thread = file.threads.find(({ id }) => id === name) ?? file.threads.find(({ seq }) => seq === number);
  if (thread) return thread;
  throw new WorkbenchError('not-found', `This review has no thread "${name}". It may have been deleted.`);
}

function commentIn(thread: Thread, id: string): Comment {
  const comment = thread.comments.find(candidate => candidate.id === id);
  if (comment) return comment;
  throw new WorkbenchError(
    'not-found',
    `The thread ${numberOf(thread)} has no comment "${id}". It may have been deleted.`,
  );
}

/** A thread's tags are its comments', and any that were put on it directly. */
function retag(thread: Thread, removed: readonly string[] = []): void {
  const inComments = thread.comments.flatMap(({ tags }) => (Array.isArray(tags) ? tags : []));
  thread.tags = [
    ...new Set([
      ...thread.tags.filter(tag => !removed.includes(tag) || inComments.includes(tag)),
      ...inComments,
    ]),
  ];
}

/** Everything that can be done to a review, whichever host asks. */
export class Reviews {
  readonly store: Store;
  readonly git: GitService;

  constructor(private readonly ctx: PluginContext) {
    this.store = new Store(ctx);
    this.git = ctx.use(Git);
  }

  async compare({ file, run }: Review): Promise<Comparison> {
    return run ? Comparison.ofRun(this.ctx, this.git, run) : Comparison.of(this.ctx, this.git, file);
  }

  /** Makes it the active one. */
  async create(source: string, target: string): Promise<Review> {
    const sourceBranch = source === 'HEAD' ? await this.git.currentBranch() : source;
    const [sourceCommit, targetCommit] = [
      await this.git.commitOf(sourceBranch),
      await this.git.commitOf(target),
    ];
    await this.git.mergeBase(sourceBranch, target);
    const review = await this.store.add({
      version: 2,
      sourceBranch,
      targetBranch: target,
      sourceCommit,
      targetCommit,
      seqCounter: 0,
      threads: [],
    });
    await this.store.activate(review);
    return review;
  }

  /** As `create`, for a person who chose both sides and may have mixed them up. */
  async createChosen(source: string, target: string): Promise<Review> {
    const review = await this.create(source, target);
    const warning = await this.mixUpIn(review.file);
    if (warning) this.ctx.ui.notify('warning', warning);
    return review;
  }

  private async mixUpIn({ sourceBranch, targetBranch }: ReviewFile): Promise<string | undefined> {
    const current = await this.git.currentBranch().catch(() => undefined);
    const [source, target] = [sourceBranch, targetBranch].map(ref =>
      ref === 'HEAD' ? current : ref.replace(/^(refs\/)?heads\//, ''),
    );
    if (source === target)
      return `${source} is compared with itself, so this review shows no commits, only uncommitted changes. Name another base to review a branch.`;
    if (source === current) return undefined;
    return (await this.git.mergeBase(sourceBranch, targetBranch)) === (await this.git.commitOf(sourceBranch))
      ? `${sourceBranch} has no commit that ${targetBranch} lacks, so this review is empty. Name the branch first and its base second.`
      : undefined;
  }

  async activeOrNew(): Promise<Review> {
    const active = await this.store.activeHere();
    if (active) return active;
    const branch = await this.git.currentBranch();
    return this.create(branch, (await this.git.defaultBranch()) ?? branch);
  }

  /** Without a location, the thread is about the whole review. */
  async startThread(
    id: string,
    location: Location | undefined,
    text: string,
    author?: Author,
  ): Promise<Thread> {
    const comment = await this.compose(text, author);
    const place = location && (await this.anchor(await this.store.get(id), location));
    const threadId = newId('t');
    return this.store.update(id, file => {
      const thread: Thread = {
        id: threadId,
        // Right below the id, so that git's merge by lines cannot give one thread's state to another without a conflict.
        state: 'unresolved',
        seq: ++file.seqCounter,
        ...place,
        tags: comment.tags ?? [],
        comments: [comment],
      };
      file.threads.push(thread);
      return thread;
    });
  }

  async reply(id: string, name: string, text: string, author?: Author): Promise<Thread> {
    const comment = await this.compose(text, author);
    if (suggestionIn(comment.body)) comment.suggestedFor = await this.hashOfLines(id, name);
    return this.change(id, name, thread => {
      thread.comments.push({ ...comment, replyTo: thread.comments.at(-1)?.id });
      retag(thread);
    });
  }

  async editComment(id: string, name: string, commentId: string, text: string): Promise<Thread> {
    const { body, tags } = await this.compose(text, { kind: 'human' });
    return this.change(id, name, thread => {
      const comment = commentIn(thread, commentId);
      const removed = comment.tags;
      Object.assign(comment, { body, tags });
      retag(thread, removed);
    });
  }

  /** A thread goes with its last comment. */
  deleteComment(id: string, name: string, commentId: string): Promise<Thread> {
    return this.change(id, name, (thread, file) => {
      const comment = commentIn(thread, commentId);
      thread.comments = thread.comments.filter(other => other !== comment);
      for (const other of thread.comments) if (other.replyTo === commentId) other.replyTo = comment.replyTo;
      retag(thread, comment.tags);
      if (thread.comments.length === 0) file.threads = file.threads.filter(other => other !== thread);
    });
  }

  deleteThread(id: string, name: string): Promise<Thread> {
    return this.change(
      id,
      name,
      (thread, file) => (file.threads = file.threads.filter(other => other !== thread)),
    );
  }

  setState(id: string, name: string, state: Thread['state']): Promise<Thread> {
    return this.change(id, name, thread => (thread.state = state));
  }

  async tick(id: string, path: string, isTicked: boolean): Promise<void> {
    const comparison = await this.compare(await this.store.get(id));
    const change = (await comparison.changes()).find(candidate => candidate.path === path);
    const snapshot = isTicked && change ? await comparison.snapshot(change) : undefined;
    await this.store.update(id, file => {
      const others = Object.entries(file.reviewedFileSnapshots ?? {}).filter(([other]) => other !== path);
      const snapshots = snapshot ? [...others, [path, snapshot] as const] : others;
      const paths = [
        ...(file.reviewedFiles ?? []).filter(other => other !== path),
        ...(snapshot ? [path] : []),
      ];
      file.reviewedFiles = paths.length > 0 ? paths : undefined;
      file.reviewedFileSnapshots = snapshots.length > 0 ? Object.fromEntries(snapshots) : undefined;
    });
  }

  /** Changes the working file, and resolves the thread. */
  async applySuggestion(id: string, name: string, commentId: string): Promise<Thread> {
    const review = await this.store.get(id);
    const thread = threadIn(review.file, name);
    const { body, suggestedFor } = commentIn(thread, commentId);
    const suggestion = suggestionIn(body);
    const comparison = await this.compare(review);
    const place = await comparison.place(thread);
    if (!suggestion || place?.side !== 'head')
      throw new WorkbenchError('no-suggestion', 'This comment suggests no change to the new side of a file.');
    if (!comparison.folder)
      throw new WorkbenchError(
        'not-checked-out',
        `Check out "${review.file.sourceBranch}" to change its files.`,
      );
    const change = (text = ''): string => applySuggestion(text, thread, suggestion, suggestedFor);
    await comparison.edit(place.path, change);
    return this.setState(id, name, 'resolved');
  }

  private async hashOfLines(id: string, name: string): Promise<string | undefined> {
    const review = await this.store.get(id);
    const comparison = await this.compare(review);
    const place = await comparison.place(threadIn(review.file, name));
    return place?.range && (await comparison.lines(place.path, place.side))?.hashOf(place.range);
  }

  private change(
    id: string,
    name: string,
    edit: (thread: Thread, file: ReviewFile) => unknown,
  ): Promise<Thread> {
    return this.store.update(id, file => {
      const thread = threadIn(file, name);
      edit(thread, file);
      return thread;
    });
  }

  private async compose(text: string, author: Author | undefined): Promise<Comment> {
    if (Buffer.byteLength(text) > MAX_BODY_BYTES)
      throw new WorkbenchError('too-large', 'A comment may hold 64 KiB at most. Shorten it.');
    const { body, tags } = (await this.ctx.useOptional(Tags)?.extract(text)) ?? { body: text, tags: [] };
    if (body.trim() === '')
      throw new WorkbenchError('invalid-input', 'The comment is empty. Write something besides tags.');
    return {
      id: newId('c'),
      body,
      timestamp: new Date().toISOString(),
      author: author ?? { kind: 'human', name: await this.git.userName() },
      tags: tags.length > 0 ? tags : undefined,
    };
  }

  private async anchor(
    review: Review,
    { side, startLine, endLine, ...given }: Location,
  ): Promise<Partial<Thread>> {
    const named = fileOf({
      filePath: isAbsolute(given.path) ? this.ctx.files.relative(given.path) : given.path,
    });
    if (named === undefined)
      throw new WorkbenchError('outside-project', `Give "${given.path}" as a path inside the project.`);
    const comparison = await this.compare(review);
    if (side === 'base' && comparison.obstacle) throw comparison.obstacle;
    const changes = side === 'base' ? await comparison.changes() : [];
    const path = changes.find(change => change.path === named)?.oldPath ?? named;
    const lines = await comparison.lines(path, side);
    const where =
      side === 'base'
        ? 'at the merge base'
        : comparison.folder
          ? 'in the working tree'
          : `on ${review.file.sourceBranch}`;
    if (!lines) {
      await comparison.text(path, side).catch((error: unknown) => {
        if (codeOf(error) === 'bad-encoding') throw error;
      });
      throw new WorkbenchError(
        'not-found',
        `There is no text file "${path}" ${where}. Paths start at the project's root.`,
      );
    }
    if (endLine < startLine)
      throw new WorkbenchError('invalid-input', `Give the first line first: ${endLine}-${startLine}.`);
    if (startLine < 1 || endLine > lines.raw.length) {
      throw new WorkbenchError('invalid-input', `"${path}" has lines 1 to ${lines.raw.length} ${where}.`);
    }
    const anchor = { ...lines.anchor({ startLine, endLine }), commit: comparison.tip };
    const isWrittenHere = side === 'head' && comparison.isWorking && !review.run;
    const runs = (isWrittenHere && this.store.runFiles.records?.list()) || [];
    const tasks = await tasksThatWrote(this.ctx, this.git, runs, { path, startLine, endLine });
    return {
      ...(tasks.length > 0 && { tasks }),
      filePath: path,
      startLine,
      endLine,
      side: side === 'base' ? side : undefined,
      anchorText: anchor.start.text || undefined,
      anchor,
    };
  }
}
