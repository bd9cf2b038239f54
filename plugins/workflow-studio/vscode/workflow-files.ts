import { basename } from 'node:path';
import * as vscode from 'vscode';
import {
  Editor,
  LIMITS,
  WorkbenchError,
  answered,
  decodeText,
  withoutBom,
  type PluginContext,
} from '../../../src/api';
import { Workflows, readWorkflow, workflowIdOf, type WorkflowJson } from '../../workflows/contract';
import { VIEW_TYPE } from './ids';

const FILTERS = { Workflows: ['json', 'mimir-workflow'] };

/** Makes, opens and copies whole workflows. */
export class WorkflowFiles {
  constructor(private readonly ctx: PluginContext) {}

  uriOf(path: string): vscode.Uri {
    return vscode.Uri.file(this.ctx.use(Editor).fsPathOf(path));
  }

  async open(uri: vscode.Uri): Promise<void> {
    await vscode.commands.executeCommand('vscode.openWith', uri, VIEW_TYPE);
  }

  async create(): Promise<void> {
    await this.add({ name: await ask('New workflow: name', 'Release notes'), tasks: [] });
  }

  async draft(): Promise<void> {
    await this.add(await this.plan());
  }

  /** Asks for a goal, and has the PM agent plan it. */
  async plan(): Promise<WorkflowJson & { name: string }> {
    const goal = await ask('What should the workflow achieve?', 'Add a waiting list, with tests and docs');
    const title = 'The PM agent is drafting the workflow…';
    const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true };
    return vscode.window.withProgress(options, (_progress, token) => {
      const cancelled = new AbortController();
      token.onCancellationRequested(() => cancelled.abort());
      return this.ctx.use(Workflows).draft(goal, { signal: cancelled.signal });
    });
  }

  async import(): Promise<void> {
    const options = { title: 'Import Workflow', defaultUri: this.uriOf(''), filters: FILTERS };
    const source = answered((await vscode.window.showOpenDialog(options))?.[0]);
    const name = basename(source.fsPath);
    const refuse = (reason: string | undefined): WorkbenchError =>
      new WorkbenchError('invalid-workflow', `${name} was not imported. ${reason}`);
    if ((await vscode.workspace.fs.stat(source)).size > LIMITS.dataFile) throw refuse('It is over 16 MiB.');
    const text = withoutBom(decodeText(await vscode.workspace.fs.readFile(source), name));
    const { workflow, problems } = readWorkflow(text);
    if (!workflow) throw refuse(`Line ${problems[0]?.line}: ${problems[0]?.message}`);
    if (workflow.tasks.length + workflow.roles.length === 0) throw refuse('It holds no tasks.');
    await this.add({ ...(JSON.parse(text) as WorkflowJson), name: workflow.name ?? workflowIdOf(name) });
  }

  /** Copies the text as the editor has it, saved or not. */
  async export(source: vscode.Uri): Promise<void> {
    const document = await vscode.workspace.openTextDocument(source);
    const defaultUri = this.uriOf(`${workflowIdOf(source.path)}.json`);
    const target = answered(
      await vscode.window.showSaveDialog({ title: 'Export Workflow', defaultUri, filters: FILTERS }),
    );
    await vscode.workspace.fs.writeFile(target, Buffer.from(document.getText()));
    this.ctx.ui.notify('info', `Exported to ${target.fsPath}.`);
  }

  private async add(workflow: WorkflowJson & { name: string }): Promise<void> {
    await this.open(this.uriOf(await this.ctx.use(Workflows).create(workflow)));
  }
}

async function ask(title: string, placeHolder: string): Promise<string> {
  const validateInput = (text: string): string | undefined =>
    text.trim() ? undefined : 'Type something first.';
  return answered(
    await vscode.window.showInputBox({ title, placeHolder, validateInput, ignoreFocusOut: true }),
  ).trim();
}
