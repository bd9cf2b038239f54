import type { Observable } from 'rxjs';
import * as vscode from 'vscode';
import { spoken, type PluginContext } from '../../../src/api';
import {
  describeProgress,
  describeRun,
  isOpen,
  needsPerson,
  type RunRecord,
  type RunStatus,
} from '../../run-records/contract';
import { choicesFor } from './choices';

const MAX_FINISHED = 30;

const LOOKS: Record<RunStatus, [icon: string, colour?: string]> = {
  waiting: ['question', 'list.warningForeground'],
  ready: ['git-pull-request', 'charts.green'],
  failed: ['error', 'list.errorForeground'],
  interrupted: ['debug-disconnect', 'list.warningForeground'],
  stopped: ['debug-pause'],
  running: ['loading~spin'],
  done: ['check'],
  merged: ['git-merge', 'charts.purple'],
  discarded: ['trash'],
};
const BY_URGENCY = Object.keys(LOOKS);

/** `run` and `askedAt` are what its commands read. */
interface Row extends vscode.TreeItem {
  run?: string;
  askedAt?: string;
  children?: Row[];
}

function rowOf(run: RunRecord): Row {
  const { id, status, title, question, reason, openThreads, branch } = run;
  const [icon, colour] = LOOKS[status];
  const threads = isOpen(run) && openThreads ? ` · ${openThreads} open` : '';
  return {
    id,
    run: id,
    askedAt: question && run.updatedAt,
    label: title,
    description: describeRun(run) + (run.work ? ` · ${describeProgress(run.work.tasks)}` : '') + threads,
    tooltip: [title, question?.command ?? question?.title ?? reason, branch ?? id].filter(Boolean).join('\n'),
    iconPath: new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined),
    contextValue: ['vector-run', ...choicesFor(run).map(name => `can-${name}`)].join(' '),
    command: { command: 'vectorWorkbench.runs.open', title: 'Open Run', arguments: [{ run: id }] },
  };
}

function rowsOf(runs: readonly RunRecord[]): Row[] {
  const open = runs
    .filter(isOpen)
    .sort((a, b) => BY_URGENCY.indexOf(a.status) - BY_URGENCY.indexOf(b.status));
  const finished = runs.filter(run => !isOpen(run)).sort((a, b) => (a.updatedAt < b.updatedAt ? 1 : -1));
  const children = finished.slice(0, MAX_FINISHED).map(rowOf);
  const group = {
    id: 'finished',
    label: 'Finished',
    children,
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
  };
  return [...open.map(rowOf), ...(children.length > 0 ? [group] : [])];
}

export function showTree(ctx: PluginContext<unknown>, runs$: Observable<RunRecord[]>): void {
  const changed = ctx.own(new vscode.EventEmitter<void>());
  let rows: Row[] = [];
  const treeDataProvider: vscode.TreeDataProvider<Row> = {
    onDidChangeTreeData: changed.event,
    getTreeItem: row => spoken(row),
    getChildren: row => row?.children ?? (row ? [] : rows),
  };
  const view = ctx.own(vscode.window.createTreeView('vectorWorkbench.runs', { treeDataProvider }));
  ctx.own(
    runs$.subscribe(runs => {
      const next = rowsOf(runs);
      // The editor drops a click that comes during a refresh.
      if (JSON.stringify(next) === JSON.stringify(rows)) return;
      rows = next;
      changed.fire();
      const value = runs.filter(needsPerson).length;
      view.badge = { value, tooltip: value === 1 ? '1 run needs you' : `${value} runs need you` };
      const isPresent = runs.some(run => isOpen(run) || run.prepared);
      void vscode.commands.executeCommand('setContext', 'vectorWorkbench.runs.present', isPresent);
    }),
  );
}
