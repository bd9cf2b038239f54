import {
  EMPTY,
  Subject,
  Subscription,
  auditTime,
  catchError,
  concatMap,
  debounce,
  debounceTime,
  distinctUntilChanged,
  filter,
  from,
  fromEventPattern,
  map,
  merge,
  switchMap,
  takeUntil,
  timer,
  type Observable,
} from 'rxjs';
import * as vscode from 'vscode';
import { Editor, WorkbenchError, html, type PluginContext } from '../../../src/api';
import { AgentLauncher } from '../../agent-launcher/contract';
import { Workflows, readWorkflow, workflowIdOf } from '../../workflows/contract';
import { drawingOf, type Drawing, type Viewport } from '../model/drawing';
import { applyEdit } from '../model/edits';
import { difference } from '../model/json-edit';
import type { Choices, Edit, FromCanvas, Outcome, ToCanvas } from '../model/messages';
import type { Studio } from './studio';

/** How long a drawing waits for the checks that need the project's index. */
const CHECK_TIMEOUT_MS = 100;
const RUN_PACE_MS = 50;
const SETTLE_MS = 200;
const MOST_CHOICES = 500;

const observe = <Value>(event: vscode.Event<Value>): Observable<Value> =>
  fromEventPattern(event, (_listener, listening: vscode.Disposable) => listening.dispose());

/** One tab. The document is the only state: the canvas asks for edits, and is drawn again from the text. */
export class CanvasEditor {
  private readonly path: string | undefined;
  private readonly redraw$ = new Subject<void>();
  private readonly edited$ = new Subject<void>();
  private readonly steps$ = new Subject<() => PromiseLike<unknown>>();
  private readonly outcomes: Outcome[] = [];

  constructor(
    private readonly ctx: PluginContext,
    private readonly studio: Studio,
    private readonly document: vscode.TextDocument,
    private readonly panel: vscode.WebviewPanel,
  ) {
    this.path = studio.pathOf(document.uri);
  }

  start(): Subscription {
    const { ctx, document, panel, path } = this;
    const { showError, state } = ctx.use(Editor);
    const viewportKey = `workflow-studio.viewport.${document.uri.toString()}`;
    const messages$ = observe<FromCanvas>(panel.webview.onDidReceiveMessage);
    const ready$ = messages$.pipe(filter(({ type }) => type === 'ready'));
    const changes$ = observe(vscode.workspace.onDidChangeTextDocument).pipe(
      filter(event => event.document === document && event.contentChanges.length > 0),
    );
    const project$ = merge(
      ctx.events.config$,
      ctx.events.items$.pipe(filter(({ kind }) => kind !== 'run')),
    ).pipe(debounceTime(SETTLE_MS));
    const all = new Subscription(() => path && ctx.problems.set(path, []));
    for (const subscription of [
      messages$.subscribe(message => {
        if (message.type === 'viewport') void state.update(viewportKey, message.viewport);
        else this.receive(message).catch(showError);
      }),
      ready$.subscribe(() => this.post({ type: 'viewport', viewport: state.get<Viewport>(viewportKey) })),
      this.steps$.pipe(concatMap(step => Promise.resolve(step()).catch(showError))).subscribe(),
      merge(ready$, changes$, project$, this.redraw$)
        .pipe(
          // A change drops the drawing under way at once, so that no edit is answered with older text.
          switchMap(() => timer(0).pipe(switchMap(() => this.drawings()))),
        )
        .subscribe(drawing => this.show(drawing)),
      merge(ready$, project$)
        .pipe(switchMap(() => from(this.choices()).pipe(catchError(() => EMPTY))))
        .subscribe(choices => this.post({ type: 'choices', choices })),
      ready$
        .pipe(
          switchMap(() =>
            this.studio.runs.follow(path ?? '').pipe(
              auditTime(RUN_PACE_MS),
              map(() => (path === undefined ? undefined : this.studio.runs.shownOn(path))),
              distinctUntilChanged(),
            ),
          ),
        )
        .subscribe(run => this.post({ type: 'run', run })),
      this.autoSave(changes$),
    ])
      all.add(subscription);
    const body = html`<div id="studio"></div>`;
    ctx.use(Editor).loadPanel(panel.webview, { plugin: ctx.id, title: 'Workflow Studio', body });
    return all;
  }

  /**
   * Saves after our own edits and their undoing; what someone types into the text is theirs to save. It does not
   * ask `isDirty`, which is wrongly false after a change that overtook a save.
   */
  private autoSave(changes$: Observable<vscode.TextDocumentChangeEvent>): Subscription {
    const settings = (): vscode.WorkspaceConfiguration =>
      vscode.workspace.getConfiguration('vectorWorkbench.studio');
    const undone$ = changes$.pipe(
      filter(({ reason, document }) => !!reason && vscode.window.activeTextEditor?.document !== document),
    );
    return merge(this.edited$, undone$)
      .pipe(
        debounce(() => timer(settings().get('autoSaveDelay', 2000))),
        filter(() => settings().get('autoSave', true)),
        concatMap(() =>
          Promise.resolve(vscode.workspace.save(this.document.uri)).catch(this.ctx.use(Editor).showError),
        ),
      )
      .subscribe();
  }

  private post(message: ToCanvas): void {
    void this.panel.webview.postMessage(message);
  }

  /** The text with all its problems, and ahead of that with its own alone if the project is slow to answer. */
  private drawings(): Observable<Drawing> {
    const text = this.document.getText();
    const { workflow, problems } = readWorkflow(text);
    const checked = this.ctx
      .use(Workflows)
      .check(text)
      .catch(() => problems);
    const early$ = timer(CHECK_TIMEOUT_MS).pipe(
      takeUntil(checked),
      map(() => problems),
    );
    return merge(early$, checked).pipe(
      map(found => {
        const { path } = this;
        if (path)
          this.ctx.problems.set(
            path,
            found.map(({ line, rule, severity, message }) => ({ path, line, rule, severity, message })),
          );
        return drawingOf(text, workflow, found, workflowIdOf(this.document.uri.path));
      }),
    );
  }

  private show(drawing: Drawing): void {
    this.post({ type: 'drawing', drawing, outcomes: this.outcomes.splice(0) });
  }

  private async choices(): Promise<Choices> {
    const { catalog } = this.ctx;
    const [agents, items] = await Promise.all([this.ctx.use(AgentLauncher).agents(), catalog.list()]);
    const offer = (found: typeof items): Choices['tasks'] =>
      found.slice(0, MOST_CHOICES).map(({ id, title }) => ({ value: id, label: title }));
    return {
      agents: agents.filter(({ headless }) => headless).map(({ name }) => ({ value: name })),
      prompts: offer(items.filter(({ type }) => type === 'prompts')),
      tasks: offer(items.filter(({ role }) => role === 'task')),
    };
  }

  private async receive(message: FromCanvas): Promise<unknown> {
    const { studio, document, path = '' } = this;
    const runId = studio.runs.shownOn(path)?.id;
    switch (message.type) {
      case 'edit':
        return this.steps$.next(() => this.answer(message.edit));
      case 'undo':
      case 'redo':
        return this.steps$.next(() => vscode.commands.executeCommand(message.type));
      case 'run':
        // Behind the edits that are on their way, but not holding up later ones.
        return this.steps$.next(
          async () => void vscode.commands.executeCommand('vectorWorkbench.studio.run', document.uri),
        );
      case 'draft': {
        const plan = await studio.files.plan();
        return this.steps$.next(() => this.apply({ type: 'adopt', plan }));
      }
      case 'export':
        return studio.files.export(document.uri);
      case 'cancel':
      case 'resume':
      case 'showLog':
        return studio.execute(message.type, { runId });
      case 'hideRun':
        return studio.runs.show(path, undefined);
      case 'openDeliverable':
        return studio.execute(message.type, { runId, taskId: message.taskId });
      case 'decide':
        return runId && studio.runs.decide(runId, message.taskId, message.approved);
      case 'pickFiles':
        return this.attachFiles(message.key);
      case 'openFile':
        await this.ctx.files.absolute(message.path);
        return this.ctx.ui.openSource(message.path);
      case 'openSource': {
        const line = (message.line ?? 1) - 1;
        const options = {
          selection: new vscode.Range(line, 0, line, 0),
          viewColumn: vscode.ViewColumn.Beside,
        };
        return vscode.window.showTextDocument(document, options);
      }
    }
  }

  /** The canvas counts its edits, so each gets an answer, even one that fails. */
  private async answer(edit: Edit): Promise<void> {
    let outcome: Outcome = {};
    try {
      outcome = await this.apply(edit);
    } finally {
      this.outcomes.push(outcome);
      this.redraw$.next();
    }
  }

  private async apply(edit: Edit): Promise<Outcome> {
    const { document } = this;
    const before = document.getText();
    const { text: after, outcome } = applyEdit(before, edit);
    if (after === before) return outcome;
    const { start, end, text } = difference(before, after);
    const change = new vscode.WorkspaceEdit();
    change.replace(
      document.uri,
      new vscode.Range(document.positionAt(start), document.positionAt(end)),
      text,
    );
    if (!(await vscode.workspace.applyEdit(change)))
      throw new WorkbenchError('io', 'The change was not made: the file is read-only, or changed just then.');
    this.edited$.next();
    return outcome;
  }

  private async attachFiles(key: string): Promise<void> {
    const defaultUri = this.studio.files.uriOf('');
    const options = { title: 'Attach Files', openLabel: 'Attach', canSelectMany: true, defaultUri };
    const uris = (await vscode.window.showOpenDialog(options)) ?? [];
    const files = uris.flatMap(uri => this.studio.pathOf(uri) ?? []);
    if (files.length > 0) this.steps$.next(() => this.apply({ type: 'attach', key, files }));
    if (files.length < uris.length)
      this.ctx.ui.notify('warning', 'Only files inside the project can be attached.');
  }
}
