import { didYouMean } from '../../../src/api/text/suggest';
import type { Fault } from './fields';
import { inDependencyOrder } from './graph';
import { OUTPUT_PLACEHOLDER, type Workflow, type WorkflowTask } from './model';

/** A dense graph has very many cycles, and a suggestion looks at every id. */
const MAX_COSTLY_FAULTS = 20;

function* graphFaults(tasks: readonly WorkflowTask[]): Generator<Fault> {
  const ids = new Set<string>();
  for (const { id, index } of tasks) {
    if (id && ids.has(id))
      yield { rule: 'duplicate-id', message: `The id "${id}" is used twice.`, at: ['tasks', index, 'id'] };
    ids.add(id);
  }
  let suggestions = MAX_COSTLY_FAULTS;
  for (const { id, index, dependencies } of tasks)
    for (const [place, dependency] of dependencies.entries()) {
      if (ids.has(dependency)) continue;
      const hint = suggestions-- > 0 ? didYouMean(dependency, [...ids]) : '';
      yield {
        rule: 'unknown-dependency',
        message: `"${id}" depends on "${dependency}", which is not a task.${hint}`,
        at: ['tasks', index, 'dependencies', place],
      };
    }
  const cycles: WorkflowTask[][] = [];
  inDependencyOrder(tasks, cycle => cycles.length < MAX_COSTLY_FAULTS && cycles.push(cycle));
  const flagged = new Set<WorkflowTask>();
  for (const cycle of cycles)
    for (const [place, task] of cycle.slice(0, MAX_COSTLY_FAULTS).entries()) {
      if (flagged.has(task)) continue;
      flagged.add(task);
      const chain = [...cycle.slice(place), ...cycle.slice(0, place + 1)].map(({ id }) => id);
      yield {
        rule: 'cycle',
        message: `The dependencies form a cycle: ${chain.join(' → ')}. Remove one of them.`,
        at: ['tasks', task.index, 'dependencies', task.dependencies.indexOf(chain[1] ?? '')],
      };
    }
}

function* taskFaults(task: WorkflowTask, { lambdas }: Workflow): Generator<Fault> {
  const { id, lambdaId } = task;
  const at = ['tasks', task.index];
  if (task.taskType === 'transformer') {
    if (!lambdaId || task.script) return;
    const lack = lambdas.some(lambda => lambda.id === lambdaId) ? 'has no "script"' : 'is not in "lambdas"';
    const message = `"${id}" uses the script "${lambdaId}", which ${lack}. Add it, or remove "lambdaId".`;
    return yield { rule: 'script', message, at: [...at, 'lambdaId'] };
  }
  if (!task.agentRoleDescription && !task.agent && !task.promptId && !task.trackerTask) {
    const message = `"${id}" has no worker agent. Give it a role in "agentRoleDescription".`;
    // A prompt alone is enough to run here, though not on a server.
    yield { rule: 'missing-agent', message, at, severity: task.prompt?.trim() ? 'warning' : undefined };
  }
  for (const [, name = ''] of task.prompt?.matchAll(OUTPUT_PLACEHOLDER) ?? [])
    if (!task.dependencies.includes(name.trim()))
      yield {
        rule: 'placeholder',
        message: `"${id}" asks for the output of "${name.trim()}", which is not one of its dependencies.`,
        at: [...at, 'prompt'],
        severity: 'warning',
      };
}

/** What is wrong whatever project the workflow is in. */
export function faultsOf(workflow: Workflow): Fault[] {
  const { tasks } = workflow;
  if (tasks.length === 0)
    return [{ rule: 'empty', message: 'The workflow has no tasks yet.', at: ['tasks'], severity: 'warning' }];
  return [...graphFaults(tasks), ...tasks.flatMap(task => [...taskFaults(task, workflow)])];
}
