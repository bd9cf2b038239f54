import type { RunStatus, RunSummary, TaskState, TaskStatus } from '../../workflows/contract';

type Tone = 'idle' | 'busy' | 'asking' | 'good' | 'bad';

/** Each status has an icon and a word, so that none is told by colour alone. */
export const STATUSES: Record<TaskStatus | RunStatus, { word: string; icon: string; tone: Tone }> = {
  pending: { word: 'Queued', icon: 'circle-large', tone: 'idle' },
  running: { word: 'Running', icon: 'loading', tone: 'busy' },
  reviewing: { word: 'In review', icon: 'loading', tone: 'busy' },
  waiting: { word: 'Needs approval', icon: 'bell-dot', tone: 'asking' },
  completed: { word: 'Completed', icon: 'pass-filled', tone: 'good' },
  failed: { word: 'Failed', icon: 'error', tone: 'bad' },
  skipped: { word: 'Skipped', icon: 'debug-step-over', tone: 'idle' },
  cancelled: { word: 'Cancelled', icon: 'circle-slash', tone: 'idle' },
  interrupted: { word: 'Interrupted', icon: 'debug-disconnect', tone: 'asking' },
};

export const isLive = ({ status }: RunSummary): boolean => status === 'running' || status === 'waiting';

export function describeTask({ status, attempts }: TaskState): string {
  return STATUSES[status].word + (attempts > 1 ? `, attempt ${attempts}` : '');
}

export function describeRun({ status, completed, failed, total, startedAt, endedAt }: RunSummary): string {
  const seconds = endedAt === undefined ? undefined : Math.max(1, Math.round((endedAt - startedAt) / 1000));
  return [
    STATUSES[status].word,
    `${completed} of ${total} done`,
    failed > 0 && `${failed} failed`,
    seconds && (seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`),
  ]
    .filter(Boolean)
    .join(' · ');
}
