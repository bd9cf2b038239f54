import { Subject, auditTime, merge, switchMap } from 'rxjs';
import * as vscode from 'vscode';
import {
  WorkbenchError,
  html,
  isOpenTask,
  messageOf,
  type Html,
  type Item,
  type ItemGraph,
  type PluginContext,
} from '../../../src/api';
import type { TaskDialogs } from '../dialogs';
import { cardsOf } from '../model/cards';
import { describeFilter } from '../model/filter';
import type { TaskService } from '../service';
import type { FromPanel } from '../view/messages';
import { moveToColumn } from './move';
import { openPanel } from './panel';
import type { Snapshot, ViewState } from './view-state';

const VIEW_TYPE = 'vectorWorkbench.tasks.board';
const CARDS_PER_STEP = 50;
const SETTLE_MS = 100;

function card(item: Item, graph: ItemGraph, runs: string | undefined): Html {
  const { id, key, title, type, kind, priority = 'normal', path, tags } = item;
  const isOpen = isOpenTask(item);
  const isUrgent = isOpen && (priority === 'critical' || priority === 'high');
  const ancestors = graph.ancestorsOf(item);
  const inherited = isOpen && ancestors.find(above => above.role === 'task' && !isOpenTask(above))?.status;
  const extras = [ancestors[0] && `in ${ancestors[0].title}`, ...tags.map(tag => `#${tag}`)].filter(Boolean);
  return html`<div class="card" id="card ${path} ${id}" role="button" draggable="true" tabindex="-1" aria-describedby="keys"
    data-click="open" data-value="${key} ${path}" data-key="${key} ${path}" data-task="${id}">
    <p>${title}</p>
    <p class="muted">
      ${id} · ${type ?? kind}
      ${priority !== 'normal' && html`· <span class="${isUrgent ? 'alert' : ''}">${priority}</span>`}
      ${isOpen && graph.openBlockersOf(item).length > 0 && html`· <span class="alert">blocked</span>`}
      ${inherited && `· inherits ${inherited}`}
    </p>
    ${runs && html`<p><strong>${runs}</strong></p>`}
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
    const drawing = merge(
      this.state.changed$,
      this.redraw$,
      this.ctx.events.items$.pipe(auditTime(SETTLE_MS)),
    )
      .pipe(switchMap(async () => view.visible && this.render(await this.state.snapshot())))
      .subscribe(board => board && panel.show('board', board));
    view.onDidChangeViewState(() => this.redraw$.next());
    view.onDidDispose(() => {
      drawing.unsubscribe();
      panel.dispose();
      this.view = undefined;
    });
  }

  private async receive(message: FromPanel): Promise<void> {
    if (message.type === 'move') await this.move(message);
    else if (message.type === 'click') {
      const { name, value } = message;
      if (name === 'open') await this.ctx.catalog.open(await this.itemOf(value));
      else if (name === 'create') await this.dialogs.create({ status: value });
      else if (name === 'filter') await vscode.commands.executeCommand('vectorWorkbench.tasks.filter');
      else if (name === 'unfilter') this.state.filter$.next({});
      else if (name === 'more')
        this.limits.set(value, (this.limits.get(value) ?? CARDS_PER_STEP) + CARDS_PER_STEP);
    }
    this.redraw$.next();
  }

  /** A card is named by its key and its path, since two files may share an id. */
  private async itemOf(name: string): Promise<Item> {
    const item = (await this.ctx.catalog.list()).find(({ key, path }) => `${key} ${path}` === name);
    if (item) return item;
    throw new WorkbenchError('not-found', 'That task is no longer there.');
  }

  private async move({
    id: name,
    status: column,
    above,
  }: Extract<FromPanel, { type: 'move' }>): Promise<void> {
    const item = await this.itemOf(name);
    if (item.kind === 'task') {
      if (item.status !== column) await this.service.update(item.id, { status: column });
      if (above !== undefined)
        await this.service.place(item.id, above, (await this.state.snapshot()).matches);
      return;
    }
    await moveToColumn(this.ctx.catalog, item, column);
  }

  private async render({ config, matches, failure }: Snapshot): Promise<Html> {
    if (failure) return html`<p class="bar alert" role="alert">${messageOf(failure)}</p>`;
    const wanted = this.state.filter$.value;
    const [items, graph] = await Promise.all([this.ctx.catalog.list(), this.ctx.catalog.graph()]);
    const cards = cardsOf({ config, matches }, items, graph, wanted);
    const columns = [...cards].map(([status, list]) =>
      this.column(status, list, graph, config.status.includes(status)),
    );
    const filter = describeFilter(wanted);
    return html`<div class="bar">
        <button id="filter" class="link" data-click="filter">${filter ? `Filter: ${filter}` : 'Filter…'}</button>
        ${filter && html`<button class="link" data-click="unfilter">Clear</button>`}
        <span id="keys" class="muted end">Drag a card, or move it with Shift and the arrow keys. Enter opens it.</span>
      </div>
      <div class="columns" id="columns">${columns}</div>`;
  }

  /** A status that only some file holds gets a column, but no new tasks. */
  private column(status: string, tasks: readonly Item[], graph: ItemGraph, isValid: boolean): Html {
    const limit = this.limits.get(status) ?? CARDS_PER_STEP;
    return html`<section class="column" id="column ${status}" data-status="${status}" data-next="${tasks[limit]?.id}" aria-label="${status}">
      <div class="bar">
        <h2>${status || 'no status'}</h2>
        <span class="muted">${tasks.length}</span>
        ${isValid && html`<button class="end" data-click="create" data-value="${status}" title="New task" aria-label="New task in ${status}">+</button>`}
      </div>
      <div class="cards">
        ${tasks.slice(0, limit).map(task => card(task, graph, this.state.runs.get(task.key)))}
        ${tasks.length > limit && html`<button id="more ${status}" class="link" data-click="more" data-value="${status}">Show more (${tasks.length - limit} left)</button>`}
      </div>
    </section>`;
  }
}
