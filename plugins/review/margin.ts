// The active review's threads beside a page in the preview. The browser part places them and takes the input.
import {
  WorkbenchError,
  html,
  type BlockEvent,
  type Html,
  type PageSection,
  type PluginContext,
} from '../../src/api';
import type { FoundRange } from './anchors';
import type { AskState, AskService } from './asking';
import { threadsOnFile } from './file-threads';
import { numberOf, present, type Thread } from './format';
import type { Reviews } from './reviews';

interface Card {
  thread: Thread;
  range: FoundRange | undefined;
  asked: AskState | undefined;
}

function renderCard({ thread, range, asked }: Card): Html {
  const { id, tags, comments } = thread;
  const isResolved = thread.state === 'resolved';
  const button = (event: string, label: string): Html =>
    html`<button class="secondary" data-event="${event}" data-value="${id}">${label}</button>`;
  const said = comments
    .map(present)
    .map(
      ({ name, detail, body }) =>
        html`<p><strong>${name}</strong> <span class="muted">${detail}</span><br><span class="thread-body">${body}</span></p>`,
    );
  const facts = [
    numberOf(thread),
    isResolved && 'resolved',
    !range && 'outdated',
    range?.isChanged && 'changed',
    ...tags.map(tag => `/${tag}`),
  ]
    .filter(Boolean)
    .join(' · ');
  const status =
    asked &&
    html`<p class="${asked.failure ? 'problem' : 'muted'}" role="status">${asked.failure ?? `Waiting for ${asked.agent}…`}</p>`;
  const buttons = isResolved
    ? button('reopen', 'Reopen')
    : [
        html`<button class="secondary" data-reply="${id}">Reply</button>`,
        button('ask', 'Ask Agent'),
        button('resolve', 'Resolve'),
      ];
  const lines = range && html` data-from="${range.startLine}" data-to="${range.endLine}"`;
  return html`<article class="thread${isResolved && ' resolved'}" data-thread="${id}"${lines}><p class="muted">${facts}</p>${isResolved ? said[0] : said}${status}<div class="thread-buttons">${buttons}</div></article>`;
}

export function marginSection(ctx: PluginContext, reviews: Reviews, asking: AskService): PageSection<Card[]> {
  async function startThread({ values, block: { page } }: BlockEvent): Promise<void> {
    const review = await reviews.activeOrNew();
    const comparison = await reviews.compare(review);
    if (!comparison.isWorking) {
      throw new WorkbenchError(
        'not-checked-out',
        `The active review is of "${review.file.sourceBranch}", which is not checked out here. Switch reviews first.`,
      );
    }
    // A block's lines may end in a blank one.
    const lines = (await comparison.lines(page.path, 'head'))?.raw ?? [];
    const startLine = Number(values.from?.text);
    let endLine = Math.min(Number(values.to?.text), lines.length);
    while (endLine > startLine && lines[endLine - 1]?.trim() === '') endLine--;
    if (!Number.isInteger(startLine) || !Number.isInteger(endLine))
      throw new WorkbenchError('invalid-input', 'Select some text first.');
    const thread = await reviews.startThread(
      review.id,
      { path: page.path, side: 'head', startLine, endLine },
      values.body?.text ?? '',
    );
    asking.commented$.next({ review: review.id, thread: thread.id });
  }

  return {
    id: 'review-margin',
    place: 'footer',
    appliesTo: ({ path }) => path.endsWith('.md'),
    async load({ page }) {
      const review = await reviews.store.activeHere();
      if (!review) return [];
      const cards = (await threadsOnFile(ctx, reviews, review, page.path)).map(found => ({
        ...found,
        asked: asking.stateOf(review.id, found.thread),
      }));
      return cards.sort((a, b) => (a.range?.startLine ?? 0) - (b.range?.startLine ?? 0));
    },
    render: (_block, cards = []) =>
      html`<aside class="review-margin" aria-label="Review threads">${cards.map(renderCard)}</aside>`,
    async handle(event) {
      if (event.name === 'comment') return startThread(event);
      const { id } = await reviews.activeOrNew();
      const thread = event.values.value?.text ?? '';
      if (event.name === 'ask') await asking.ask(id, thread, { signal: event.call.signal });
      else if (event.name !== 'reply')
        await reviews.setState(id, thread, event.name === 'resolve' ? 'resolved' : 'unresolved');
      else
        asking.commented$.next({
          review: id,
          thread: (await reviews.reply(id, thread, event.values.body?.text ?? '')).id,
        });
    },
  };
}
