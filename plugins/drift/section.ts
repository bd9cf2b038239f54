import { createHash } from 'node:crypto';
import {
  WorkbenchError,
  html,
  type Html,
  type Item,
  type PageSection,
  type PluginContext,
} from '../../src/api';
import { AgentLauncher } from '../agent-launcher/contract';
import { Git } from '../git/contract';
import { canDrift } from './bases';
import type { Detector } from './detector';
import { diffsOf } from './diffs';
import { describe, isUnknown, type Drifted, type Reason } from './model';

const MAX_REASONS = 8;

interface Notice extends Drifted {
  diffOf(reason: Reason): string | undefined;
}

/** Tells whether the page showed the files as they are now. */
function digestOf({ reasons }: Drifted): string {
  const contents = reasons.map(({ basis, after }) => `${basis.name} ${after}`);
  return createHash('sha256').update(contents.join('\n')).digest('hex').slice(0, 16);
}

function renderDiff(diff: string): Html {
  const classOf = (line: string): string =>
    ({ '+': 'added', '-': 'removed', ' ': 'same' })[line.charAt(0)] ?? 'muted';
  return html`<pre class="drift-diff" tabindex="0">${diff.split('\n').map(line => html`<span class="${classOf(line)}">${line}\n</span>`)}</pre>`;
}

function renderReason(reason: Reason, { diffOf, reasons }: Notice): Html {
  const { path } = reason.basis;
  const diff = diffOf(reason);
  const sentence = html`<code>${path}</code> ${describe(reason, Infinity)}`;
  const isShort = reasons.length === 1 && (diff?.split('\n').length ?? 0) <= 15;
  return diff
    ? html`<details ${isShort && 'open'}><summary>${sentence}</summary>${renderDiff(diff)}</details>`
    : html`<p>${sentence}</p>`;
}

export function driftSection(
  ctx: PluginContext,
  detector: Detector,
  driftOf: (item: Item) => Promise<Drifted | undefined>,
): PageSection<Notice | undefined> {
  const notices = new WeakMap<Drifted, Promise<Notice>>();
  return {
    id: 'drift',
    place: 'header',
    appliesTo: ({ item }) => item !== undefined && canDrift(item),
    async load({ page: { item } }) {
      const drifted = item && (await driftOf(item));
      if (drifted && !notices.has(drifted))
        notices.set(
          drifted,
          diffsOf(ctx.use(Git), drifted.reasons, MAX_REASONS).then(diffOf => ({ ...drifted, diffOf })),
        );
      return drifted && notices.get(drifted);
    },
    render(_block, notice) {
      if (!notice) return html``;
      const more = notice.reasons.length - MAX_REASONS;
      const canAsk = ctx.useOptional(AgentLauncher) && !isUnknown(notice);
      return html`<div class="problem warning drift" role="status">
<p><strong>${isUnknown(notice) ? 'It is not known whether this still holds.' : 'This may be out of date.'}</strong></p>
${notice.reasons.slice(0, MAX_REASONS).map(reason => renderReason(reason, notice))}
${more > 0 && html`<p class="muted">and ${more} more, which the drift command lists.</p>`}
<p class="drift-buttons"><button type="button" class="secondary" data-event="confirm" data-value="${digestOf(notice)}">It still holds</button>${canAsk && html`<button type="button" class="secondary" data-event="update">Ask an agent to update it</button>`}</p></div>`;
    },
    async handle({ name, block, call, values }) {
      const [now] = values.value && block.page.item ? await detector.find([block.page.item]) : [];
      if (now && digestOf(now) !== values.value?.text)
        throw new WorkbenchError('conflict', 'The files have changed again. Read the new diff first.');
      await ctx.actions.run(
        name === 'confirm' ? 'drift.confirm' : 'drift.update',
        { id: block.page.item?.key },
        call,
      );
    },
  };
}
