import * as vscode from 'vscode';
import { Editor, isRecord, type Item, type PluginContext } from '../../../src/api';
import { isClosed, type Task } from '../contract';
import type { TaskDialogs } from '../dialogs';
import { canHaveChildren } from '../model/vocabulary';
import type { TaskService } from '../service';
import type { TaskTrees } from './trees';
import type { ViewState } from './view-state';

export interface CommandParts {
  service: TaskService;
  dialogs: TaskDialogs;
  trees: TaskTrees;
  state: ViewState;
}

type Offer = (task: Task) => boolean;

const isOpen: Offer = task => !isClosed(task);

export function registerTaskCommands(
  ctx: PluginContext<unknown>,
  { service, dialogs, trees, state }: CommandParts,
): void {
  const editor = ctx.use(Editor);

  /**
   * A tree passes the clicked path and the selection, and the palette nothing. F2 passes the focused path, into which
   * the editor turns its arguments. Another key binding may name a tree, for its selection.
   */
  function pathsFrom(clicked: unknown, selected: unknown): readonly (string | undefined)[] {
    if (typeof clicked === 'string')
      return Array.isArray(selected) && selected.includes(clicked) ? selected : [clicked];
    if (isRecord(clicked) && typeof clicked.tree === 'string') return trees.selection(clicked.tree);
    const source = vscode.window.activeTextEditor?.document.uri;
    return [
      editor.activePage() ?? (source?.scheme === 'file' ? ctx.files.relative(source.fsPath) : undefined),
    ];
  }

  function handlerOf(
    title: string,
    run: (tasks: Task[], clicked: Task) => unknown,
    offer?: Offer,
  ): (clicked: unknown, selected: unknown) => Promise<void> {
    return async (clicked, selected) => {
      const paths = new Set(pathsFrom(clicked, selected));
      const tasks = (await service.relations()).tasks.filter(({ path }) => paths.has(path));
      const main = tasks.find(({ path }) => path === clicked) ?? tasks[0];
      if (main && (clicked !== undefined || (offer?.(main) ?? true))) return void (await run(tasks, main));
      // A key was pressed on a row that is no task.
      if (typeof clicked === 'string') return;
      const picked = await dialogs.pickTask(title, offer);
      await run([picked], picked);
    };
  }

  function many(name: string, ...how: Parameters<typeof handlerOf>): void {
    ctx.own(editor.command(`tasks.${name}`, handlerOf(...how)));
  }

  /** As `many`, with `forOther` for the row of a task of another kind. */
  function anyKind(
    name: string,
    forOther: (item: Item) => unknown,
    ...how: Parameters<typeof handlerOf>
  ): void {
    const forOwn = handlerOf(...how);
    ctx.own(
      editor.command(`tasks.${name}`, (clicked: unknown, selected: unknown) => {
        const other = state.otherAt(clicked);
        return other ? forOther(other) : forOwn(clicked, selected);
      }),
    );
  }

  /** Acts on the clicked task, whatever else is selected. */
  function one(name: string, title: string, run: (task: Task) => unknown, offer?: Offer): void {
    many(name, title, (_tasks, task) => run(task), offer);
  }

  ctx.own(
    editor.command('tasks.create', (given: unknown) =>
      dialogs.create({ title: isRecord(given) && typeof given.title === 'string' ? given.title : undefined }),
    ),
  );
  ctx.own(
    editor.command('tasks.open', async (clicked: unknown) => {
      const preserveFocus = typeof clicked === 'string';
      await state.open(preserveFocus ? clicked : await dialogs.pickRow('Open Task', state.others), {
        preserveFocus,
      });
    }),
  );
  ctx.own(editor.command('tasks.archiveAll', () => dialogs.archive()));

  one(
    'createChild',
    'Add Child Task',
    parent => dialogs.create({ parent }),
    task => isOpen(task) && canHaveChildren(task.type),
  );
  anyKind(
    'edit',
    ({ path, line }) => ctx.ui.openSource(path, line),
    'Edit Task',
    (_tasks, { path }) => ctx.ui.openSource(path),
  );
  anyKind(
    'rename',
    ({ kind, path, line }) =>
      kind === 'document'
        ? vscode.commands.executeCommand('vectorWorkbench.documents.rename', path)
        : ctx.ui.openSource(path, line),
    'Rename Task',
    (_tasks, task) => dialogs.rename(task),
  );
  one('editBlocking', 'Edit Blocking', task => dialogs.editBlocking(task));
  anyKind(
    'start',
    item => dialogs.start({ id: item.key }),
    'Start in This Checkout',
    (_tasks, task) => dialogs.start(task),
    isOpen,
  );
  one('reveal', 'Show Task in Tree', async task => {
    if (await trees.reveal(task)) return;
    state.filter$.next({});
    await trees.reveal(task);
  });
  anyKind(
    'setStatus',
    item => dialogs.setStatusOf(item),
    'Set Status',
    tasks => dialogs.setValue('status', tasks),
  );
  many('setType', 'Set Type', tasks => dialogs.setValue('type', tasks));
  many('setPriority', 'Set Priority', tasks => dialogs.setValue('priority', tasks));
  many('editTags', 'Edit Tags', tasks => dialogs.editTags(tasks));
  many('setParent', 'Set Parent', tasks => dialogs.setParent(tasks));
  many(
    'removeParent',
    'Remove Parent',
    tasks =>
      dialogs.updateEach(
        tasks.filter(task => task.parent),
        { parent: '' },
      ),
    task => task.parent !== '',
  );
  anyKind(
    'copyId',
    ({ id }) => vscode.env.clipboard.writeText(id),
    'Copy Task Id',
    tasks => vscode.env.clipboard.writeText(tasks.map(({ id }) => id).join('\n')),
  );
  many('reopen', 'Reopen Task', tasks => dialogs.reopen(tasks), isClosed);
  many(
    'archive',
    'Archive Task',
    tasks => dialogs.archive(tasks),
    task => isClosed(task) && !service.isArchived(task),
  );
  many('delete', 'Delete Task', tasks => dialogs.delete(tasks));
}
