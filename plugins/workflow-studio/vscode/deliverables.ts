import * as vscode from 'vscode';
import { Editor, WorkbenchError, answered, type PluginContext } from '../../../src/api';
import { Workflows, type Deliverable } from '../../workflows/contract';
import { DELIVERABLE_SCHEME, type Target } from './ids';

export function targetOf({ path, query }: vscode.Uri): Required<Pick<Target, 'runId' | 'name'>> {
  return { runId: new URLSearchParams(query).get('run') ?? '', name: path.slice(1) };
}

export const sizeOf = ({ size }: Deliverable): string =>
  size < 1024 ? `${size} bytes` : `${Math.round(size / 1024)} KiB`;

/** Shows what agents wrote as read-only text, so that none of it is ever rendered. */
export class Deliverables {
  constructor(private readonly ctx: PluginContext) {}

  read(uri: vscode.Uri): Promise<string> {
    const { runId, name } = targetOf(uri);
    return this.ctx.use(Workflows).readDeliverable(runId, name);
  }

  async open(runId: string, target: Target): Promise<void> {
    const { name, taskId } = await this.choose(runId, target);
    // The editor keeps a document for a while, and a resumed task writes its report anew.
    const { tasks } = await this.ctx.use(Workflows).state(runId);
    const ended = String(tasks.find(({ id }) => id === taskId)?.endedAt ?? '');
    const query = new URLSearchParams({ run: runId, ended }).toString();
    const uri = vscode.Uri.from({ scheme: DELIVERABLE_SCHEME, path: `/${name}`, query });
    await vscode.window.showTextDocument(uri, { preview: false });
  }

  async saveAs(runId: string, target: Target): Promise<void> {
    const { name } = await this.choose(runId, target);
    const text = await this.ctx.use(Workflows).readDeliverable(runId, name);
    const defaultUri = vscode.Uri.file(this.ctx.use(Editor).fsPathOf(name));
    const uri = answered(await vscode.window.showSaveDialog({ title: 'Save Deliverable', defaultUri }));
    await vscode.workspace.fs.writeFile(uri, Buffer.from(text));
    this.ctx.ui.notify('info', `Saved to ${uri.fsPath}.`);
  }

  private async choose(runId: string, { name, taskId }: Target): Promise<Deliverable> {
    const found = (await this.ctx.use(Workflows).deliverables(runId)).filter(file =>
      name ? file.name === name : !taskId || file.taskId === taskId,
    );
    const [first] = found;
    if (!first) throw new WorkbenchError('not-found', 'The run has no such deliverable, or not yet.');
    if (found.length === 1) return first;
    const choices = found.map(file => ({ label: file.name, description: sizeOf(file), value: file }));
    return answered(await this.ctx.ui.pick('Choose a deliverable', choices));
  }
}
