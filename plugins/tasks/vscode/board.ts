import { Subject, merge, switchMap } from 'rxjs';
import * as vscode from 'vscode';
import { html, messageOf, type Html, type PluginContext } from '../../../src/api';
import { isClosed, type Task } from '../contract';
import type { TaskDialogs } from '../dialogs';
import { describeFilter } from '../model/filter';
import type { TaskGraph } from '../model/graph';
import { boardColumns } from '../model/outline';
import { sortTasks } from '../model/sorting';
import type { TaskService } from '../service';
import type { FromPanel } from '../view/messages';
import { openPanel } from './panel';
import type { Snapshot, ViewState } from './view-state';

const VIEW_TYPE = 'vectorWorkbench.tasks.board';
const CARDS_PER_STEP = 50;

function card(task: Task, graph: TaskGraph): Html {
  const isOpen = !isClosed(task);
  const isUrgent = isOpen && (task.priority === 'critical' || task.priority === 'high');
  const parent = graph.get(task.parent);
  const inherited = isOpen && graph.closedAncestorOf(task)?.status;
  const extras = [parent && `in ${parent.title}`, ...task.tags.map(tag => `#${tag}`)].filter(Boolean);
  return html`<div class="card" id="card ${task.path}" role="button" draggable="true" tabindex="-1" aria-describedby="keys"
    data-click="open" data-value="${task.path}" data-task="${task.id}">
    <p>${task.title || task.id}</p>
    <p class="muted">
      ${task.id} · ${task.type}
      ${task.priority !== 'normal' && html`· <span class="${isUrgent ? 'alert' : ''}">${task.priority}</span>`}
      ${isOpen && graph.isBlocked(task) && html`· <span class="alert">blocked</span>`}
      ${inherited && `· inherits ${inherited}`}
    </p>
    ${extras.length > 0 && html`<p class="muted">${extras.join(' ')}</p>`}
  </div>`;
}

export class Board {
  private view: vscode.WebviewPanel | undefined;
  private readonly redraw$ = new Subject<void>();
  /** How many cards each column shows, where that was raised. */
  private readonly limits = new Map<string, number>();

  constructor(
    private readonly ctx: PluginContext<unknown>,
    private readonly service: TaskService,
    private readonly state: ViewState,
    private readonly dialogs: TaskDialogs,
  ) {
    const deserializeWebviewPanel = async (view: vscode.WebviewPanel): Promise<void> => this.attach(view);
    ctx.own(vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, { deserializeWebviewPanel }));
    ctx.own(() => this.view?.dispose());
  }

  open(): void {
    if (this.view) return this.view.reveal();
    // Opening a card hides the board, which must come back with its scroll positions and its focus.
    const options = { retainContextWhenHidden: true, enableFindWidget: true };
    this.attach(vscode.window.createWebviewPanel(VIEW_TYPE, 'Task Board', vscode.ViewColumn.Active, options));
  }

  private attach(view: vscode.WebviewPanel): void {
    this.view?.dispose();
    this.view = view;
    const panel = openPanel(
      this.ctx,
      view.webview,
      html`<header class="unseen"><h1>Task Board</h1></header><main id="board"></main>`,
      message => this.receive(message),
    );
    const drawing = merge(this.state.changed$, this.redraw$)
      .pipe(switchMap(async () => view.visible && this.state.snapshot()))
      .subscribe(snapshot => snapshot && panel.show('board', this.render(snapshot)));
    view.onDidChangeViewState(() => this.redraw$.next());
    view.onDidDispose(() => {
      drawing.unsubscribe();
      panel.dispose();
      this.view = undefined;
    });
  }

  private async receive(message: FromPanel): Promise<void> {
    if (message.type === 'move') {
      const { id, status, above } = message;
      await (above === undefined ? this.service.update(id, { status }) : this.service.place(id, above));
    } else if (message.type === 'click') {
      const { name, value } = message;
      if (name === 'open') await this.ctx.ui.openPage(value);
      else if (name === 'create') await this.dialogs.create({ status: value });
      else if (name === 'filter') await vscode.commands.executeCommand('vectorWorkbench.tasks.filter');
      else if (name === 'clear') this.state.filter$.next({});
      else if (name === 'more')
        this.limits.set(value, (this.limits.get(value) ?? CARDS_PER_STEP) + CARDS_PER_STEP);
    }
    this.redraw$.next();
  }

  private render({ graph, config, matches, failure }: Snapshot): Html {
    if (failure) return html`<p class="bar alert" role="alert">${messageOf(failure)}</p>`;
    const filter = describeFilter(this.state.filter$.value);
    const tasks = sortTasks(matches, config);
    const columns = boardColumns(config.status, tasks).map(status =>
      this.column(
        status,
        tasks.filter(task => task.status === status),
        graph,
        config.status.includes(status),
      ),
    );
    return html`<div class="bar">
        <button id="filter" class="link" data-click="filter">${filter ? `Filter: ${filter}` : 'Filter…'}</button>
        ${filter && html`<button class="link" data-click="clear">Clear</button>`}
        <span id="keys" class="muted end">Drag a card, or move it with Shift and the arrow keys. Enter opens it.</span>
      </div>
      <div class="columns" id="columns">${columns}</div>`;
  }

  /** A status that only some file holds gets a column, but no new tasks. */
  private column(status: string, tasks: readonly Task[], graph: TaskGraph, isValid: boolean): Html {
    const limit = this.limits.get(status) ?? CARDS_PER_STEP;
    return html`<section class="column" id="column ${status}" data-status="${status}" data-next="${tasks[limit]?.id}" aria-label="${status}">
      <div class="bar">
        <h2>${status || 'no status'}</h2>
        <span class="muted">${tasks.length}</span>
        ${isValid && html`<button class="end" data-click="create" data-value="${status}" title="New task" aria-label="New task in ${status}">+</button>`}
      </div>
      <div class="cards">
        ${tasks.slice(0, limit).map(task => card(task, graph))}
        ${tasks.length > limit && html`<button id="more ${status}" class="link" data-click="more" data-value="${status}">Show more (${tasks.length - limit} left)</button>`}
      </div>
    </section>`;
  }
}
