// A Markdown task list as items, one for each box. Several tools keep their tasks so.
import type { FileSource, ParsedFile, ParserInput } from './catalog';
import type { ItemDraft, ItemLink, Phase, Status } from './items';
import { anchorOf, type Box, type Heading, type Outline } from './markdown';
import { setBox } from './text/boxes';
import { withoutLinks } from './text/links';

export interface TaskLine extends Box {
  /** Such as `2.1` or `T014`. Empty if the line has none. */
  number: string;
  /** Marked with a star. */
  isOptional: boolean;
  /** The nearest heading above. */
  heading: Heading | undefined;
  /** All its lines. */
  text: string;
}

export interface TaskListFormat {
  /** The id of what the list belongs to. A task's id is `OWNER/NUMBER`, or `OWNER/its-first-words` without a number. */
  owner: string;
  /** The key of that item. */
  parent: string;
  /** The kind of the tasks. */
  kind: string;
  /** The mark of a task that is under way, if the format has one. */
  activeMark?: string;
  /** What else the task refers to. */
  linksOf?(task: TaskLine, all: readonly TaskLine[]): Omit<ItemLink, 'line'>[];
}

/** Before a number: emphasis, a bracket, the word "Task", or the sign that an agent adds when it is done. */
const BEFORE_NUMBER = /(?:\p{Extended_Pictographic}\uFE0F?\s*)?(?:\*\*|\[(?=T\d+[a-z]?\]))?(?:Task (?=\d))?/u
  .source;
const AFTER_NUMBER = /\]?[.:)]?(\*(?!\*))?[.:]?(?:\*\*)?:?(?:\s+|$)/u.source;
const NUMBER = new RegExp(
  String.raw`^(\*)?\s*${BEFORE_NUMBER}((?:T-?)?\d+(?:\.\d+)*[a-z]?)${AFTER_NUMBER}`,
  'u',
);
const LONGEST_SLUG = 48;

function taskLinesOf(text: string, { boxes, headings }: Outline): TaskLine[] {
  const lines = text.split('\n');
  let below = 0;
  return boxes.map(box => {
    while ((headings[below]?.line ?? Infinity) < box.line) below++;
    const [prefix = '', before, number = '', after] =
      NUMBER.exec(box.source) ?? /^(\*)\s/.exec(box.source) ?? [];
    const own = lines
      .slice(box.line - 1, box.endLine)
      .join('\n')
      .trimEnd();
    const endLine = box.line + own.split('\n').length - 1;
    const facts = { number, isOptional: Boolean(before ?? after), heading: headings[below - 1] };
    return { ...box, ...facts, source: box.source.slice(prefix.length), endLine, text: own };
  });
}

const titleOf = ({ source }: TaskLine): string =>
  withoutLinks(source.split('\n')[0] ?? '')
    .replace(/\*\*|`/g, '')
    .trim();

/** Each task's parent: the one whose number its own extends or, failing that, the one that it is nested in. */
function parentsOf(tasks: readonly TaskLine[]): Map<TaskLine, TaskLine | undefined> {
  const numbered = new Map<string, TaskLine>();
  const open: TaskLine[] = [];
  return new Map(
    tasks.map(task => {
      while ((open.at(-1)?.endLine ?? Infinity) < task.line) open.pop();
      const parent =
        (task.number.includes('.') && numbered.get(task.number.replace(/\.[^.]*$/, ''))) || open.at(-1);
      numbered.set(task.number, task);
      open.push(task);
      return [task, parent];
    }),
  );
}

/** The items of a task list. A task's checklist is its subtasks that are not optional. */
export async function taskListItems(
  input: ParserInput<unknown>,
  format: TaskListFormat,
): Promise<ParsedFile<null>> {
  const tasks = taskLinesOf(input.text, await input.outline());
  const parents = parentsOf(tasks);
  const slugOf = (task: TaskLine): string => anchorOf(titleOf(task)).slice(0, LONGEST_SLUG).replace(/-$/, '');
  // Unnumbered subtasks often repeat their words, as "Write tests" does, so theirs include their parent's.
  const nameOf = (task: TaskLine, parent = parents.get(task)): string =>
    task.number || (parent ? `${nameOf(parent)}-${slugOf(task)}` : slugOf(task));
  const drafts = new Map<TaskLine, ItemDraft<null>>();
  const seen = new Set<string>();
  const problems: ParsedFile['problems'] = [];
  for (const task of tasks) {
    const { line, endLine, mark, done, isOptional } = task;
    const id = `${format.owner}/${nameOf(task)}`;
    if (seen.has(id))
      problems.push({
        line,
        rule: 'duplicate-id',
        severity: 'warning',
        message: `Two tasks here have the id ${id}.`,
      });
    seen.add(id);
    const parent = drafts.get(parents.get(task) ?? task);
    if (!isOptional) parent?.checklist?.push({ done, line });
    const own = [{ target: parent ? `${format.kind}:${parent.id}` : format.parent, type: 'parent' as const }];
    const implied = [...own, ...(format.linksOf?.(task, tasks) ?? [])].map(link => ({
      ...link,
      line,
      tentative: true,
    }));
    const { links, files } = await input.describe(line, endLine);
    const phase: Phase = done ? 'done' : mark === format.activeMark ? 'active' : 'open';
    const status = phase !== 'open' || mark.trim() === '' ? TICKS[phase] : `[${mark}]`;
    const facts = {
      id,
      title: titleOf(task) || id,
      status,
      phase,
      line,
      endLine,
      files,
      checklist: [],
      data: null,
    };
    drafts.set(task, {
      ...facts,
      role: 'task',
      tags: isOptional ? ['optional'] : [],
      links: [...implied, ...links],
    });
  }
  return { items: [...drafts.values()], problems };
}

const TICKS = { open: 'todo', active: 'in-progress', done: 'done' };

/** What a task list says of the feature that it belongs to. Optional tasks do not count. */
export async function taskListProgress(
  { outline }: ParserInput<unknown>,
  text = '',
): Promise<Pick<ItemDraft, 'status' | 'phase' | 'checklist'>> {
  const tasks = taskLinesOf(text, await outline(text)).filter(({ isOptional }) => !isOptional);
  const isStarted = tasks.some(({ mark }) => mark.trim() !== '');
  const phase = !isStarted ? 'open' : tasks.every(({ done }) => done) ? 'done' : 'active';
  return { status: TICKS[phase], phase, checklist: tasks.map(({ done, line }) => ({ done, line })) };
}

/** How a task list's source writes a status: one mark changes, and a tick is spelled as most others in the file are. */
export function taskListStatuses(activeMark?: string): Pick<FileSource, 'statuses' | 'withStatus'> {
  const phases = activeMark ? (['open', 'active', 'done'] as const) : (['open', 'done'] as const);
  const statuses: Status[] = phases.map(phase => ({ name: TICKS[phase], phase }));
  return {
    statuses: () => [{ role: 'task', statuses }],
    withStatus(text, item, status) {
      if (status === item.status) return text;
      const tick = text.split('[X]').length > text.split('[x]').length ? 'X' : 'x';
      return setBox(
        text,
        item.line,
        status === TICKS.done ? tick : status === TICKS.open ? ' ' : (activeMark ?? ' '),
      );
    },
  };
}
