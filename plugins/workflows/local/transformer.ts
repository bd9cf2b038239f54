import { messageOf } from '../../../src/api';
import { AgentLauncher, type ProgramRequest } from '../../agent-launcher/contract';
import type { WorkflowTask } from '../contract';
import type { LiveRun } from '../runs/live-run';
import type { Context } from '../settings';
import { TaskFailure, describeEnd } from './failure';
import { outputsOf } from './prompts';
import { NODE_HOST, PYTHON_HOST } from './script-hosts';

type Script = NonNullable<WorkflowTask['script']>;

async function programFor({
  language,
  source,
}: Script): Promise<Pick<ProgramRequest, 'argv' | 'env'> & { source: string }> {
  if (language === 'python')
    return {
      source,
      argv: [process.platform === 'win32' ? 'python' : 'python3', '-X', 'utf8', '-c', PYTHON_HOST],
    };
  if (language === 'typescript' || /\b(import|export)\b/.test(source)) {
    const { transform } = await import('sucrase');
    try {
      source = transform(source, {
        transforms: language === 'typescript' ? ['typescript', 'imports'] : ['imports'],
      }).code;
    } catch (error) {
      throw new TaskFailure(`The script does not compile: ${messageOf(error)}`);
    }
  }
  // On the desktop our own executable is Electron.
  return {
    source,
    argv: [process.execPath, '--max-old-space-size=512', '-e', NODE_HOST],
    env: { ELECTRON_RUN_AS_NODE: '1' },
  };
}

function inputOf(run: LiveRun, task: WorkflowTask, outputs: Map<string, string>): object {
  const tasks = task.dependencies.map(id => {
    const { taskType, agentRoleDescription, script } = run.workflow.tasks.find(
      other => other.id === id,
    ) as WorkflowTask;
    const { title, startedAt = 0, endedAt = 0, qc } = run.task(id);
    const own =
      taskType === 'agent'
        ? { workerOutput: outputs.get(id), qcResult: qc, agentRole: agentRoleDescription }
        : { transformerOutput: outputs.get(id), lambdaName: script?.name };
    return {
      taskId: id,
      taskTitle: title,
      taskType,
      status: 'success',
      duration: endedAt - startedAt,
      ...own,
    };
  });
  const meta = {
    transformerId: task.id,
    lambdaName: task.script?.name,
    dependencyCount: tasks.length,
    executionId: run.record.id,
  };
  return { tasks, meta };
}

/** Returns the output. Without a script, that is the dependencies' outputs joined. */
export async function runTransformer(ctx: Context, run: LiveRun, task: WorkflowTask): Promise<string> {
  run.update(task.id, { attempts: 1 });
  const outputs = outputsOf(run, task.dependencies);
  if (!task.script) return [...outputs.values()].filter(Boolean).join('\n\n---\n\n');
  const { source, ...program } = await programFor(task.script);
  const seconds = task.timeout ?? ctx.settings.scriptTimeout;
  const result = await ctx.use(AgentLauncher).runProgram({
    ...program,
    input: JSON.stringify({ source, input: inputOf(run, task, outputs) }),
    signal: run.signal,
    timeoutMs: seconds * 1000,
    onOutput: (text, stream) => stream === 'stderr' && run.log.output(task.id, stream, text),
  });
  if (result.outcome !== 'completed')
    throw new TaskFailure(describeEnd('The script', result, seconds), result.stderr);
  if (result.truncated) throw new TaskFailure('The result of the script is over 1 MiB.');
  return result.stdout;
}
