import { basename } from 'node:path';
import * as vscode from 'vscode';
import { messageOf, type Item, type PluginContext } from '../../../src/api';
import { Workflows, type RunSummary, type WorkflowFacts } from '../../workflows/contract';
import { STATUSES, describeRun, describeTask, isLive } from '../model/statuses';
import { sizeOf } from './deliverables';
import type { CommandName, Target } from './ids';
import type { Runs } from './runs';

/** A row is also the target of the commands in its menu. */
export interface Row extends Target {
  item: vscode.TreeItem;
  children?(): Promise<Row[]>;
}

const MOST_RUNS = 50;
const COLOURS = {
  idle: 'descriptionForeground',
  busy: 'charts.blue',
  asking: 'editorWarning.foreground',
  good: 'charts.green',
  bad: 'editorError.foreground',
};

export function startOf({ startedAt }: RunSummary): string {
  const start = new Date(startedAt);
  const dateStyle = start.toDateString() === new Date().toDateString() ? undefined : 'short';
  return start.toLocaleString(vscode.env.language, { dateStyle, timeStyle: 'short' });
}

function iconOf(status: keyof typeof STATUSES): vscode.ThemeIcon {
  const { icon, tone } = STATUSES[status];
  return new vscode.ThemeIcon(tone === 'busy' ? `${icon}~spin` : icon, new vscode.ThemeColor(COLOURS[tone]));
}

function rowOf(target: Target, item: vscode.TreeItem, onClick?: CommandName): Row {
  const command = onClick && {
    title: 'Open',
    command: `vectorWorkbench.studio.${onClick}`,
    arguments: [target],
  };
  return { ...target, item: { ...item, command } };
}

/** A server that is down, or a run that cannot be read, costs one row. */
const orFailure = (rows: () => Promise<Row[]>) => (): Promise<Row[]> =>
  rows().catch(error => [{ item: { label: messageOf(error), iconPath: iconOf('failed') } }]);

function workflowRow(
  { path, title, data: { tasks, valid } }: Item<WorkflowFacts>,
  all: readonly Item[],
): Row {
  const hasNamesake = all.some(other => other.title === title && other.path !== path);
  const item = {
    id: `workflow ${path}`,
    label: title,
    description: [
      hasNamesake && basename(path),
      (valid || tasks > 0) && `${tasks} ${tasks === 1 ? 'task' : 'tasks'}`,
      !valid && 'has errors',
    ]
      .filter(Boolean)
      .join(' · '),
    tooltip: path,
    iconPath: valid ? new vscode.ThemeIcon('type-hierarchy-sub') : iconOf('failed'),
    contextValue: 'workflow',
  };
  return rowOf({ path }, item, 'open');
}

/** The workflows, then the runs, each with its deliverables. */
export class WorkflowTree {
  /** The runs that only a server knows. It is asked once, and not each time that a run of ours moves on. */
  private onServer: Promise<RunSummary[]> | undefined;
  /** Whether the server gave runs or an error. The workflows are listed without waiting for it. */
  private hasServerRows = false;

  constructor(
    private readonly ctx: PluginContext,
    private readonly runs: Runs,
    private readonly refresh: () => void,
  ) {}

  forgetServer(): void {
    this.onServer = undefined;
  }

  async roots(): Promise<Row[]> {
    const item = {
      id: 'history',
      label: 'Run history',
      iconPath: new vscode.ThemeIcon('history'),
      collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    };
    const workflows = await this.ctx.catalog.list<WorkflowFacts>('workflow');
    const hasRuns = (await this.ctx.catalog.list('run')).length > 0 || this.hasServerRows;
    void this.noteServerRows();
    return [
      ...workflows.map(workflow => workflowRow(workflow, workflows)),
      ...(hasRuns ? [{ item, children: orFailure(() => this.history()) }] : []),
    ];
  }

  private serverRuns(): Promise<RunSummary[]> {
    return (this.onServer ??= this.ctx
      .use(Workflows)
      .history({ limit: MOST_RUNS })
      .then(all => all.filter(({ workflow }) => !workflow)));
  }

  private async noteServerRows(): Promise<void> {
    const hasRows = await this.serverRuns().then(
      runs => runs.length > 0,
      () => true,
    );
    if (hasRows === this.hasServerRows) return;
    this.hasServerRows = hasRows;
    this.refresh();
  }

  private async history(): Promise<Row[]> {
    const ours = (await this.ctx.catalog.list<RunSummary>('run')).map(({ data }) => data);
    const runs = [...ours, ...(await this.serverRuns())]
      .sort((a, b) => b.startedAt - a.startedAt)
      .slice(0, MOST_RUNS);
    return runs.map(run => {
      const abilities = [isLive(run) && 'cancellable', this.runs.canResume(run) && 'resumable'];
      const item = {
        id: `run ${run.id}`,
        label: run.title,
        description: `${STATUSES[run.status].word} · ${startOf(run)}`,
        tooltip: [run.id, startOf(run), describeRun(run), run.error].filter(Boolean).join('\n'),
        iconPath: iconOf(run.status),
        contextValue: ['run', ...abilities].filter(Boolean).join(' '),
        collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
      };
      return {
        ...rowOf({ runId: run.id }, item, 'showRun'),
        children: orFailure(() => this.contents(run.id)),
      };
    });
  }

  private async contents(runId: string): Promise<Row[]> {
    const service = this.ctx.use(Workflows);
    const [{ tasks }, files] = await Promise.all([service.state(runId), service.deliverables(runId)]);
    const taskRows = tasks.map(task => {
      const name = files.find(({ taskId }) => taskId === task.id)?.name;
      const item = {
        id: `task ${runId} ${task.id}`,
        label: task.title,
        description: describeTask(task),
        tooltip: task.error ?? task.qc?.feedback,
        iconPath: iconOf(task.status),
        contextValue: name ? 'deliverable' : `task ${task.status}`,
      };
      const onClick = name ? 'openDeliverable' : task.status === 'waiting' ? 'decide' : undefined;
      return rowOf({ runId, taskId: task.id, name }, item, onClick);
    });
    const fileRows = files
      .filter(({ name }) => !taskRows.some(row => row.name === name))
      .map(file => {
        const item = { label: file.name, description: sizeOf(file), contextValue: 'deliverable' };
        return rowOf({ runId, name: file.name }, item, 'openDeliverable');
      });
    return [...taskRows, ...fileRows];
  }
}
