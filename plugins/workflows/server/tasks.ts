import { WorkbenchError } from '../../../src/api';
import { inDependencyOrder, type TaskJson, type Workflow, type WorkflowTask } from '../contract';
import { instructionsOf } from '../local/prompts';
import { wantsWorktree } from '../preflight';
import type { Context } from '../settings';

/** The server throws on a task without these, and then calls the run completed. */
const WORKER_ROLE = 'A careful software engineer';
const QC_ROLE = 'A reviewer who checks that the task was done as asked';

/** The server runs a script without `module.exports` as a bare body, and would never call a lone `transform`. */
function exported({ language, source }: NonNullable<WorkflowTask['script']>): string {
  const isLone = /\b(function|const|let|var)\s+transform\b/.test(source) && !/\bexports?\b/.test(source);
  return language === 'javascript' && isLone ? `${source}\nmodule.exports = transform;\n` : source;
}

/** The server ignores dependencies and runs groups out of order, so it gets one ungrouped, sorted list. */
export async function tasksForServer(ctx: Context, workflow: Workflow, path: string): Promise<TaskJson[]> {
  const tasks: TaskJson[] = [];
  for (const task of inDependencyOrder(workflow.tasks)) {
    const { id, title, taskType, dependencies, script } = task;
    const need = task.approval ? 'an approval' : wantsWorktree(task, workflow) && 'a worktree';
    if (need) {
      const reason = `"${id}" needs ${need}, which a Mimir server cannot give. Remove that, or use the local runner.`;
      throw new WorkbenchError('invalid-workflow', reason, { path });
    }
    const own =
      taskType === 'transformer'
        ? script && {
            lambdaName: script.name,
            lambdaLanguage: script.language,
            lambdaScript: exported(script),
          }
        : {
            prompt: await instructionsOf(ctx, task),
            agentRoleDescription: task.agentRoleDescription ?? WORKER_ROLE,
            qcRole: task.qcRole ?? QC_ROLE,
            verificationCriteria: task.verificationCriteria.join('\n'),
            maxRetries: task.maxRetries,
            recommendedModel: task.recommendedModel,
            estimatedToolCalls: task.estimatedToolCalls,
            estimatedDuration: task.estimatedDuration,
          };
    tasks.push({ id, title, taskType, dependencies, parallelGroup: null, ...own });
  }
  return tasks;
}

/** Stands for a task that has completed, and hands on its output without doing the work again. */
export function replayOf({ id, title }: TaskJson, output: string): TaskJson {
  const lambdaScript = `module.exports = () => ${JSON.stringify(output)};`;
  return {
    id,
    title,
    taskType: 'transformer',
    dependencies: [],
    parallelGroup: null,
    lambdaLanguage: 'javascript',
    lambdaScript,
  };
}
