import { isRefused, type RunRecord, type RunStatus } from '../../run-records/contract';

type Look = [word: string, icon: string, colour?: string];

/** The word leads the row, where a long title cannot push it out of sight. */
const LOOKS: Record<RunStatus, Look> = {
  waiting: ['Question', 'question', 'list.warningForeground'],
  ready: ['Ready', 'git-pull-request', 'charts.green'],
  failed: ['Failed', 'error', 'list.errorForeground'],
  interrupted: ['Interrupted', 'debug-disconnect', 'list.warningForeground'],
  stopped: ['Stopped', 'debug-pause'],
  running: ['Running', 'loading~spin'],
  done: ['Done', 'check'],
  merged: ['Merged', 'git-merge', 'charts.purple'],
  discarded: ['Discarded', 'trash'],
};
export const BY_URGENCY = Object.keys(LOOKS);

export function lookOf(run: RunRecord): Look {
  if (isRefused(run)) return ['Needs a fix', 'warning', 'list.warningForeground'];
  if (run.status !== 'ready') return LOOKS[run.status];
  if (run.isQueued) return ['Merging', 'git-pull-request', 'charts.green'];
  const isPartial = run.work?.tasks.some(({ status }) => status !== 'merged');
  return isPartial ? ['Partly done', 'git-pull-request', 'list.warningForeground'] : LOOKS.ready;
}
