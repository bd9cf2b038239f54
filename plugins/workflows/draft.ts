import { WorkbenchError } from '../../src/api';
import { AgentLauncher } from '../agent-launcher/contract';
import { readWorkflow, type RunOptions, type WorkflowJson } from './contract';
import { describeEnd } from './local/failure';
import type { Context } from './settings';

export type Draft = WorkflowJson & { name: string };

const ATTEMPTS = 2;
const MAX_NAME = 60;

function planningPrompt(goal: string): string {
  return `# Plan a workflow

You are a project manager. Look at this project, change nothing, and split the goal into a few tasks for coding agents.
Tasks that do not depend on each other run at the same time. A task gets the output of each of its dependencies.

## Goal

${goal}

## Reply with one JSON object

It has "name" (a few words) and "tasks", a list of objects with these keys:

- "id": short, unique and in kebab case
- "title"
- "agentRoleDescription": the worker's role, in a sentence
- "prompt": complete instructions
- "dependencies": a list of ids
- "qcRole": the reviewer's role, if the result needs a review
- "verificationCriteria": a list of things that the reviewer can check
- "estimatedDuration": such as "10 min"
`;
}

/** Keeps only the plan's prose and order: a model chooses no script, agent or file. A string says what is wrong. */
export function draftFrom(reply: string, goal: string): Draft | string {
  const fenced = [...reply.matchAll(/^```(?:json)?\s*\n(\{[^]*?)^```/gm)].at(-1)?.[1];
  const json = fenced ?? reply.slice(reply.indexOf('{'), reply.lastIndexOf('}') + 1);
  const { workflow, problems } = readWorkflow(json);
  if (!workflow?.tasks.length) return (json.trim() && problems[0]?.message) || 'The reply holds no JSON.';
  const draft: Draft = {
    name: (workflow.name ?? goal.trim().replace(/\s+/g, ' ')).slice(0, MAX_NAME),
    description: goal,
    tasks: workflow.tasks.map(task => {
      const {
        id,
        title,
        agentRoleDescription,
        prompt,
        dependencies,
        qcRole,
        verificationCriteria,
        maxRetries,
      } = task;
      const review = qcRole ? { qcRole, verificationCriteria, maxRetries } : {};
      return {
        id,
        title,
        agentRoleDescription,
        prompt,
        dependencies,
        ...review,
        estimatedDuration: task.estimatedDuration,
      };
    }),
  };
  const errors = [...problems, ...readWorkflow(JSON.stringify(draft)).problems].filter(
    ({ severity }) => severity === 'error',
  );
  return errors.length > 0 ? [...new Set(errors.map(({ message }) => message))].join(' ') : draft;
}

export function noDraft(why: string): WorkbenchError {
  return new WorkbenchError('no-draft', `The PM agent gave no usable plan. ${why}`);
}

export async function draftLocally(ctx: Context, goal: string, options: RunOptions): Promise<Draft> {
  const launcher = ctx.use(AgentLauncher);
  const agent = await launcher.chooseHeadless({ agent: options.agent ?? ctx.settings.agent });
  const { timeout } = ctx.settings;
  let correction = '';
  for (let attempt = 1; ; attempt++) {
    const result = await launcher.runHeadless({
      agent,
      prompt: planningPrompt(goal) + correction,
      title: 'Plan a workflow',
      job: 'review',
      env: { VECTOR_ROLE: 'pm' },
      signal: options.signal,
      timeoutMs: timeout * 1000,
    });
    if (result.outcome === 'cancelled') throw new WorkbenchError('cancelled', 'Cancelled.');
    if (result.outcome !== 'completed') throw noDraft(describeEnd('It', result, timeout));
    const draft = draftFrom(result.stdout, goal);
    if (typeof draft !== 'string') return draft;
    if (attempt === ATTEMPTS) throw noDraft(draft);
    correction = `\n## Your last reply was refused\n\n${draft}\n\nIt was:\n\n${result.stdout}\n`;
  }
}
