import { Observable, auditTime } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, WorkbenchError, answered, type PluginContext } from '../../../src/api';
import { Workflows, isWorkflowPath, type RunSummary } from '../../workflows/contract';
import { describeRun, isLive } from '../model/statuses';
import { CanvasEditor } from './canvas-editor';
import { Deliverables, targetOf } from './deliverables';
import { DELIVERABLE_SCHEME, VIEW_TYPE, type CommandName, type Target } from './ids';
import { Runs } from './runs';
import { WorkflowTree, startOf } from './tree';
import { WorkflowFiles } from './workflow-files';

const TREE_PACE_MS = 400;

function activeUri(): vscode.Uri | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  return input instanceof vscode.TabInputCustom || input instanceof vscode.TabInputText
    ? input.uri
    : undefined;
}

/** Joins the studio's parts, and finds out what each command is to act on. */
export class Studio {
  readonly runs: Runs;
  readonly tree: WorkflowTree;
  readonly deliverables: Deliverables;
  readonly files: WorkflowFiles;

  constructor(
    private readonly ctx: PluginContext,
    private readonly refreshTree: () => void,
  ) {
    this.runs = new Runs(ctx);
    this.tree = new WorkflowTree(ctx, this.runs, refreshTree);
    this.deliverables = new Deliverables(ctx);
    this.files = new WorkflowFiles(ctx);
    ctx.own(this.runs.changed$.pipe(auditTime(TREE_PACE_MS)).subscribe(refreshTree));
  }

  attach(document: vscode.TextDocument, panel: vscode.WebviewPanel): Observable<never> {
    return new Observable(() => new CanvasEditor(this.ctx, this, document, panel).start());
  }

  async execute(command: CommandName, given: Target | vscode.Uri = {}): Promise<unknown> {
    const { ctx, files, runs, deliverables } = this;
    const isUri = given instanceof vscode.Uri;
    const target = isUri ? this.targetAt(given) : given;
    const commands: Record<CommandName, () => unknown> = {
      open: async () => (isUri ? files.open(given) : this.openOrCreate(target)),
      create: () => files.create(),
      draft: () => files.draft(),
      import: () => files.import(),
      export: async () => files.export(isUri ? given : files.uriOf(await this.workflowOf(target))),
      openSource: () => vscode.commands.executeCommand('workbench.action.reopenTextEditor'),
      run: async () => runs.start(await this.workflowOf(target)),
      cancel: async () => ctx.use(Workflows).cancel(await this.runOf(target, 'is under way', isLive)),
      resume: async () => runs.resume(await this.runOf(target, 'can be resumed', run => runs.canResume(run))),
      decide: async () => runs.askToDecide(await this.runOf(target, 'is under way', isLive), target.taskId),
      showRun: async () => this.showRun(await this.runOf(target)),
      showLog: async () => runs.showLog(await this.runOf(target)),
      openDeliverable: async () => deliverables.open(await this.runOf(target), target),
      saveDeliverable: async () => {
        const uri = activeUri();
        const wanted = !target.runId && uri?.scheme === DELIVERABLE_SCHEME ? targetOf(uri) : target;
        return deliverables.saveAs(await this.runOf(wanted), wanted);
      },
      setToken: () => this.setToken(),
      refresh: () =>
        ctx
          .use(Editor)
          .rescan()
          .then(() => this.refresh()),
    };
    return commands[command]();
  }

  pathOf(uri: vscode.Uri): string | undefined {
    return uri.scheme === 'file' ? this.ctx.files.relative(uri.fsPath) : undefined;
  }

  private targetAt(uri: vscode.Uri): Target {
    return uri.scheme === DELIVERABLE_SCHEME ? targetOf(uri) : { path: this.pathOf(uri) };
  }

  private async workflowChoices(): Promise<{ label: string; description: string; value: string }[]> {
    const items = await this.ctx.catalog.list('workflow');
    return items.map(({ title, path }) => ({ label: title, description: path, value: path }));
  }

  private async openOrCreate({ path }: Target): Promise<void> {
    const active = vscode.window.activeTextEditor?.document.uri;
    if (!path && active && isWorkflowPath(this.pathOf(active) ?? '')) return this.files.open(active);
    const choices = path ? [] : await this.workflowChoices();
    const another = { label: 'Create a workflow…', value: '' };
    const chosen =
      choices.length > 0 ? answered(await this.ctx.ui.pick('Open Workflow', [...choices, another])) : path;
    await (chosen ? this.files.open(this.files.uriOf(chosen)) : this.files.create());
  }

  /** The one that is named, else the one in the active tab, else a pick. */
  private async workflowOf({ path }: Target): Promise<string> {
    if (path) return path;
    const uri = activeUri();
    const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
    const isCanvas = input instanceof vscode.TabInputCustom && input.viewType === VIEW_TYPE;
    const active = uri && this.pathOf(uri);
    if (active && (isCanvas || isWorkflowPath(active))) return active;
    if (isCanvas)
      throw new WorkbenchError('outside-project', 'This workflow is outside the project. Import it first.');
    const choices = await this.workflowChoices();
    if (choices.length === 0) throw new WorkbenchError('not-found', 'This project has no workflow yet.');
    return answered(await this.ctx.ui.pick('Choose a workflow', choices));
  }

  private async runOf(
    { runId }: Target,
    what = 'has been started yet',
    fits?: (run: RunSummary) => boolean,
  ): Promise<string> {
    if (runId) return runId;
    const runs = (await this.ctx.use(Workflows).history()).filter(run => fits?.(run) ?? true);
    const [first] = runs;
    if (!first) throw new WorkbenchError('not-found', `No workflow run ${what}.`);
    if (runs.length === 1) return first.id;
    const choices = runs.map(run => ({
      label: run.title,
      description: `${startOf(run)} · ${describeRun(run)}`,
      value: run.id,
    }));
    return answered(await this.ctx.ui.pick('Choose a run', choices));
  }

  /** On its workflow's canvas, or as its log if that file is gone. */
  private async showRun(runId: string): Promise<void> {
    const run = await this.ctx.use(Workflows).state(runId);
    if (!run.workflow || !(await this.ctx.files.kind(run.workflow))) return this.runs.showLog(runId);
    this.runs.show(run.workflow, run);
    await this.files.open(this.files.uriOf(run.workflow));
  }

  private async setToken(): Promise<void> {
    const prompt = "It is kept in the editor's secret storage. Leave it empty to forget the token.";
    const options = { title: 'Mimir server token', prompt, password: true, ignoreFocusOut: true };
    const token = answered(await vscode.window.showInputBox(options)).trim();
    await this.ctx.use(Workflows).setServerToken(token || undefined);
    this.ctx.ui.notify('info', token ? 'The token is stored.' : 'The token is forgotten.');
    this.refresh();
  }

  private refresh(): void {
    this.tree.forgetServer();
    this.refreshTree();
  }
}
