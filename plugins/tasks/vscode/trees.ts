import * as vscode from 'vscode';
import { Editor, WorkbenchError, inertMessage, messageOf, type PluginContext } from '../../../src/api';
import type { Task } from '../contract';
import type { TaskDialogs } from '../dialogs';
import { describeFilter } from '../model/filter';
import { GROUPS, TaskOutline, groupOf, type Group } from '../model/outline';
import { sortTasks } from '../model/sorting';
import { counted } from '../reports';
import { moveToColumn } from './move';
import { GROUP_LABELS, groupItemOf, otherItemOf, treeItemOf } from './tree-item';
import type { ViewState } from './view-state';

const MIME = 'application/vnd.vector-workbench.tasks';

const viewIdOf = (group: Group): string => `vectorWorkbench.tasks.${group}`;
/** The element of a group's row. No task's path is like it. */
const rowOf = (group: Group): string => `:${group}`;
const statusOf = (group: Group): string => (group === 'active' ? 'todo' : group);

/** From another tree our type arrives twice, and the first, which `get` gives, is an empty placeholder. */
async function draggedPaths(transfer: vscode.DataTransfer): Promise<string[]> {
  const texts = await Promise.all(
    [...transfer].flatMap(([type, item]) => (type === MIME ? [item.asString()] : [])),
  );
  return JSON.parse(texts.find(Boolean) ?? '[]') as string[];
}

/** The tasks of one group. Its elements are paths or keys, which stay the same from one load to the next. */
class TaskTree implements vscode.TreeDataProvider<string>, vscode.TreeDragAndDropController<string> {
  readonly dragMimeTypes = [MIME, 'text/uri-list'];
  readonly dropMimeTypes = [
    MIME,
    ...GROUPS.map(group => `application/vnd.code.tree.${viewIdOf(group).toLowerCase()}`),
  ];
  readonly view: vscode.TreeView<string>;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private loading: Promise<TaskOutline> | undefined;

  constructor(
    private readonly ctx: PluginContext<unknown>,
    private readonly state: ViewState,
    private readonly dialogs: TaskDialogs,
    readonly group: Group,
    /** The groups that follow this one's tasks, each as a folded row. */
    private readonly folded: readonly TaskTree[] = [],
  ) {
    const options = {
      treeDataProvider: this,
      dragAndDropController: this,
      canSelectMany: true,
      showCollapseAll: true,
    };
    this.view = ctx.own(vscode.window.createTreeView(viewIdOf(group), options));
    ctx.own(this.changed);
  }

  invalidate(): void {
    this.loading = undefined;
    this.changed.fire();
  }

  outline(): Promise<TaskOutline> {
    return (this.loading ??= this.load());
  }

  /** This tree, or the folded one that has the task. */
  private async holderOf(path: string): Promise<TaskTree> {
    for (const tree of this.folded) if ((await tree.outline()).has(path)) return tree;
    return this;
  }

  async getChildren(path?: string): Promise<string[]> {
    const folded = this.foldedAt(path);
    if (folded) return folded.getChildren();
    if (path) return (await (await this.holderOf(path)).outline()).childrenOf(path);
    const rows = [...(await this.outline()).childrenOf()];
    for (const tree of this.folded) if ((await tree.outline()).size > 0) rows.push(rowOf(tree.group));
    return rows;
  }

  async getParent(path: string): Promise<string | undefined> {
    const holder = await this.holderOf(path);
    return (await holder.outline()).parentOf(path) ?? (holder === this ? undefined : rowOf(holder.group));
  }

  async getTreeItem(path: string): Promise<vscode.TreeItem> {
    const folded = this.foldedAt(path);
    if (folded) return groupItemOf(folded.group, await folded.outline());
    const outline = await (await this.holderOf(path)).outline();
    const other = outline.others.get(path);
    if (other) return otherItemOf(path, other, outline, this.state.runs.get(other.key));
    const task = outline.tasks.get(path);
    // It went away since it was listed, and another refresh is under way.
    return task ? treeItemOf(task, outline, this.state.runs.get(`task:${task.id}`)) : { id: path, label: '' };
  }

  handleDrag(paths: readonly string[], transfer: vscode.DataTransfer): void {
    const files = paths.map(row => this.state.otherAt(row)?.path ?? row);
    const uris = files.map(path => vscode.Uri.file(this.ctx.use(Editor).fsPathOf(path)).toString());
    transfer.set(MIME, new vscode.DataTransferItem(JSON.stringify(paths)));
    transfer.set('text/uri-list', new vscode.DataTransferItem(uris.join('\r\n')));
  }

  async handleDrop(target: string | undefined, transfer: vscode.DataTransfer): Promise<void> {
    try {
      const paths = await draggedPaths(transfer);
      const { graph, others } = await this.state.snapshot();
      const dropped = graph.tasks.filter(({ path }) => paths.includes(path) && path !== target);
      const items = paths.filter(row => row !== target).flatMap(row => this.state.otherAt(row) ?? []);
      const parent = graph.tasks.find(({ path }) => path === target);
      const isOnOther = target !== undefined && this.state.otherAt(target) !== undefined;
      if (paths.includes(target ?? '') && isOnOther) return;
      if (isOnOther || (parent && items.length > 0))
        throw new WorkbenchError(
          'invalid-parent',
          'Dragging sets a parent only among tasks of the task folder.',
        );
      const { group } = this.foldedAt(target) ?? this;
      await this.drop(dropped, parent, group);
      for (const { item, status } of others?.all ?? [])
        if (items.includes(item) && groupOf({ status }) !== group)
          await moveToColumn(this.ctx.catalog, item, statusOf(group));
    } catch (error) {
      this.ctx.use(Editor).showError(error);
    }
  }

  /** On a task, that becomes the parent. Elsewhere a task leaves its parent, or joins `group` if it is from another. */
  private async drop(tasks: readonly Task[], target: Task | undefined, group: Group): Promise<void> {
    const parent = target?.id ?? '';
    const joining = target ? [] : tasks.filter(task => groupOf(task) !== group);
    const moving = tasks.filter(task => task.parent !== parent && !joining.includes(task));
    await this.dialogs.updateEach(moving, { parent });
    await this.dialogs.updateEach(joining, { status: statusOf(group) });
  }

  private foldedAt(row: string | undefined): TaskTree | undefined {
    return this.folded.find(({ group }) => rowOf(group) === row);
  }

  private async load(): Promise<TaskOutline> {
    const { graph, config, matches, others, failure } = await this.state.snapshot();
    const filter = describeFilter(this.state.filter$.value);
    const isHere = (task: Pick<Task, 'status'>): boolean => groupOf(task) === this.group;
    const total = [...graph.tasks, ...(others?.all ?? [])].filter(isHere).length;
    const outline = new TaskOutline(
      sortTasks(matches.filter(isHere), config, this.state.sort$.value),
      graph,
      others?.matches.filter(isHere).map(({ item }) => item),
      others?.graph,
    );
    const count = filter ? `${outline.size} of ${total}` : total;
    // A folded view shows its title but not its description.
    this.view.title = `${this.group === 'active' ? '' : `${GROUP_LABELS[this.group]} `}Tasks (${count})`;
    if (this.group === 'active') {
      const { size } = graph.unreadable;
      const notes = [
        failure !== undefined && messageOf(failure),
        size > 0 && `${counted(size, 'task file')} cannot be read. See Problems.`,
        filter && `Filter: ${filter}`,
      ];
      this.view.message = inertMessage(notes.filter(Boolean).join('\n')) || undefined;
      for (const [key, value] of Object.entries({
        failed: failure !== undefined,
        noneActive: total === 0,
      }))
        void vscode.commands.executeCommand('setContext', `vectorWorkbench.tasks.${key}`, value);
    }
    return outline;
  }
}

export class TaskTrees {
  private readonly trees: TaskTree[];

  constructor(ctx: PluginContext<unknown>, state: ViewState, dialogs: TaskDialogs) {
    // The other groups have views of their own too, which are hidden until a person asks for them.
    const others = GROUPS.slice(1).map(group => new TaskTree(ctx, state, dialogs, group));
    this.trees = [new TaskTree(ctx, state, dialogs, 'active', others), ...others];
    ctx.own(
      state.changed$.subscribe(() => {
        for (const tree of this.trees) tree.invalidate();
        this.updateCounts();
      }),
    );
    for (const tree of this.trees) {
      ctx.own(tree.view.onDidChangeVisibility(() => this.updateCounts()));
    }
  }

  selection(group: string): readonly string[] {
    return this.trees.find(tree => tree.group === group)?.view.selection ?? [];
  }

  /** False if the filter hides the task. */
  async reveal(task: Task): Promise<boolean> {
    for (const tree of this.trees) tree.invalidate();
    const own = this.trees.find(({ group }) => group === groupOf(task));
    if (!(await own?.outline())?.tasks.has(task.path)) return false;
    await (own?.view.visible ? own : this.trees[0])?.view.reveal(task.path, { focus: true });
    return true;
  }

  /** Nothing is indexed for the trees while none is in sight. */
  private updateCounts(): void {
    if (this.trees.some(({ view }) => view.visible)) for (const tree of this.trees) void tree.outline();
  }
}
