// The runs of an item, and the button that starts one, at the top of its page.
import { WorkbenchError, html, isOpenTask, type Html, type PageSection } from '../../src/api';
import { RUN_KIND, describeRun, isOpen, needsPerson, type Run } from '../run-records/contract';
import type { Parts } from './parts';

const MAX_FINISHED = 3;

function chipOf(run: Run): Html {
  const tone = needsPerson(run) ? 'needs-person' : isOpen(run) ? 'open' : 'over';
  return html`<button class="run-chip ${tone}" data-event="open" data-value="${run.id}" data-hover="Open ${run.id}">${describeRun(run)}</button>`;
}

export function runsSection({ ctx, records }: Parts): PageSection<Run[]> {
  async function open(id: string): Promise<void> {
    for (const item of await ctx.catalog.find(`${RUN_KIND}:${id}`)) await ctx.catalog.open(item);
  }

  return {
    id: 'task-runs',
    place: 'header',
    appliesTo: ({ item }) => item !== undefined,
    load({ page }) {
      // A launch in a terminal has its chip beside the button that started it.
      const runs = records
        .list()
        .filter(run => run.subject === page.item?.key && (run.prepared || page.item?.role === 'task'));
      return [
        ...runs.filter(isOpen),
        ...runs
          .filter(run => !isOpen(run))
          .slice(-MAX_FINISHED)
          .reverse(),
      ];
    },
    render({ page: { item } }, runs = []) {
      const canStart = item && isOpenTask(item) && !item.external && !runs.some(isOpen);
      if (!canStart && runs.length === 0) return html``;
      const hint = 'An agent works on this unattended, on a branch of its own, for you to review and merge';
      const start = html`<button class="secondary" data-event="start" ${item?.endLine && html`aria-label="Start ${item.title}"`} data-hover="${hint}">${item?.endLine ? 'Start' : 'Run in Worktree'}</button>`;
      return html`<span class="run-chips">${canStart && start}${runs.map(chipOf)}</span>`;
    },
    async handle({ name, values, block, call }) {
      if (name === 'open') return open(values.value?.text ?? '');
      if (name !== 'start') throw new WorkbenchError('invalid-input', `There is no button "${name}".`);
      await ctx.actions.run('run.start', { item: block.page.item?.key }, call);
    },
  };
}
