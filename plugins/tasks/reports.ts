// What the chat commands and their palette twins answer. No model is involved.
import type { PluginContext } from '../../src/api';
import type { Answer, AnswerEntry } from '../chat/contract';
import { isClosed, type Task } from './contract';
import { otherTasks, type OtherTask } from './model/cards';
import type { TaskFilter } from './model/filter';
import type { TaskGraph } from './model/graph';
import type { TaskSearch } from './model/search';
import { sortTasks } from './model/sorting';
import type { TaskService } from './service';
import type { TaskSettings } from './settings';
import type { TaskConfig } from './store/config';

interface Facts {
  graph: TaskGraph;
  config: TaskConfig;
  search: TaskSearch;
  prompt: string;
  staleDays: number;
  others(filter?: TaskFilter): Promise<OtherTask[]>;
}

const DAY_MS = 86_400_000;
const COMMIT_TYPES: Record<string, string> = { bug: 'fix', feature: 'feat', epic: 'feat', milestone: 'feat' };

export function counted(count: number, noun = 'task'): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function entry(task: Pick<Task, 'id' | 'title' | 'path'>, ...facts: (string | false)[]): AnswerEntry {
  return { label: task.title, detail: [task.id, ...facts].filter(Boolean).join(' · '), path: task.path };
}

function active({ graph, config }: Facts): Task[] {
  const tasks = graph.tasks.filter(task => !isClosed(task) && task.status !== 'draft');
  return sortTasks(tasks, config, 'status-priority-type-title');
}

const REPORTS = {
  async summary(facts: Facts): Promise<Answer> {
    const others = (await facts.others()).map(({ item, status }) => ({ ...item, status }));
    const tasks = [...facts.graph.tasks, ...others];
    const statuses = new Set([...facts.config.status, ...tasks.map(({ status }) => status)]);
    const counts = [...statuses].flatMap(name => {
      const { length } = tasks.filter(({ status }) => status === name);
      return length > 0 ? `${length} ${name || 'without a status'}` : [];
    });
    const started = [...active(facts), ...others].filter(({ status }) => status === 'in-progress');
    return {
      text: tasks.length > 0 ? `${counted(tasks.length)}: ${counts.join(', ')}.` : 'There are no tasks.',
      entries: started.slice(0, 10).map(task => entry(task, task.status, task.priority ?? false)),
    };
  },

  priority(facts: Facts): Answer {
    const tasks = active(facts).filter(task => !facts.graph.closedAncestorOf(task));
    const isFree = (task: Task): boolean => !facts.graph.isBlocked(task);
    const top = [...tasks.filter(isFree), ...tasks.filter(task => !isFree(task))].slice(0, 8);
    return {
      text: top.length > 0 ? 'The most urgent active tasks.' : 'No task in the task folder is active.',
      entries: top.map(task => entry(task, task.status, task.priority, !isFree(task) && 'blocked')),
    };
  },

  stale({ graph, config, staleDays }: Facts): Answer {
    const ageOf = (task: Task): number => Math.floor((Date.now() - Date.parse(task.updatedAt)) / DAY_MS);
    const stale = graph.tasks.filter(task => !isClosed(task) && ageOf(task) >= staleDays);
    const oldest = sortTasks(stale, config, 'updated').reverse().slice(0, 12);
    return {
      text: `${counted(stale.length, 'open task')} untouched for ${staleDays} days or more.`,
      entries: oldest.map(task => entry(task, task.status, counted(ageOf(task), 'day'))),
    };
  },

  async search({ graph, config, search, prompt, others }: Facts): Promise<Answer> {
    if (prompt === '') return { text: 'Say what to look for, as in: /search coupon' };
    const found = [
      ...(await search.rank(sortTasks(graph.tasks, config), prompt)),
      ...(await others({ text: prompt })).map(({ item, status }) => ({ ...item, status })),
    ];
    return {
      text: `${counted(found.length)} with "${prompt}".`,
      entries: found.slice(0, 20).map(task => entry(task, task.status, task.type ?? false)),
    };
  },

  create({ config, prompt }: Facts): Answer {
    return {
      text:
        `A task needs a title and a type (${config.type.join(', ')}). It starts as ${config.defaultStatus}, ` +
        `and may have a priority (${config.priority.join(', ')}), a parent and a description.`,
      button: {
        label: prompt ? `Create "${prompt}"` : 'Create Task',
        command: 'tasks.create',
        argument: { title: prompt },
      },
    };
  },

  async commit(facts: Facts): Promise<Answer> {
    const justClosed = facts.graph.tasks.filter(
      task => task.status === 'completed' && Date.now() - Date.parse(task.updatedAt) < DAY_MS,
    );
    const likely = await facts.search.rank(
      [...sortTasks(justClosed, facts.config, 'updated'), ...active(facts)],
      facts.prompt,
    );
    const subjectFor = ({ id, type, tags: [scope], title }: Task): string =>
      `${COMMIT_TYPES[type] ?? 'chore'}${scope ? `(${scope})` : ''}: ${title} (${id})`;
    return {
      text: 'Name the task in the subject, as in type(scope): text (id).',
      entries: likely
        .slice(0, 8)
        .map(task => ({ label: subjectFor(task), detail: task.status, path: task.path })),
    };
  },
};

export type ReportName = keyof typeof REPORTS;

export const REPORT_NAMES = Object.keys(REPORTS) as ReportName[];

export async function report(
  { catalog, settings }: PluginContext<TaskSettings>,
  service: TaskService,
  name: ReportName,
  prompt: string,
): Promise<Answer> {
  const config = await service.folder.config();
  return REPORTS[name]({
    graph: await service.relations(),
    config,
    search: service.search,
    prompt: prompt.trim(),
    staleDays: settings.staleDays,
    others: async filter => otherTasks(await catalog.list(), config, await catalog.graph(), filter),
  });
}
