import { didYouMean, messageOf } from '../../src/api';
import { AGENTS_PATH, AgentLauncher } from '../agent-launcher/contract';
import { readWorkflow, type JsonPath, type Workflow, type WorkflowReading } from './contract';
import type { Fault } from './format/fields';
import type { Context } from './settings';
import { trackedTask } from './tracked';

async function agentFaults(ctx: Context, { agent, tasks }: Workflow): Promise<Fault[]> {
  const named: [string | undefined, JsonPath][] = [
    [agent, ['agent']],
    ...tasks.flatMap(task =>
      (['agent', 'reviewAgent'] as const).map((key): [string | undefined, JsonPath] => [
        task[key],
        ['tasks', task.index, key],
      ]),
    ),
  ];
  if (ctx.settings.runner !== 'local' || !named.some(([name]) => name)) return [];
  // A broken agents.yaml is reported in its own right.
  const known = await ctx
    .use(AgentLauncher)
    .agentNames()
    .catch(() => undefined);
  return named.flatMap(([name, at]) =>
    name && known && !known.includes(name)
      ? {
          rule: 'missing-agent',
          message: `There is no agent "${name}" in ${AGENTS_PATH}.${didYouMean(name, known)}`,
          at,
        }
      : [],
  );
}

async function referenceFaults({ catalog, files }: Context, { tasks }: Workflow): Promise<Fault[]> {
  const faults: Fault[] = [];
  for (const { id, index, promptId, trackerTask, files: attached } of tasks) {
    const report = (message: string, at: JsonPath, severity?: 'warning'): unknown =>
      faults.push({
        rule: 'reference',
        message: `"${id}" ${message}`,
        at: ['tasks', index, ...at],
        severity,
      });
    if (promptId && !(await catalog.resolve(promptId))?.item)
      report(`names the prompt "${promptId}", which does not exist.`, ['promptId']);
    if (trackerTask && !(await trackedTask(catalog, trackerTask)))
      report(`names the tracker task "${trackerTask}", which does not exist.`, ['trackerTask']);
    for (const [place, path] of attached.entries())
      await files.kind(path).then(
        // An earlier task may yet create it.
        kind => kind || report(`attaches "${path}", which does not exist.`, ['files', place], 'warning'),
        error => report(`cannot attach ${messageOf(error)}`, ['files', place]),
      );
  }
  return faults;
}

/** Reads a workflow, and also reports what it names and this project lacks. */
export async function readInProject(ctx: Context, text: string): Promise<WorkflowReading> {
  const reading = readWorkflow(text);
  if (!reading.workflow) return reading;
  const faults = [
    ...(await agentFaults(ctx, reading.workflow)),
    ...(await referenceFaults(ctx, reading.workflow)),
  ];
  return faults.length > 0 ? readWorkflow(text, () => faults) : reading;
}
