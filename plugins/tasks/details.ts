// The header of a task's page: its state and its relations.
import {
  WorkbenchError,
  html,
  type Html,
  type Item,
  type PageSection,
  type PluginContext,
} from '../../src/api';
import { holderFinder } from './claim';
import { isClosed, type Task } from './contract';
import { TaskDialogs } from './dialogs';
import type { TaskGraph } from './model/graph';
import { sortTasks } from './model/sorting';
import { VALUE_FIELDS } from './model/vocabulary';
import type { TaskService } from './service';
import type { TaskConfig } from './store/config';

interface Live {
  graph: TaskGraph;
  config: TaskConfig;
  /** Who else holds it, as a phrase. */
  holder: string | undefined;
}

const MAX_RELATED = 50;

function stateOf(task: Task, { graph, holder }: Live): Html | undefined {
  const note = (state: string, text: string): Html =>
    html`<span class="task-state" data-state="${state}">${text}</span>`;
  if (isClosed(task)) return undefined;
  const closed = graph.closedAncestorOf(task);
  if (closed) return note('closed', `Inherits "${closed.status}" from ${closed.id}`);
  if (graph.isBlocked(task))
    return note('blocked', `Blocked by ${[...new Set(graph.openBlockersOf(task))].join(', ')}`);
  if (holder)
    return note('closed', holder.replace(/^./, first => first.toUpperCase()).replace(/ \(.*\)$/, ''));
  return graph.isReady(task) ? note('ready', 'Ready') : undefined;
}

function datesOf({ createdAt, updatedAt }: Task): Html | false {
  const spelled = (time: string): string =>
    new Date(time).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'short' });
  return (
    !Number.isNaN(Date.parse(updatedAt)) &&
    html`<time class="muted" datetime="${updatedAt}" data-hover="Created ${spelled(createdAt)}">Updated ${spelled(updatedAt)}</time>`
  );
}

function relationsOf(task: Task, { graph, config }: Omit<Live, 'holder'>): Html {
  const row = (name: string, tasks: readonly Task[], written: string[] = []): Html | false => {
    const missing = written.filter(id => id !== '' && !graph.get(id));
    const related = sortTasks(tasks, config)
      .slice(0, MAX_RELATED)
      .map(
        other =>
          html`<li class="${isClosed(other) ? 'task-closed' : ''}"><a href="#" data-link="task:${other.id}">${other.title || other.id}</a> <span class="muted">${other.status}</span></li>`,
      );
    return (
      tasks.length + missing.length > 0 &&
      html`<dt>${name}</dt><dd><ul>${related}${missing.map(id => html`<li>${id} <span class="muted">missing</span></li>`)}${tasks.length > MAX_RELATED && html`<li class="muted">and ${tasks.length - MAX_RELATED} more</li>`}</ul></dd>`
    );
  };
  const children = graph.childrenOf(task);
  const rows = [
    row('Parent', graph.ancestorsOf(task).slice(0, 1), [task.parent]),
    row('Blocked by', graph.blockersOf(task), task.blockedBy),
    row('Blocks', graph.blockedBy(task), task.blocking),
    row(`Children (${children.filter(isClosed).length}/${children.length})`, children),
  ];
  return html`${rows.some(Boolean) && html`<dl class="task-relations">${rows}</dl>`}`;
}

export function detailsSection(ctx: PluginContext<unknown>, service: TaskService): PageSection<Live> {
  return {
    id: 'task-details',
    place: 'header',
    appliesTo: page => page.item?.kind === 'task',
    load: async ({ page }) => ({
      graph: await service.relations(),
      config: await service.folder.config(),
      holder: holderFinder(ctx)(page.item?.key ?? ''),
    }),
    render({ page }, live) {
      const task = page.item?.data as Task;
      const values = VALUE_FIELDS.map(
        field =>
          html`<button class="task-value" data-event="${field}" data-${field}="${task[field]}" title="Set ${field}" aria-label="${field}: ${task[field]}">${task[field] || `no ${field}`}</button>`,
      );
      return html`<div class="task-details">
        <div class="task-facts">
          <button class="task-value task-id" data-copy="${task.id}" title="Copy the id">${task.id}</button>
          ${values} ${live && stateOf(task, live)} ${datesOf(task)}
        </div>
      </div>`;
    },
    // Claims are left out, since they belong to one machine.
    async publish({ page }) {
      const task = page.item?.data as Task;
      const [graph, config] = [await service.relations(), await service.folder.config()];
      const live = { graph, config, holder: undefined };
      const values = VALUE_FIELDS.map(
        field =>
          task[field] &&
          html`<span class="chip task-value" data-${field}="${task[field]}">${task[field]}</span>`,
      );
      return html`<div class="task-details"><div class="task-facts">${values} ${stateOf(task, live)} ${datesOf(task)}</div>${relationsOf(task, live)}</div>`;
    },
    async handle({ name, block }) {
      const field = VALUE_FIELDS.find(known => known === name);
      if (!field) throw new WorkbenchError('invalid-input', `A task has no button "${name}".`);
      await new TaskDialogs(ctx, service).setValue(field, [await service.get(block.page.item?.id ?? '')]);
    },
  };
}

export function relationsSection(service: TaskService): PageSection<Omit<Live, 'holder'>> {
  return {
    id: 'task-relations',
    place: 'header',
    appliesTo: page => page.item?.kind === 'task',
    load: async () => ({ graph: await service.relations(), config: await service.folder.config() }),
    render: ({ page }, live) => html`${live && relationsOf(page.item?.data as Task, live)}`,
  };
}

/** The parts of another source's task, unless they are lines of this same page. */
export function partsSection({ catalog }: PluginContext<unknown>): PageSection<Item[]> {
  return {
    id: 'task-parts',
    place: 'header',
    appliesTo: ({ item }) => item?.role === 'task' && item.kind !== 'task',
    load: async ({ page }) =>
      (await catalog.graph()).childrenOf(page.item as Item).filter(({ path }) => path !== page.path),
    render(_block, parts = []) {
      const rows = parts
        .slice(0, MAX_RELATED)
        .map(
          ({ key, title, status }) =>
            html`<li><a href="#" data-link="${key}">${title}</a> <span class="muted">${status}</span></li>`,
        );
      const rest =
        parts.length > MAX_RELATED &&
        html`<li class="muted">and ${parts.length - MAX_RELATED} more parts</li>`;
      return html`${rows.length > 0 && html`<dl class="task-relations"><dt>Parts</dt><dd><ul>${rows}${rest}</ul></dd></dl>`}`;
    },
  };
}
