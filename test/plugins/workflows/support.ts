import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeFiles } from '../../../src/testing/fixtures';
import { agentsYaml } from '../../support/agents';
import { openContext } from '../../support/project';

export const PATH = '.mimir/workflows/flow.json';
const script = fileURLToPath(new URL('planned-agent.mjs', import.meta.url));

export const task = (id, dependencies = [], rest = {}) => ({
  id,
  agentRoleDescription: 'Engineer',
  prompt: `Do ${id}.`,
  dependencies,
  ...rest,
});

export const transformer = (id, dependencies, lambdaScript?, rest = {}) => ({
  id,
  taskType: 'transformer',
  dependencies,
  lambdaScript,
  ...rest,
});

export const statusesOf = run => Object.fromEntries(run.tasks.map(({ id, status }) => [id, status]));

export function isAlive(pid) {
  try {
    // Where nothing reaps orphans, one that has ended stays listed.
    if (process.platform === 'linux') return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A project with one workflow, whose agents follow `plan`. See planned-agent.mjs. */
export async function openWorkflow(workflow, { plan = {}, files = {}, agents = ['robo'], ...options } = {}) {
  const json = JSON.stringify(Array.isArray(workflow) ? { tasks: workflow } : workflow, undefined, 2);
  const { project, ctx } = await openContext({
    ...options,
    requires: ['workflows', 'runs'],
    files: { [PATH]: json, ...files },
  });
  const outside = dirname(project.root);
  writeFiles(outside, { 'plan.json': JSON.stringify(plan), 'events.jsonl': '' });
  const entry = name => {
    const headless = `"${process.execPath}" "${script}" "${outside}" ${name}`;
    return [name, { command: `${headless} '<instruction>'`, headless }];
  };
  await project.write({ '.vector/agents.yaml': agentsYaml(Object.fromEntries(agents.map(entry))) });
  const workflows = ctx.use('workflows');
  const events = () =>
    readFileSync(join(outside, 'events.jsonl'), 'utf8')
      .split('\n')
      .slice(0, -1)
      .map(line => JSON.parse(line));
  return {
    project,
    ctx,
    workflows,
    runs: ctx.use('runs'),
    events,
    starts: (who?) => events().filter(event => event.type === 'start' && (!who || event.who === who)),
    release: name => writeFiles(outside, { [name]: '' }),
    run: async (options?) => (await workflows.start(PATH, options)).ended,
    resume: async id => (await workflows.resume(id)).ended,
    outputOf: (run, id) => workflows.readDeliverable(run.id, `${id}-output.md`),
  };
}
