// What a person can do with a run in each state. The page's buttons, the rows' menus and the palette all go by this.
import { isActive, isDecided, isOpen, type RunRecord } from '../../run-records/contract';

const hasEnded = (run: RunRecord): boolean => run.prepared !== undefined && !isActive(run) && !isDecided(run);
const hasWork = (run: RunRecord): boolean => hasEnded(run) && isOpen(run);
const hasFeedback = (run: RunRecord): boolean => Boolean(run.openThreads || run.obstacle);

export const CHOICES = {
  allow: ({ status }) => status === 'waiting',
  deny: ({ status }) => status === 'waiting',
  resume: run =>
    hasEnded(run) &&
    (run.status === 'ready'
      ? Boolean(run.work?.tasks.some(({ status }) => status !== 'merged'))
      : run.status !== 'done'),
  feedback: run => hasWork(run) && hasFeedback(run),
  review: run => run.review !== undefined && (isOpen(run) || run.status === 'merged'),
  merge: hasWork,
  message: run => run.prepared !== undefined && run.status !== 'discarded',
  stop: run => run.prepared !== undefined && isActive(run),
  terminal: run => run.worktree !== undefined || isActive(run),
  discard: run => run.base !== undefined && !isDecided(run) && (isOpen(run) || run.worktree !== undefined),
  restore: run => run.discardedFrom !== undefined,
} satisfies Record<string, (run: RunRecord) => boolean>;

export type Choice = keyof typeof CHOICES;

export function choicesFor(run: RunRecord): Choice[] {
  return (Object.keys(CHOICES) as Choice[]).filter(name => CHOICES[name](run));
}
