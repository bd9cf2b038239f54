import { escapeMarkdown, type TextStyle } from '../../../src/api';
import { isClosed, type Task } from '../contract';
import type { TaskGraph } from '../model/graph';
import type { Roadmap, RoadmapGroup } from '../model/roadmap';
import type { TaskFolder } from '../store/folder';

/** The task JSON of the Beans CLI. Undefined keys are left out when it is printed. */
export interface CliTask extends Pick<
  Task,
  'id' | 'path' | 'title' | 'status' | 'type' | 'priority' | 'etag'
> {
  slug?: string;
  tags?: string[];
  created_at: string;
  updated_at: string;
  order?: string;
  body?: string;
  parent?: string;
  blocking?: string[];
  blocked_by?: string[];
}

export interface ShownTask extends CliTask {
  open_blockers?: string[];
  implicit_status?: string;
  implicit_status_from?: string;
  children?: string[];
}

const unlessEmpty = <Value extends string | string[]>(value: Value): Value | undefined =>
  value.length > 0 ? value : undefined;

export function cliTask(task: Task, folder: TaskFolder, withBody = true): CliTask {
  return {
    id: task.id,
    slug: unlessEmpty(task.slug),
    path: folder.inFolder(task.path),
    title: task.title,
    status: task.status,
    type: task.type,
    priority: task.priority,
    tags: unlessEmpty(task.tags),
    created_at: task.createdAt,
    updated_at: task.updatedAt,
    order: unlessEmpty(task.order),
    body: withBody ? unlessEmpty(task.body) : undefined,
    parent: unlessEmpty(task.parent),
    blocking: unlessEmpty(task.blocking),
    blocked_by: unlessEmpty(task.blockedBy),
    etag: task.etag,
  };
}

export function shownTask(task: Task, folder: TaskFolder, graph: TaskGraph): ShownTask {
  const { openBlockers, implicitStatus, implicitStatusFrom, children } = graph.standingOf(task);
  return {
    ...cliTask(task, folder),
    open_blockers: openBlockers,
    implicit_status: implicitStatus,
    implicit_status_from: implicitStatusFrom,
    children,
  };
}

function statusOf(task: CliTask, style: TextStyle): string {
  if (isClosed(task) || task.status === 'draft') return style.dim(task.status);
  return task.status === 'in-progress' ? style.yellow(task.status) : style.green(task.status);
}

function priorityOf({ priority }: CliTask, style: TextStyle): string {
  if (priority === 'normal') return '';
  return priority === 'critical' || priority === 'high' ? style.red(priority) : style.dim(priority);
}

export function formatList(tasks: readonly CliTask[], style: TextStyle): string {
  if (tasks.length === 0) return 'No tasks.';
  return style.table(
    tasks.map(task => [
      task.id,
      statusOf(task, style),
      task.type,
      priorityOf(task, style),
      [task.title, ...(task.tags ?? []).map(tag => style.dim(`#${tag}`))].join(' '),
    ]),
  );
}

export function formatTask(task: ShownTask, style: TextStyle): string {
  const facts = Object.entries({
    status: statusOf(task, style),
    inherits: task.implicit_status && `${task.implicit_status} from ${task.implicit_status_from}`,
    'waits for': task.open_blockers?.join(', '),
    type: task.type,
    priority: task.priority,
    tags: task.tags?.join(', '),
    parent: task.parent,
    children: task.children?.join(', '),
    blocking: task.blocking?.join(', '),
    'blocked by': task.blocked_by?.join(', '),
    updated: task.updated_at,
    etag: task.etag,
  }).flatMap(([name, value]) => (value ? [[style.dim(name), value]] : []));
  return `${style.bold(`${task.id}  ${task.title}`)}\n${style.table(facts)}\n${task.body ?? ''}\n`;
}

/** Markdown. Without `linkPrefix`, ids are not links. */
export function formatRoadmap({ milestones, unscheduled }: Roadmap<CliTask>, linkPrefix?: string): string {
  const named = ({ id, title, path }: CliTask): string =>
    `${escapeMarkdown(title)} (${linkPrefix === undefined ? id : `[${id}](${linkPrefix}/${encodeURI(path)})`})`;
  const list = (tasks: readonly CliTask[] = []): string =>
    tasks
      .map(task => `- [${isClosed(task) ? 'x' : ' '}] ${escapeMarkdown(task.type)}: ${named(task)}`)
      .join('\n');
  const group = (heading: string, { epics = [], other }: RoadmapGroup<CliTask>): string[] => [
    `## ${heading}`,
    ...epics.flatMap(({ epic, items }) => [`### Epic: ${named(epic)}`, list(items)]),
    other && epics.length > 0 ? '### Other' : '',
    list(other),
  ];
  return [
    '# Roadmap',
    ...milestones.flatMap(entry => group(`Milestone: ${named(entry.milestone)}`, entry)),
    ...(unscheduled ? group('No milestone', unscheduled) : []),
  ]
    .filter(Boolean)
    .join('\n\n');
}
