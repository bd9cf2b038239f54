import { auditTime, filter, merge, startWith, switchMap } from 'rxjs';
import * as vscode from 'vscode';
import type { PluginContext } from '../../../src/api';
import { Inbox, type InboxContent } from '../../inbox/contract';
import { Workflows, type RunState, type RunSummary } from '../../workflows/contract';
import { STATUSES, isLive } from '../model/statuses';
import type { Target } from './ids';

const SETTLE_MS = 300;

function rowsOf({ id: runId, title, tasks }: RunState): (vscode.TreeItem & Target)[] {
  const { word, icon } = STATUSES.waiting;
  return tasks
    .filter(({ status }) => status === 'waiting')
    .map(task => {
      const target = { runId, taskId: task.id };
      return {
        ...target,
        id: `approval ${runId} ${task.id}`,
        label: `${word}: ${task.title}`,
        description: title,
        iconPath: new vscode.ThemeIcon(icon, new vscode.ThemeColor('list.warningForeground')),
        contextValue: 'workflow-approval',
        command: {
          title: 'Approve or Reject',
          command: 'vectorWorkbench.studio.decide',
          arguments: [target],
        },
      };
    });
}

/** A row for each step that waits for approval, whichever process started its run. */
export function addApprovalsToInbox(ctx: PluginContext): void {
  const inbox = ctx.useOptional(Inbox);
  if (!inbox) return;
  const workflows = ctx.use(Workflows);

  async function read(): Promise<InboxContent> {
    // A server refuses approvals, so it is not asked. A step goes on waiting when its window closes.
    const open = (await ctx.catalog.list<RunSummary>('run')).filter(
      ({ data }) => data.runner === 'local' && (isLive(data) || data.status === 'interrupted'),
    );
    // The Workflows view reports a run that cannot be read.
    const lists = await Promise.all(open.map(({ id }) => workflows.state(id).then(rowsOf, () => [])));
    const rows = lists.flat();
    return { rows, urgent: rows.length };
  }

  // A step can begin to wait while others go on, which changes no item.
  const changed$ = merge(
    ctx.events.items$.pipe(filter(({ kind }) => kind === 'run')),
    workflows.events$.pipe(filter(({ type }) => type === 'state')),
  );
  ctx.own(inbox.add(5, changed$.pipe(startWith(undefined), auditTime(SETTLE_MS), switchMap(read))));
}
