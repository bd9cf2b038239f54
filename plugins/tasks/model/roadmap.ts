import { isClosed, type Task } from '../contract';
import { filterTasks } from './filter';
import type { TaskGraph } from './graph';
import { sortTasks } from './sorting';
import type { Vocabulary } from './vocabulary';

export interface RoadmapGroup<Entry> {
  epics?: { epic: Entry; items?: Entry[] }[];
  other?: Entry[];
}

export interface Roadmap<Entry> {
  milestones: ({ milestone: Entry } & RoadmapGroup<Entry>)[];
  unscheduled?: RoadmapGroup<Entry>;
}

export interface RoadmapOptions {
  includeDone?: boolean;
  /** These two choose among milestones. */
  status?: string[];
  noStatus?: string[];
}

/** Work at any depth is listed under its nearest epic, or else its milestone. Empty groups are left out. */
export function roadmapOf<Entry>(
  graph: TaskGraph,
  vocabulary: Vocabulary,
  { includeDone, status, noStatus }: RoadmapOptions,
  show: (task: Task) => Entry,
): Roadmap<Entry> {
  const sorted = sortTasks(graph.tasks, vocabulary);
  const isGroup = ({ type }: Task): boolean => type === 'milestone' || type === 'epic';
  const members = new Map<Task | undefined, Task[]>();
  for (const task of sorted.filter(({ type }) => type !== 'milestone')) {
    if (task.type !== 'epic' && !includeDone && isClosed(task)) continue;
    const owner = graph
      .ancestorsOf(task)
      .find(task.type === 'epic' ? up => up.type === 'milestone' : isGroup);
    if (!members.get(owner)?.push(task)) members.set(owner, [task]);
  }
  const groupOf = (owner: Task | undefined): RoadmapGroup<Entry> => {
    const own = members.get(owner) ?? [];
    const epics = own
      .filter(task => task.type === 'epic' && (members.has(task) || includeDone || !isClosed(task)))
      .map(epic => ({ epic: show(epic), items: members.get(epic)?.map(show) }));
    const other = own.filter(task => task.type !== 'epic').map(show);
    return { ...(epics.length > 0 && { epics }), ...(other.length > 0 && { other }) };
  };
  const milestones = filterTasks(graph, { type: ['milestone'], status, noStatus }, sorted)
    .map(milestone => ({ milestone, group: groupOf(milestone) }))
    .filter(({ milestone, group }) => group.epics || group.other || includeDone || !isClosed(milestone))
    .map(({ milestone, group }) => ({ milestone: show(milestone), ...group }));
  const unscheduled = groupOf(undefined);
  const isChosen = status?.length || noStatus?.length;
  return { milestones, ...(!isChosen && (unscheduled.epics || unscheduled.other) && { unscheduled }) };
}
