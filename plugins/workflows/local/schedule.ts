import { byLongestChain } from '../../runs/contract';
import { inDependencyOrder, type WorkflowTask } from '../contract';

const SECONDS_BY_UNIT: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };
const USUAL_SECONDS = 300;

function secondsOf({ estimatedDuration = '', taskType }: WorkflowTask): number {
  const [, amount, unit = ''] =
    /(\d{1,9}(?:\.\d{1,9})?) *([smhd])/.exec(estimatedDuration.toLowerCase()) ?? [];
  if (amount) return Number(amount) * (SECONDS_BY_UNIT[unit] ?? 1);
  return taskType === 'agent' ? USUAL_SECONDS : 0;
}

export function byUrgency(tasks: readonly WorkflowTask[]): WorkflowTask[] {
  return tasks.toSorted(byLongestChain(inDependencyOrder(tasks), secondsOf));
}
