// The runs of an item, and the button that starts one, at the top of its page.
import { WorkbenchError, html, isOpenTask, type Html, type PageSection } from '../../src/api';
import { RUN_KIND, describeRun, isOpen, needsPerson, type Run } from '../run-records/contract';
import type { Parts } from './parts';
import { openTasksBelow } from './work/plan';

const MAX_FINISHED = 3;

function chipOf(run: Run): Html {
  const tone = needsPerson(run) ? 'needs-person' : isOpen(run) ? 'open' : 'over';
  return html`<button class="run-chip ${tone}" data-event="open" data-value="${run.id}" data-hover="Open ${run.id}">${describeRun(run)}</button>`;
}

async function openRun({ catalog }: Parts['ctx'], id: string): Promise<void> {
  for (const item of await catalog.find(`${RUN_KIND}:${id}`)) await catalog.open(item);
}

export function runsSection({ ctx, records }: Parts): PageSection<Run[]> {
  return {
    // Sections are ordered by id. This one leads a task's row of buttons.
    id: 'task-launch',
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
      const start = html`<button class="${item?.endLine ? 'secondary' : ''}" data-event="start" ${item?.endLine && html`aria-label="Start ${item.title}"`} data-hover="${hint}">${item?.endLine ? 'Start' : 'Run in Worktree'}</button>`;
      return html`<span class="run-chips task-buttons">${canStart && start}${runs.map(chipOf)}</span>`;
    },
    async handle({ name, values, block, call }) {
      if (name === 'open') return openRun(ctx, values.value?.text ?? '');
      if (name !== 'start') throw new WorkbenchError('invalid-input', `There is no button "${name}".`);
      await ctx.actions.run('run.start', { item: block.page.item?.key }, call);
    },
  };
}

/** On an epic or a feature that has open tasks. It waits for the whole index, so it is apart from the runs. */
export function workSection({ ctx, records }: Parts): PageSection<number> {
  return {
    id: 'task-launch-all',
    place: 'header',
    appliesTo: ({ item }) => item?.role === 'task' || item?.role === 'decision',
    async load({ page: { item } }) {
      if (!item || records.list().some(run => run.work && run.subject === item.key && isOpen(run))) return 0;
      return openTasksBelow(await ctx.catalog.graph(), item).length;
    },
    render(_, count = 0) {
      const hint =
        'Each task gets an agent of its own, in order. They leave one branch for you to review and merge';
      return count > 0
        ? html`<span class="run-chips task-buttons"><button class="secondary" data-event="work" data-hover="${hint}">Work on Its ${count === 1 ? 'Task' : `${count} Tasks`}</button></span>`
        : html``;
    },
    async handle({ block, call }) {
      const { run } = await ctx.actions.run<{ run: string }>('work', { id: block.page.item?.key }, call);
      await openRun(ctx, run);
    },
  };
}
