import { distinctUntilChanged, map, type Observable } from 'rxjs';
import * as vscode from 'vscode';
import type { PluginContext } from '../../../src/api';
import { Inbox, type InboxContent } from '../../inbox/contract';
import {
  describeProgress,
  describeRun,
  isOpen,
  needsPerson,
  type RunRecord,
} from '../../run-records/contract';
import { choicesFor } from './choices';
import { BY_URGENCY, lookOf } from './looks';

const MAX_FINISHED = 30;

/** `run` and `askedAt` are what its commands read. */
interface Row extends vscode.TreeItem {
  run?: string;
  askedAt?: string;
  children?: Row[];
}

function rowOf(run: RunRecord): Row {
  const { id, title, question, reason, openThreads, branch } = run;
  const [word, icon, colour] = lookOf(run);
  const threads = isOpen(run) && openThreads && `${openThreads} open`;
  return {
    id,
    run: id,
    askedAt: question && run.updatedAt,
    label: `${word}: ${title}`,
    description: [threads, run.work && describeProgress(run.work.tasks), run.agent]
      .filter(Boolean)
      .join(' · '),
    tooltip: [title, describeRun(run), question?.command ?? question?.title ?? reason, branch ?? id]
      .filter(Boolean)
      .join('\n'),
    iconPath: new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined),
    contextValue: ['vector-run', ...choicesFor(run).map(name => `can-${name}`)].join(' '),
    command: { command: 'vectorWorkbench.runs.open', title: 'Open Run', arguments: [{ run: id }] },
  };
}

function contentOf(runs: readonly RunRecord[]): InboxContent {
  const open = runs
    .filter(isOpen)
    .sort(
      (a, b) =>
        Number(!a.work) - Number(!b.work) || BY_URGENCY.indexOf(a.status) - BY_URGENCY.indexOf(b.status),
    );
  const finished = runs.filter(run => !isOpen(run)).sort((a, b) => (a.updatedAt < b.updatedAt ? 1 : -1));
  const group: Row = {
    id: 'finished',
    label: 'Finished runs',
    iconPath: new vscode.ThemeIcon('history'),
    children: finished.slice(0, MAX_FINISHED).map(rowOf),
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
  };
  return {
    rows: open.map(rowOf),
    history: finished.length > 0 && isInUse(runs) ? [group] : [],
    urgent: runs.filter(needsPerson).length,
  };
}

/** Agents that worked in a terminal and have ended leave nothing to come back to. */
const isInUse = (runs: readonly RunRecord[]): boolean => runs.some(run => isOpen(run) || run.prepared);

export function showTree(ctx: PluginContext<unknown>, runs$: Observable<RunRecord[]>): void {
  const inbox = ctx.useOptional(Inbox);
  if (inbox) ctx.own(inbox.add(10, runs$.pipe(map(contentOf))));
  ctx.own(
    runs$
      .pipe(map(isInUse), distinctUntilChanged())
      .subscribe(value =>
        vscode.commands.executeCommand('setContext', 'vectorWorkbench.runs.present', value),
      ),
  );
}
