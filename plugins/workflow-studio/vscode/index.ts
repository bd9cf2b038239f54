import {
  BehaviorSubject,
  EMPTY,
  auditTime,
  catchError,
  combineLatest,
  concatMap,
  filter,
  from,
  startWith,
  switchMap,
  tap,
} from 'rxjs';
import * as vscode from 'vscode';
import { Editor, definePlugin, spoken } from '../../../src/api';
import { Workflows } from '../../workflows/contract';
import { COMMANDS, DELIVERABLE_SCHEME, VIEW_TYPE, type CommandName, type Target } from './ids';
import { addApprovalsToInbox } from './inbox';
import type { Studio } from './studio';
import type { Row } from './tree';

const SETTLE_MS = 300;

/** Only registrations: the studio itself loads when one of them is first used. */
export default definePlugin({
  activate(ctx) {
    const editor = ctx.use(Editor);
    const changed = ctx.own(new vscode.EventEmitter<void>());
    const wasOpened$ = new BehaviorSubject(false);
    let loading: Promise<Studio> | undefined;
    const studio = (): Promise<Studio> =>
      (loading ??= import('./studio').then(({ Studio }) => new Studio(ctx, () => changed.fire())));
    const run = async (name: CommandName, target?: Target | vscode.Uri): Promise<unknown> =>
      (await studio()).execute(name, target);

    for (const name of COMMANDS)
      ctx.own(editor.command(`studio.${name}`, (target?: Target) => run(name, target)));
    ctx.catalog.addOpener('workflow', ({ path }) => run('open', { path }));
    ctx.catalog.addOpener('run', ({ id }) => run('showRun', { runId: id }));
    ctx.own(
      editor.textEditor(VIEW_TYPE, (document: vscode.TextDocument, panel: vscode.WebviewPanel) =>
        from(studio()).pipe(
          tap(() => wasOpened$.next(true)),
          switchMap(loaded => loaded.attach(document, panel)),
          catchError(error => (editor.showError(error), EMPTY)),
        ),
      ),
    );
    ctx.own(
      vscode.window.registerTreeDataProvider<Row>('vectorWorkbench.workflows', {
        onDidChangeTreeData: changed.event,
        getTreeItem: row => spoken(row.item),
        getChildren: async row => row?.children?.() ?? (await studio()).tree.roots(),
      }),
    );
    ctx.own(
      vscode.workspace.registerTextDocumentContentProvider(DELIVERABLE_SCHEME, {
        provideTextDocumentContent: async uri => (await studio()).deliverables.read(uri),
      }),
    );
    ctx.own(
      ctx
        .use(Workflows)
        .events$.pipe(concatMap(async event => (await studio()).runs.notice(event)))
        .subscribe(),
    );
    addApprovalsToInbox(ctx);
    // The catalog lists only some folders, so a workflow that was opened counts too.
    const listed$ = ctx.events.items$.pipe(
      filter(({ kind }) => kind === 'workflow'),
      startWith(undefined),
      auditTime(SETTLE_MS),
      switchMap(() => ctx.catalog.list('workflow')),
    );
    ctx.own(
      combineLatest([listed$, wasOpened$]).subscribe(([{ length }, wasOpened]) => {
        const key = 'vectorWorkbench.studio.hasWorkflows';
        void vscode.commands.executeCommand('setContext', key, length > 0 || wasOpened);
        changed.fire();
      }),
    );
  },
});
