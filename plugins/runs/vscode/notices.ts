import { pairwise, startWith, type Observable } from 'rxjs';
import * as vscode from 'vscode';
import { inertMessage, type PluginContext } from '../../../src/api';
import { Inbox } from '../../inbox/contract';
import { isActive, type RunRecord } from '../../run-records/contract';
import type { RunPages } from './pages';

const OPEN = { title: 'Open', command: 'open' };

function noticeFor(run: RunRecord): { text: string; buttons: (typeof OPEN)[] } | undefined {
  const { status, agent, title, question, reason = '' } = run;
  if (question) {
    const buttons = [{ title: 'Allow', command: 'allow' }, { title: 'Deny', command: 'deny' }, OPEN];
    return { text: `${agent}, on "${title}", asks: ${question.command ?? question.title}`, buttons };
  }
  // Whoever started a run as a step of something larger reports its end.
  if (run.origin !== undefined) return undefined;
  if (run.work && status === 'stopped' && reason)
    return { text: `Work on "${title}" has stopped. ${reason}`, buttons: [OPEN] };
  if (status === 'ready')
    return {
      text: `${agent} has finished "${title}".${run.work && reason ? ` ${reason}` : ''}`,
      buttons: [{ title: 'Review', command: 'review' }, OPEN],
    };
  if (status === 'done')
    return {
      text: `${agent} has finished "${title}"${run.base ? ', and changed nothing' : ''}.`,
      buttons: [OPEN],
    };
  if (status === 'failed' || status === 'interrupted')
    return { text: `${agent} did not finish "${title}". ${reason.split('\n')[0]}`, buttons: [OPEN] };
  return undefined;
}

/** Tells when an unattended run asks something or ends, unless its page is in view. */
export function showNotices(
  ctx: PluginContext<unknown>,
  runs$: Observable<RunRecord[]>,
  pages: RunPages,
): void {
  async function tell(run: RunRecord): Promise<void> {
    const notice = noticeFor(run);
    if (!notice || pages.isVisible(run.id)) return;
    // The Inbox's row and badge go once the run is merged, and a notification cannot be taken back.
    if (run.status === 'ready' && ctx.useOptional(Inbox)) return;
    const show =
      run.status === 'ready' || run.status === 'done' ? 'showInformationMessage' : 'showWarningMessage';
    const choice = await vscode.window[show](inertMessage(notice.text), ...notice.buttons);
    if (choice)
      await vscode.commands.executeCommand(`vectorWorkbench.runs.${choice.command}`, {
        run: run.id,
        askedAt: run.updatedAt,
      });
  }

  ctx.own(
    runs$.pipe(startWith(undefined), pairwise()).subscribe(([before, now = []]) => {
      const earlier = new Map(before?.map(run => [run.id, run]));
      for (const run of now.filter(({ prepared }) => prepared)) {
        const was = earlier.get(run.id);
        // A short turn can begin and end between two looks.
        const hasWorked = before && (!was || isActive(was) || was.turns !== run.turns);
        const isNews = run.question ? was?.updatedAt !== run.updatedAt : hasWorked && !isActive(run);
        // A closing window refuses every message.
        if (isNews) tell(run).catch(() => undefined);
      }
    }),
  );
}
