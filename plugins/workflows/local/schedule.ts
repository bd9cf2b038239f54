import { inDependencyOrder, type WorkflowTask } from '../contract';

const SECONDS_BY_UNIT: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };
const USUAL_SECONDS = 300;

function secondsOf({ estimatedDuration = '', taskType }: WorkflowTask): number {
  const [, amount, unit = ''] =
    /(\d{1,9}(?:\.\d{1,9})?) *([smhd])/.exec(estimatedDuration.toLowerCase()) ?? [];
  if (amount) return Number(amount) * (SECONDS_BY_UNIT[unit] ?? 1);
  return taskType === 'agent' ? USUAL_SECONDS : 0;
}

/** The longest remaining chain first: when there are more ready tasks than slots, that one decides the end. */
export function byUrgency(tasks: readonly WorkflowTask[]): WorkflowTask[] {
  const after = new Map<string, number>();
  const chainOf = (task: WorkflowTask): number => secondsOf(task) + (after.get(task.id) ?? 0);
  for (const task of inDependencyOrder(tasks).reverse())
    for (const id of task.dependencies) after.set(id, Math.max(after.get(id) ?? 0, chainOf(task)));
  return tasks.toSorted((a, b) => chainOf(b) - chainOf(a));
}
