import { Subject, debounceTime, map, merge, switchMap, type BehaviorSubject } from 'rxjs';
import * as vscode from 'vscode';
import { html, type Html, type PluginContext } from '../../../src/api';
import { describeFilter, type TaskFilter } from '../model/filter';
import { sortTasks } from '../model/sorting';
import { counted } from '../reports';
import type { FromPanel } from '../view/messages';
import { openPanel } from './panel';
import type { Snapshot, ViewState } from './view-state';

type Fields = Record<string, string>;

export const SEARCH_VIEW = 'vectorWorkbench.tasks.searchView';
const IS_OPEN = 'vectorWorkbench.tasks.searching';
const TREE = 'vectorWorkbench.tasks.active';
const MAX_RESULTS = 100;
const TYPING_MS = 80;
const FORM = html`<header class="unseen"><h1>Task Search</h1></header><form role="search">
    <input name="text" placeholder="Search tasks" aria-label="Search tasks" autocomplete="off" />
    <div id="choices"></div>
  </form>
  <main id="results"></main>`;

function filterOf({ text, status, type, priority, tag }: Fields): TaskFilter {
  const one = (value: string | undefined): string[] | undefined => (value ? [value] : undefined);
  // A colon sets the computed states apart from statuses.
  const state = { ':ready': { ready: true }, ':blocked': { isBlocked: true } }[status ?? ''];
  return {
    text,
    type: one(type),
    priority: one(priority),
    tag: one(tag),
    ...(state ?? { status: one(status) }),
  };
}

/** It is in the panel, and only once asked for: among the trees it would get room for four results. */
export class SearchView implements vscode.WebviewViewProvider {
  private readonly fields$: BehaviorSubject<Fields>;
  private readonly saved$: BehaviorSubject<{ name: string; fields: Fields }[]>;
  /** The form must take the fields anew. It is left alone otherwise, since somebody may be typing. */
  private readonly refill$ = new Subject<void>();
  private view: vscode.WebviewView | undefined;

  constructor(
    private readonly ctx: PluginContext<unknown>,
    private readonly state: ViewState,
  ) {
    this.fields$ = state.remembered<Fields>('tasks.search', {});
    this.saved$ = state.remembered<{ name: string; fields: Fields }[]>('tasks.savedSearches', []);
  }

  async open(): Promise<void> {
    await vscode.commands.executeCommand('setContext', IS_OPEN, true);
    await vscode.commands.executeCommand(`${SEARCH_VIEW}.focus`);
  }

  async close(): Promise<void> {
    // The panel would otherwise turn to its next tab, and start a terminal.
    if (this.view?.visible) await vscode.commands.executeCommand('workbench.action.closePanel');
    await vscode.commands.executeCommand('setContext', IS_OPEN, false);
    await vscode.commands.executeCommand(`${TREE}.focus`);
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    const panel = openPanel(this.ctx, view.webview, FORM, message => this.receive(message));
    let needsFields = false;
    const refill$ = this.refill$.pipe(map(() => (needsFields = true)));
    const drawing = merge(
      this.state.changed$,
      this.saved$,
      refill$,
      this.fields$.pipe(debounceTime(TYPING_MS)),
    )
      .pipe(switchMap(async () => view.visible && this.state.snapshot(filterOf(this.fields$.value))))
      .subscribe(snapshot => {
        if (!snapshot) return;
        panel.show('choices', this.choices(snapshot));
        panel.show('results', this.results(snapshot));
        if (needsFields) panel.post({ type: 'fields', fields: this.fields$.value });
        needsFields = false;
      });
    this.ctx.own(drawing).add(() => panel.dispose());
    view.onDidDispose(() => {
      drawing.unsubscribe();
      if (this.view === view) this.view = undefined;
    });
  }

  private async receive(message: FromPanel): Promise<void> {
    if (message.type === 'ready') return this.refill$.next();
    if (message.type === 'fields') return this.fields$.next(message.fields);
    if (message.type !== 'click') return;
    const { name, value } = message;
    if (name === 'open') await this.state.open(value, { preserveFocus: true });
    else if (name === 'save') await this.save();
    else if (name === 'apply') await this.applyAsFilter();
    else if (name === 'forget') this.saved$.next(this.saved$.value.filter(saved => saved.name !== value));
    else if (name === 'load') {
      this.fields$.next(this.saved$.value.find(saved => saved.name === value)?.fields ?? {});
      this.refill$.next();
    }
  }

  private async applyAsFilter(): Promise<void> {
    this.state.filter$.next(filterOf(this.fields$.value));
    await vscode.commands.executeCommand(`${TREE}.focus`);
  }

  private async save(): Promise<void> {
    const fields = this.fields$.value;
    const name = (await this.ctx.ui.input('Name this search', describeFilter(filterOf(fields))))?.trim();
    if (name) this.saved$.next([...this.saved$.value.filter(saved => saved.name !== name), { name, fields }]);
  }

  private choices({ graph, config, others }: Snapshot): Html {
    const select = (name: string, values: readonly string[]): Html => {
      const chosen = this.fields$.value[name] ?? '';
      const options = [...new Set(['', ...values, chosen])].map(
        value =>
          html`<option value="${value}" ${value === chosen && 'selected'}>${value.replace(/^:/, 'is ') || `any ${name}`}</option>`,
      );
      return html`<select id="choose ${name}" name="${name}" aria-label="${name}">${options}</select>`;
    };
    const tags = [...graph.tasks, ...(others?.all.map(({ item }) => item) ?? [])].flatMap(task => task.tags);
    return html`${[
      select('status', [...config.status, ':ready', ':blocked']),
      select('type', config.type),
      select('priority', config.priority),
      select('tag', [...new Set(tags)].sort()),
    ]}`;
  }

  private results({ matches, config, others }: Snapshot): Html {
    const filter = filterOf(this.fields$.value);
    if (describeFilter(filter) === '') return this.savedSearches();
    const own = filter.text?.trim() ? matches : sortTasks(matches, config, this.state.sort$.value);
    const found = [
      ...own,
      ...(others?.matches ?? []).map(({ item, status }) => ({
        ...item,
        path: item.key,
        type: item.type ?? item.kind,
        status,
      })),
    ];
    const rows = found
      .slice(0, MAX_RESULTS)
      .map(
        ({ path, title, id, type, status }) =>
          html`<li><button class="result" id="result ${path}" data-click="open" data-value="${path}" title="${title}"><span>${title}</span><span class="muted">${id} · ${type} · ${status}</span></button></li>`,
      );
    return html`<div class="bar">
        <span class="muted" role="status">${found.length > MAX_RESULTS && `${MAX_RESULTS} of `}${counted(found.length)}</span>
        <button class="link end" data-click="save">Save Search</button>
        <button class="link" data-click="apply">Filter Tree and Board</button>
        <button class="link" data-click="clear">Clear Search</button>
      </div>
      <ul>${rows}</ul>`;
  }

  private savedSearches(): Html {
    const rows = this.saved$.value.map(
      ({ name }) =>
        html`<li class="bar"><button class="result" data-click="load" data-value="${name}"><span>${name}</span></button><button data-click="forget" data-value="${name}" title="Forget" aria-label="Forget ${name}">×</button></li>`,
    );
    return rows.length > 0
      ? html`<h2 class="muted">Saved searches</h2><ul>${rows}</ul>`
      : html`<p class="bar muted">Type some words, or choose from the lists.</p>`;
  }
}
