// The buttons of a task's page. Sections are ordered by id, so these follow those that start a run.
import {
  WorkbenchError,
  answered,
  html,
  isOpenTask,
  type Html,
  type PageSection,
  type PluginContext,
} from '../../src/api';
import { AgentLauncher } from '../agent-launcher/contract';
import { holderFinder } from './claim';
import { isClosed, type Task } from './contract';
import { TaskDialogs } from './dialogs';
import { canHaveChildren } from './model/vocabulary';
import { isDisposable, type TaskService } from './service';

const START = 'Start in This Checkout';
const START_HINT = 'An agent works on this in a terminal, and changes your own files as it goes';

function button(event: string, label: string, hint?: string): Html {
  return html`<button class="secondary" data-event="${event}" ${hint && html`data-hover="${hint}"`}>${label}</button>`;
}

/** Its live value says whether to offer an agent in the row. */
export function buttonsSection(ctx: PluginContext<unknown>, service: TaskService): PageSection<boolean> {
  const dialogs = new TaskDialogs(ctx, service);
  const canStart = (task: Task): boolean =>
    !isClosed(task) && Boolean(ctx.useOptional(AgentLauncher)) && !holderFinder(ctx)(`task:${task.id}`);

  async function more(task: Task): Promise<unknown> {
    const choices: [label: string, run: () => unknown, isOffered?: boolean][] = [
      ['Edit', () => ctx.ui.openSource(task.path)],
      ['Rename…', () => dialogs.rename(task)],
      ['Add Child…', () => dialogs.create({ parent: task }), canHaveChildren(task.type)],
      ['Set Parent…', () => dialogs.setParent([task]), task.type !== 'milestone'],
      ['Edit Blocking…', () => dialogs.editBlocking(task)],
      ['Edit Tags…', () => dialogs.editTags([task])],
      [START, () => dialogs.start(task), canStart(task)],
      ['Delete…', () => dialogs.delete([task]), isDisposable(task)],
    ];
    const offered = choices.flatMap(([label, value, isOffered = true]) =>
      isOffered ? { label, value } : [],
    );
    return answered(await ctx.ui.pick(task.title, offered))();
  }

  const events: Record<string, (task: Task) => Promise<unknown>> = {
    start: task => dialogs.start(task),
    complete: task => service.update(task.id, { status: 'completed' }),
    reopen: task => dialogs.reopen([task]),
    more,
  };

  return {
    id: 'task-more',
    place: 'header',
    appliesTo: page => page.item?.kind === 'task',
    async load({ page }) {
      const task = page.item?.data as Task;
      // A parent's work is in its children.
      return canStart(task) && (await service.relations()).childrenOf(task).every(isClosed);
    },
    render: ({ page }, offersStart) =>
      html`<div class="task-buttons">${[
        offersStart && button('start', START, START_HINT),
        isClosed(page.item?.data as Task) ? button('reopen', 'Reopen') : button('complete', 'Complete'),
        button('more', 'More…'),
      ]}</div>`,
    async handle({ name, block }) {
      if (!Object.hasOwn(events, name))
        throw new WorkbenchError('invalid-input', `A task has no button "${name}".`);
      await events[name]?.(await service.get(block.page.item?.id ?? ''));
    },
  };
}

/** A task of another source has only this of our buttons. */
export function startSection(ctx: PluginContext<unknown>, service: TaskService): PageSection<boolean> {
  return {
    id: 'task-more-start',
    place: 'header',
    appliesTo: ({ item }) =>
      Boolean(
        item &&
        item.kind !== 'task' &&
        isOpenTask(item) &&
        item.endLine === undefined &&
        !item.external &&
        ctx.useOptional(AgentLauncher),
      ),
    load: ({ page }) => holderFinder(ctx)(page.item?.key ?? '') !== undefined,
    render: (_block, isHeld) =>
      isHeld ? html`` : html`<div class="task-buttons">${button('start', START, START_HINT)}</div>`,
    handle: ({ block }) => new TaskDialogs(ctx, service).start({ id: block.page.item?.key ?? '' }),
  };
}
