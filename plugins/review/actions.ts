import { WorkbenchError, type ActionCall, type PluginContext, type TextStyle } from '../../src/api';
import type { AskService } from './asking';
import type { Place } from './comparison';
import { describePlace, reviewAsMarkdown } from './describe';
import { numberOf, titleOf, type Author, type ReviewFile, type Thread } from './format';
import { OLD_STORE, importOldReviews } from './import-v1';
import type { Location, Reviews } from './reviews';
import type { Review } from './store';

const PAGE_SIZE = 50;

interface Signed {
  id: string;
  body: string;
  agent?: string;
  model?: string;
  version?: string;
}

type Summary = Pick<ReviewFile, 'sourceBranch' | 'targetBranch'> & {
  id: string;
  threads: number;
  open: number;
  active?: boolean;
};
/** `current` says where the thread's code is now: `startLine` and `endLine` are where it was written. */
type Shown = Omit<ReviewFile, 'threads'> & { threads: (Thread & { current?: Place })[]; nextOffset?: number };

function summaryOf({ id, file: { sourceBranch, targetBranch, threads } }: Review): Summary {
  return {
    id,
    sourceBranch,
    targetBranch,
    threads: threads.length,
    open: threads.filter(({ state }) => state !== 'resolved').length,
  };
}

function formatList(list: Summary[], { table, green }: TextStyle): string {
  const rows = list.map(({ id, sourceBranch, targetBranch, open, threads, active }) => [
    id,
    `${sourceBranch} → ${targetBranch}`,
    `${open} of ${threads} open`,
    active ? green('active') : '',
  ]);
  return table(rows) || 'No reviews.';
}

function formatThread(thread: Thread): string {
  return `${numberOf(thread)} ${thread.id}: ${thread.state}, ${thread.comments.length} ${thread.comments.length === 1 ? 'comment' : 'comments'}`;
}

/** The anchor is our own bookkeeping, and would only cost an agent tokens. */
function threadFor({ surface }: ActionCall, thread: Thread): Thread {
  return surface === 'mcp' ? { ...thread, anchor: undefined } : thread;
}

/** Whoever signs, or writes over MCP, is an agent. */
function authorOf({ agent, model, version }: Signed, { surface }: ActionCall): Author | undefined {
  return (agent ?? model ?? version) !== undefined || surface === 'mcp'
    ? { kind: 'agent', name: agent, model, version }
    : undefined;
}

function parseLocation(text: string, isOld: boolean | undefined): Location | undefined {
  if (text === '.') return undefined;
  const [, path, from, to = from] = /^(.+):(\d+)(?:-(\d+))?$/s.exec(text) ?? [];
  if (!path)
    throw new WorkbenchError(
      'invalid-input',
      `Give the place as FILE:LINE or FILE:FROM-TO, or "." for the whole review, not "${text}".`,
    );
  return { path, startLine: Number(from), endLine: Number(to), side: isOld ? 'base' : 'head' };
}

export function handleActions(ctx: PluginContext, reviews: Reviews, asking: AskService): void {
  const { actions, ui } = ctx;
  const { store } = reviews;

  /** An answer for a program must not be an old one. */
  async function current(id: string): Promise<Review> {
    const review = await store.get(id);
    if (review.error) throw review.error;
    return review;
  }

  actions.handle<unknown, Summary[]>('review.list', {
    async run() {
      const [all, active] = [await store.all(), await store.active()];
      const unread = all.length < (await store.ids()).length ? await ctx.catalog.problems('thread') : [];
      for (const { path, line, message } of [...unread, ...(await store.readRegistry()).problems])
        ui.notify('warning', `${path}:${line}: ${message}`);
      if (all.length === 0 && (await ctx.files.kind(OLD_STORE)) === 'folder')
        ui.notify('info', `${OLD_STORE}/ holds version 1 reviews. Copy them with "vwb review import".`);
      return all.map(review => ({ ...summaryOf(review), active: review.id === active?.id }));
    },
    format: formatList,
  });

  actions.handle<{ source: string; target: string }, Summary>('review.create', {
    run: async ({ source, target }) => summaryOf(await reviews.createChosen(source, target)),
    format: ({ id }) => `The review ${id} is active.`,
  });

  actions.handle<{ id: string }, Summary>('review.switch', {
    async run({ id }) {
      const review = await store.get(id);
      for (const { path, line, message } of (await store.readRegistry()).problems)
        ui.notify('warning', `${path}:${line}: ${message}`);
      await store.activate(review);
      return summaryOf(review);
    },
    format: ({ id }) => `The review ${id} is active.`,
  });

  actions.handle<{ id: string; force?: boolean }, Summary>('review.delete', {
    async run({ id, force }) {
      const review = await store.get(id);
      const { length } = review.file.threads;
      const message = `Delete the review ${id} with its ${length} ${length === 1 ? 'thread' : 'threads'}?`;
      if (length > 0 && !force && !(await ui.confirm({ message, accept: 'Delete' }))) {
        throw ui.canAsk
          ? new WorkbenchError('cancelled', 'Cancelled.')
          : new WorkbenchError('needs-consent', `${message} Pass --force.`);
      }
      await store.remove(review);
      return summaryOf(review);
    },
    format: ({ id }) => `Deleted ${id}.`,
  });

  actions.handle<unknown, Summary[]>('review.import', {
    async run() {
      const { imported, problems } = await importOldReviews(ctx, reviews);
      for (const { path, line, message } of problems)
        ui.notify('warning', `Not imported: ${path}:${line}: ${message}`);
      return Promise.all(imported.map(async ({ id }) => summaryOf(await store.get(id))));
    },
    format: (list, style) =>
      list.length > 0 ? formatList(list, style) : 'There is no review in .vscode/local-reviews/.',
  });

  actions.handle<{ id: string; open?: boolean; offset?: number }, Shown>('review.show', {
    async run({ id, open, offset = 0 }, call) {
      const review = await current(id);
      const comparison = await reviews.compare(review);
      const wanted = review.file.threads.filter(({ state }) => !open || state !== 'resolved');
      const end = call.surface === 'mcp' ? offset + PAGE_SIZE : wanted.length;
      const threads = await Promise.all(
        wanted.slice(offset, end).map(async thread => ({
          ...threadFor(call, thread),
          current: await comparison.place(thread),
        })),
      );
      return { ...review.file, threads, nextOffset: end < wanted.length ? end : undefined };
    },
    format: ({ threads }, { table, dim }) =>
      table(
        threads.map(thread => [
          numberOf(thread),
          thread.state === 'resolved' ? dim('resolved') : 'open',
          describePlace(thread, thread.current),
          titleOf(thread),
        ]),
      ) || 'No threads.',
  });

  actions.handle<
    { id: string },
    { path: string; oldPath?: string; status: string; binary: boolean; reviewed: boolean }[]
  >('review.files', {
    async run({ id }) {
      const review = await current(id);
      const comparison = await reviews.compare(review);
      const changes = await comparison.changes();
      return Promise.all(
        changes.map(async change => ({
          path: change.path,
          oldPath: change.oldPath,
          status: change.status,
          binary: change.isBinary,
          reviewed: await comparison.isTicked(review.file, change),
        })),
      );
    },
    format: (files, { table }) =>
      table(
        files.map(({ path, oldPath, status, binary, reviewed }) => [
          reviewed ? '✓' : ' ',
          status,
          oldPath ? `${oldPath} → ${path}` : path,
          binary ? 'binary' : '',
        ]),
      ) || 'No changes.',
  });

  actions.handle<Signed & { place: string; old?: boolean }, Thread>('review.comment', {
    async run(input, call) {
      const place = parseLocation(input.place, input.old);
      return threadFor(call, await reviews.startThread(input.id, place, input.body, authorOf(input, call)));
    },
    format: formatThread,
  });

  actions.handle<Signed & { thread: string | number }, Thread>('review.reply', {
    run: async (input, call) =>
      threadFor(call, await reviews.reply(input.id, String(input.thread), input.body, authorOf(input, call))),
    format: formatThread,
  });

  actions.handle<{ id: string; thread: string | number; reopen?: boolean }, Thread>('review.resolve', {
    run: async ({ id, thread, reopen }, call) =>
      threadFor(call, await reviews.setState(id, String(thread), reopen ? 'unresolved' : 'resolved')),
    format: formatThread,
  });

  actions.handle<{ id: string }, string>('review.export', {
    async run({ id }) {
      const review = await current(id);
      return reviewAsMarkdown(review.file, await reviews.compare(review));
    },
    format: markdown => markdown,
  });

  actions.handle<
    { id: string; thread?: string | number; agent?: string },
    { agent: string; replies: number }
  >('review.ask', {
    run({ id, thread, agent }, { signal, progress }) {
      progress('Waiting for the agent');
      return asking.ask(id, thread?.toString(), { agent, signal });
    },
    format: ({ agent, replies }) => `${agent} wrote ${replies} ${replies === 1 ? 'comment' : 'comments'}.`,
  });
}
