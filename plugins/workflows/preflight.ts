// All that can refuse a run, or needs a person, before anything starts.
import { WorkbenchError } from '../../src/api';
import { AgentLauncher, type PreparedAgent } from '../agent-launcher/contract';
import { Git } from '../git/contract';
import { Runs } from '../runs/contract';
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

export function wantsWorktree(task: WorkflowTask, workflow: Workflow): boolean {
  return task.taskType === 'agent' && (task.worktree ?? workflow.worktrees ?? false);
}

export async function requireRuns(ctx: Context, workflow: Workflow): Promise<void> {
  if (workflow.tasks.some(({ taskType }) => taskType === 'agent') && !ctx.useOptional(Runs))
    throw new WorkbenchError('plugin-off', 'Agent tasks need the plugins "runs" and "git". Switch them on.');
  if (workflow.tasks.some(task => wantsWorktree(task, workflow))) await ctx.use(Git).commitOf('HEAD');
}

/** By name. Under undefined is the one for tasks that name none. */
export type Crew = ReadonlyMap<string | undefined, PreparedAgent>;

/** Checks that each agent is installed and approved. */
export async function assembleCrew(
  ctx: Context,
  tasks: readonly WorkflowTask[],
  preferred: string | undefined,
): Promise<Crew> {
  const names = tasks
    .filter(({ taskType }) => taskType === 'agent')
    .flatMap(({ agent, reviewAgent, qcRole }) => (qcRole && reviewAgent ? [agent, reviewAgent] : [agent]));
  const crew = new Map<string | undefined, PreparedAgent>();
  for (const name of new Set(names))
    crew.set(name, await ctx.use(AgentLauncher).prepareAgent({ agent: name ?? preferred }));
  return crew;
}
