import { stripVTControlCharacters } from 'node:util';
import type { TaskState, WorkflowTask } from '../contract';
import type { LiveRun } from '../runs/live-run';

const MAX_SHOWN = 5;
const MAX_EXCERPT = 2000;

export function excerptsFor(run: LiveRun, { dependencies }: WorkflowTask): TaskState['about'] {
  if (dependencies.length === 0) return undefined;
  return dependencies.slice(0, MAX_SHOWN).map(id => {
    const text = stripVTControlCharacters(run.outputOf(id)).trim();
    const output = text.length > MAX_EXCERPT ? `${text.slice(0, MAX_EXCERPT)}…` : text;
    return { id, title: run.task(id).title, output };
  });
}

/** The nearest agent tasks before `task`, and the transformers that lie between. None if no agent is before it. */
export function tasksBehind(tasks: readonly WorkflowTask[], task: WorkflowTask): WorkflowTask[] {
  const ids = new Set(task.dependencies);
  for (const id of ids) {
    const before = tasks.find(other => other.id === id);
    if (before?.taskType === 'transformer') before.dependencies.forEach(other => ids.add(other));
  }
  const behind = tasks.filter(({ id }) => ids.has(id));
  return behind.some(({ taskType }) => taskType === 'agent') ? behind : [];
}
