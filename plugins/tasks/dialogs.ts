// The questions behind the editor's commands and the buttons of a task's page.
import {
  WorkbenchError,
  answered,
  codeOf,
  messageOf,
  type Choice,
  type Item,
  type PluginContext,
} from '../../src/api';
import { isClosed, type Task, type TaskChanges } from './contract';
import { duplicateNote } from './model/search';
import { sortTasks } from './model/sorting';
import { hierarchyFault, type Vocabulary } from './model/vocabulary';
import { counted } from './reports';
import { isDisposable, type TaskService } from './service';
import { startWithAgent } from './start';

function nameOf(tasks: readonly Task[]): string {
  return tasks.length === 1 ? `"${tasks[0]?.title}"` : counted(tasks.length);
}

function choiceOf(task: Task): Choice<Task> {
  return { label: task.title, description: `${task.id} · ${task.type} · ${task.status}`, value: task };
}

export class TaskDialogs {
  constructor(
    private readonly ctx: PluginContext<unknown>,
    private readonly service: TaskService,
  ) {}

  async pickTask(title: string, isOffered: (task: Task) => boolean = () => true): Promise<Task> {
    const choices = await this.choices(isOffered);
    if (choices.length === 0) throw new WorkbenchError('not-found', `${title}: no task qualifies.`);
    return this.pick(title, choices);
  }

  /** Gives the path of one of our tasks, or the key of one of `others`. */
  async pickRow(title: string, others: readonly Item[]): Promise<string> {
    if (others.length === 0) return (await this.pickTask(title)).path;
    return this.pick(title, [
      ...(await this.choices(() => true)).map(choice => ({ ...choice, value: choice.value.path })),
      ...others.map(({ title: label, id, status, key }) => ({
        label,
        description: [id, status].filter(Boolean).join(' · '),
        value: key,
      })),
    ]);
  }

  async create(given: { title?: string; status?: string; parent?: Task } = {}): Promise<void> {
    const { parent, status } = given;
    const config = await this.service.folder.config();
    const types = config.type.filter(type => !parent || !hierarchyFault(type, parent));
    if (parent && types.length === 0)
      throw new WorkbenchError(
        'invalid-parent',
        `Only a milestone, an epic or a feature has children, and ${parent.id} has type "${parent.type}".`,
      );
    const heading = parent ? `New child of "${parent.title}"` : 'New task';
    const title = answered(await this.ctx.ui.input(`${heading}: title`, given.title)).trim();
    if (title === '') return;
    const usualFirst = types.toSorted(
      (a, b) => Number(b === config.defaultType) - Number(a === config.defaultType),
    );
    const type = await this.pick(
      `${heading}: type`,
      usualFirst.map(value => ({ label: value, value })),
    );
    const task = await this.service.create({ title, type, status, parent: parent?.id });
    await this.ctx.ui.openPage(task.path);
    const note = duplicateNote(await this.service.search.similarTo(task));
    if (note) this.ctx.ui.notify('info', `Created ${task.id}. ${note}`);
  }

  async rename(task: Task): Promise<void> {
    const title = answered(await this.ctx.ui.input(`Title of ${task.id}`, task.title));
    if (title !== task.title) await this.service.update(task.id, { title });
  }

  /** For a task of another kind, whose own source has the statuses. */
  async setStatusOf(item: Item): Promise<void> {
    const { catalog } = this.ctx;
    const choices = (await catalog.statusesOf(item)).map(({ name }) => ({
      label: name,
      description: name === item.status ? 'current' : undefined,
      value: name,
    }));
    if (choices.length === 0)
      throw new WorkbenchError('no-status', `The status of ${item.id} is set with the tool that made it.`);
    const status = await this.pick(`Set the status of ${item.id}`, choices);
    if (status !== item.status) await catalog.setStatus(item, status);
  }

  async setValue(field: keyof Vocabulary, tasks: readonly Task[]): Promise<void> {
    const choices = (await this.service.folder.config())[field].map(value => ({
      label: value,
      description: tasks.every(task => task[field] === value) ? 'current' : undefined,
      value,
    }));
    const value = await this.pick(`Set the ${field} of ${nameOf(tasks)}`, choices);
    await this.updateEach(
      tasks.filter(task => task[field] !== value),
      { [field]: value },
    );
  }

  /** For several tasks, it shows and edits the tags that all of them have. */
  async editTags(tasks: readonly Task[]): Promise<void> {
    const shared = (tasks[0]?.tags ?? []).filter(tag => tasks.every(({ tags }) => tags.includes(tag)));
    const text = await this.ctx.ui.input(`Tags of ${nameOf(tasks)}, separated by commas`, shared.join(', '));
    if (answered(text) === shared.join(', ')) return;
    const addTags = answered(text)
      .split(',')
      .map(tag => tag.trim())
      .filter(Boolean);
    await this.updateEach(tasks, { addTags, removeTags: shared.filter(tag => !addTags.includes(tag)) });
  }

  async setParent(tasks: readonly Task[]): Promise<void> {
    const parents = await this.choices(
      parent => !isClosed(parent) && tasks.every(({ type }) => !hierarchyFault(type, parent)),
    );
    const parent = await this.pick(`Set the parent of ${nameOf(tasks)}`, [
      ...parents.map(choice => ({ ...choice, value: choice.value.id })),
      { label: 'No parent', value: '' },
    ]);
    await this.updateEach(
      tasks.filter(task => task.parent !== parent),
      { parent },
    );
  }

  async editBlocking(task: Task): Promise<void> {
    const graph = await this.service.relations();
    const removal = (label: string, field: 'removeBlocking' | 'removeBlockedBy', ids: string[]) =>
      [...new Set(ids.map(id => graph.get(id)?.id ?? id))].map(id => ({
        label: `Remove: ${label} "${graph.get(id)?.title ?? id}"`,
        description: id,
        value: async (): Promise<TaskChanges> => ({ [field]: [id] }),
      }));
    const addition = (label: string, field: 'addBlocking' | 'addBlockedBy') => ({
      label: `Add: ${label}…`,
      value: async (): Promise<TaskChanges> => {
        const isOffered = (other: Task): boolean => other.id !== task.id && !isClosed(other);
        return { [field]: [(await this.pickTask(`"${task.title}" ${label}`, isOffered)).id] };
      },
    });
    const changes = await this.pick(`Blocking of "${task.title}"`, [
      addition('is blocked by', 'addBlockedBy'),
      addition('blocks', 'addBlocking'),
      ...removal('is blocked by', 'removeBlockedBy', [
        ...task.blockedBy,
        ...graph.blockersOf(task).map(({ id }) => id),
      ]),
      ...removal('blocks', 'removeBlocking', [
        ...task.blocking,
        ...graph.blockedBy(task).map(({ id }) => id),
      ]),
    ]);
    await this.service.update(task.id, await changes());
  }

  async reopen(tasks: readonly Task[]): Promise<void> {
    const { status: statuses, defaultStatus } = await this.service.folder.config();
    await this.forEach(tasks, ({ id }) =>
      this.service.reopen(id, statuses.includes('todo') ? 'todo' : defaultStatus),
    );
  }

  /** Without tasks, every closed one. */
  async archive(tasks?: readonly Task[]): Promise<void> {
    const question = {
      message: 'Move every completed and scrapped task to the archive folder?',
      accept: 'Archive',
    };
    if (!tasks && !(await this.ctx.ui.confirm(question))) return;
    const moved = await this.service.archive(tasks?.map(({ id }) => id));
    this.ctx.ui.notify('info', `Archived ${counted(moved.length)}.`);
  }

  async delete(tasks: readonly Task[]): Promise<void> {
    const live = tasks.filter(task => !isDisposable(task));
    const warning = live.length > 0 ? `Neither a draft nor scrapped: ${nameOf(live)}. ` : '';
    const isSure = await this.ctx.ui.confirm({
      message: `Delete ${nameOf(tasks)}?`,
      detail: `${warning}Links from other tasks are removed, and children are kept. This cannot be undone.`,
      accept: live.length > 0 ? 'Force Delete' : 'Delete',
    });
    if (isSure)
      await this.service.delete(
        tasks.map(({ id }) => id),
        live.length > 0,
      );
  }

  async start({ id }: Pick<Task, 'id'>): Promise<void> {
    try {
      await startWithAgent(this.ctx, this.service, { id });
    } catch (error) {
      if (codeOf(error) !== 'not-ready') throw error;
      const question = {
        message: 'Start an agent anyway?',
        detail: messageOf(error),
        accept: 'Start Anyway',
      };
      if (await this.ctx.ui.confirm(question))
        await startWithAgent(this.ctx, this.service, { id, force: true });
    }
  }

  updateEach(tasks: readonly Task[], changes: TaskChanges): Promise<void> {
    return this.forEach(tasks, ({ id }) => this.service.update(id, changes));
  }

  /** One refusal does not stop the others. */
  private async forEach(tasks: readonly Task[], change: (task: Task) => Promise<unknown>): Promise<void> {
    const failures: { id: string; error: unknown }[] = [];
    for (const task of tasks) await change(task).catch(error => failures.push({ id: task.id, error }));
    if (failures.length === 0) return;
    if (tasks.length === 1) throw failures[0]?.error;
    const reasons = failures.slice(0, 3).map(({ id, error }) => `${id}: ${messageOf(error)}`);
    throw new WorkbenchError(
      'partly-done',
      `${failures.length} of ${tasks.length} were not changed. ${reasons.join(' ')}`,
    );
  }

  private async choices(isOffered: (task: Task) => boolean): Promise<Choice<Task>[]> {
    const { tasks } = await this.service.relations();
    return sortTasks(tasks.filter(isOffered), await this.service.folder.config()).map(choiceOf);
  }

  private async pick<Value>(title: string, choices: readonly Choice<Value>[]): Promise<Value> {
    return answered(await this.ctx.ui.pick(title, choices));
  }
}
