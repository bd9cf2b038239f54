// All that can refuse a run, or needs a person, before anything starts.
import { WorkbenchError } from '../../src/api';
import { AgentLauncher } from '../agent-launcher/contract';
import type { Workflow, WorkflowTask } from './contract';
import { readInProject } from './project-checks';
import type { Context } from './settings';

const MAX_LISTED = 5;

export async function readRunnable(ctx: Context, text: string, path: string): Promise<Workflow> {
  if (!ctx.project.isTrusted())
    throw new WorkbenchError('untrusted', 'Nothing runs in Restricted Mode. Trust this workspace first.');
  const { workflow, problems } = await readInProject(ctx, text);
  const errors = problems.filter(({ severity, rule }) => severity === 'error' || rule === 'workflow-empty');
  if (workflow && errors.length === 0) return workflow;
  const listed = errors.slice(0, MAX_LISTED).map(({ message }) => message);
  if (errors.length > MAX_LISTED) listed.push(`There are ${errors.length - MAX_LISTED} more.`);
  throw new WorkbenchError('invalid-workflow', listed.join(' '), { path, line: errors[0]?.line });
}

export async function allowScripts(ctx: Context, { tasks }: Workflow, path: string): Promise<void> {
  const scripts = tasks.flatMap(({ script }) => (script ? `[${script.language}]\n${script.source}` : []));
  if (scripts.length > 0)
    await ctx.approvals.allowRun(`the scripts of ${path}`, [...new Set(scripts)].join('\n\n'));
}

/** Checks that each agent is installed and approved. Returns the one for tasks that name none, if there are any. */
export async function chooseAgents(
  ctx: Context,
  tasks: readonly WorkflowTask[],
  preferred: string | undefined,
): Promise<string | undefined> {
  const launcher = ctx.use(AgentLauncher);
  const work = tasks.filter(({ taskType }) => taskType === 'agent');
  const named = work.flatMap(({ agent, reviewAgent, qcRole }) => [agent, qcRole && reviewAgent]);
  for (const agent of new Set(named)) if (agent) await launcher.chooseHeadless({ agent });
  return work.some(({ agent }) => !agent) ? launcher.chooseHeadless({ agent: preferred }) : preferred;
}
