import { join } from 'node:path';
import { Subject } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, giveWay, messageOf, type EditorServices } from '../../api';
import { Recovery } from '../../core/files/recovery';
import { loadBuiltIns } from '../../core/plugins/built-ins';
import { Scope } from '../../core/scope';
import { Workbench } from '../../core/workbench';
import { ActionRunner } from './action-runner';
import { editorBuffers } from './buffers';
import { Commands, offerToOpenFolder, showCommands } from './commands';
import { showDiagnostics } from './diagnostics';
import { editorUi } from './editor-ui';
import { installLaunchers } from './launchers';
import { mirroredLog } from './mirrored-log';
import { loadPanel } from './panel-page';
import { Previews } from './preview/previews';
import { followPlugins, personalOverrides } from './plugin-state';
import { PluginsView } from './plugins-view';
import { provideTextEditors } from './text-editors';
import { WindowProject } from './window-project';

let scope: Scope | undefined;

/** Ours start one by one, so that the window's other extensions, and the views that are ready, get their turns between. */
async function startPlugins({ plugins }: Workbench): Promise<void> {
  for (const { package: pkg } of plugins.enabled()) {
    if (pkg.source === 'team' || !pkg.manifest.activateOn?.includes('startup')) continue;
    await giveWay();
    await plugins.startWhere(manifest => manifest === pkg.manifest);
  }
  await plugins.demand('startup');
}

/** `begin` is when VS Code called on the extension. */
export async function activate(context: vscode.ExtensionContext, begin: number): Promise<void> {
  const log = vscode.window.createOutputChannel('Vector Workbench', { log: true });
  scope = new Scope(error => log.error(messageOf(error)));
  const builtIns = loadBuiltIns(context.extensionPath, ['index', 'vscode']);
  const textEditor = provideTextEditors(context, scope);
  const window = WindowProject.find(context.extensionPath, builtIns);
  if (!window) return void scope.own(offerToOpenFolder(context));

  const dialogClosed$ = new Subject<void>();
  const services: Record<string, unknown> = {};
  const workbench = await Workbench.open({
    project: window.project,
    builtIns,
    services,
    log: mirroredLog(log, window.project),
    ui: editorUi(window, scope, () => previews, dialogClosed$),
    buffers: editorBuffers(window),
    watch: (folder, onChange) => window.watch(folder, onChange),
    overrides: personalOverrides,
  });
  scope.own(workbench);
  const runner = new ActionRunner(workbench);
  const commands = new Commands(workbench, runner);
  const previews: Previews = scope.own(new Previews(context, workbench, window, commands));
  const launcherFolder = join(context.globalStorageUri.fsPath, 'bin');

  services[Editor] = {
    command: (name, handler) => commands.register(name, handler),
    showError: error => commands.showError(error),
    runAction: (id, input) => runner.run(id, input),
    fsPathOf: path => window.uriOf(path).fsPath,
    rescan: () => workbench.refresh(),
    activePage: () => previews.activePage$.value,
    activePage$: previews.activePage$.asObservable(),
    dialogClosed$,
    state: context.workspaceState,
    secrets: context.secrets,
    textEditor,
    loadPanel: (webview, page) => loadPanel(window.project.installFolder, webview as vscode.Webview, page),
  } satisfies EditorServices;

  scope.own(commands.register('showLog', () => log.show()));
  scope.own(commands.register('moreCommands', () => showCommands(true)));
  scope.own(commands.register('fewerCommands', () => showCommands(false)));
  scope.own(commands.register('runAction', () => runner.pickAndRun()));
  scope.own(installLaunchers(context, launcherFolder, log));
  followPlugins(workbench, commands, runner, scope);
  new PluginsView(workbench, commands, runner, scope);
  const whole = scope;
  const started = startPlugins(workbench).then(() => {
    if (whole.signal.aborted) return;
    log.info(`All plugins had started after ${Math.round(performance.now() - begin)} ms.`);
    if (window.project.isTrusted()) void workbench.get(Recovery).finishAll();
    showDiagnostics(workbench, window, previews, whole);
    previews.openStartPage().catch(error => commands.showError(error));
  });
  if (window.isMarked) commands.holdUntil(started, context);
  else await started;
}

export async function deactivate(): Promise<void> {
  await scope?.dispose();
}
