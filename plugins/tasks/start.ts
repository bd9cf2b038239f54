import { WorkbenchError, messageOf, type PluginContext } from '../../src/api';
import { AgentLauncher, type Launch, type LaunchRequest } from '../agent-launcher/contract';
import type { ClaimRequest, Task } from './contract';
import type { TaskService } from './service';

const PROMPT = `Work on task #{task-id}, which is already claimed for you. Its file is #{file-path}.
Tick its checklist as you go. When it is done, run \`vwb task update #{task-id} --status completed\`.

# #{task-title}

#{task-body}`;

/** Claims first, so that two people cannot start one task. A launch that fails gives the task back. */
export async function startWithAgent(
  ctx: PluginContext<unknown>,
  service: TaskService,
  request: ClaimRequest,
  choice: Pick<LaunchRequest, 'agent' | 'profile' | 'signal' | 'stdoutIsReserved'> = {},
): Promise<{ task: Task; launch: Launch }> {
  const launcher = ctx.useOptional(AgentLauncher);
  if (!launcher)
    throw new WorkbenchError('plugin-off', 'Starting an agent needs the plugin "agent-launcher".');
  const hasContext = ctx.actions.list().some(({ id }) => id === 'context.get');
  const before = await service.relations();
  const task = await service.claim(request);
  try {
    const launch = await launcher.launch({
      ...choice,
      title: `${task.id} ${task.title}`,
      subject: `task:${task.id}`,
      prompt: { text: hasContext ? `${PROMPT}\n\n#{related}` : PROMPT },
      variables: {
        'task-id': task.id,
        'task-title': task.title,
        'task-body': task.body.trim(),
        'file-path': task.path,
      },
    });
    return { task, launch };
  } catch (error) {
    await service
      .update(task.id, { status: before.get(task.id)?.status ?? 'todo', ifMatch: task.etag })
      .catch(failure => ctx.log.warn(`${task.id} stays claimed: ${messageOf(failure)}`));
    throw error;
  }
}
