import { WorkbenchError, codeOf, isOpenTask, messageOf, type Item, type PluginContext } from '../../src/api';
import { AgentLauncher, type Launch, type LaunchRequest } from '../agent-launcher/contract';
import { RunRecords } from '../run-records/contract';
import type { ClaimRequest, Task } from './contract';
import type { TaskService } from './service';

const PROMPT = `Work on task #{task-id}, which is already claimed for you. Its file is #{file-path}.
Tick its checklist as you go. When it is done, set its status with the tool item_status, or run \`#{finish}\`.

# #{task-title}

#{task-body}`;

interface Claimed extends Pick<Item, 'id' | 'key' | 'title' | 'path'> {
  body: string;
  /** The command that completes it. */
  finish: string;
  /** Absent for a task of another source. */
  task?: Task;
  giveBack(): Promise<unknown>;
}

async function claimOwn(service: TaskService, request: ClaimRequest): Promise<Claimed> {
  const before = await service.relations();
  const task = await service.claim(request);
  const { id, etag } = task;
  return {
    ...task,
    task,
    key: `task:${id}`,
    finish: `vwb task update ${id} --status completed`,
    giveBack: () => service.update(id, { status: before.get(id)?.status ?? 'todo', ifMatch: etag }),
  };
}

/** A source may have no status for work under way, as a list of boxes has none. */
async function claimOther(ctx: PluginContext<unknown>, item: Item, force = false): Promise<Claimed> {
  const { catalog } = ctx;
  const graph = await catalog.graph();
  const blockers = graph.openBlockersOf(item).map(({ id }) => id);
  const holder = ctx.useOptional(RunRecords)?.holderFinder()(item.key);
  const obstacle =
    (holder && `it is ${holder}`) ??
    (blockers.length > 0 ? `it is blocked by ${blockers.join(', ')}` : undefined) ??
    (isOpenTask(item) && item.phase !== 'active' ? undefined : `its status is ${item.status}`);
  if (obstacle && !force) throw new WorkbenchError('not-ready', `${item.id} cannot be claimed: ${obstacle}.`);
  const canShowIt = (await catalog.statusesOf(item)).some(({ phase }) => phase === 'active');
  const claimed = canShowIt ? await catalog.setStatus(item, 'active') : item;
  return {
    ...claimed,
    body: await catalog.content(claimed),
    finish: `vwb item status ${claimed.id} done`,
    giveBack: async () => canShowIt && catalog.setStatus(claimed, item.status ?? 'open'),
  };
}

async function claim(
  ctx: PluginContext<unknown>,
  service: TaskService,
  request: ClaimRequest,
): Promise<Claimed> {
  try {
    return await claimOwn(service, request);
  } catch (error) {
    const item =
      codeOf(error) === 'not-found' && request.id ? (await ctx.catalog.resolve(request.id))?.item : undefined;
    if (item?.role !== 'task') throw error;
    return item.kind === 'task'
      ? claimOwn(service, { ...request, id: item.id })
      : claimOther(ctx, item, request.force);
  }
}

/** Claims first, so that two people cannot start one task. A launch that fails gives the task back. */
export async function startWithAgent(
  ctx: PluginContext<unknown>,
  service: TaskService,
  request: ClaimRequest,
  choice: Pick<LaunchRequest, 'agent' | 'profile' | 'signal' | 'stdoutIsReserved'> = {},
): Promise<Pick<Claimed, 'id' | 'title' | 'task'> & { launch: Launch }> {
  const launcher = ctx.useOptional(AgentLauncher);
  if (!launcher)
    throw new WorkbenchError('plugin-off', 'Starting an agent needs the plugin "agent-launcher".');
  const { id, key, title, path, body, finish, task, giveBack } = await claim(ctx, service, request);
  try {
    const related = await launcher.resolvePrompt({ prompt: { text: '#{related}' }, subject: key });
    const launch = await launcher.launch({
      ...choice,
      title: `${id} ${title}`,
      subject: key,
      job: 'task',
      prompt: { text: related.unresolved.length > 0 ? PROMPT : `${PROMPT}\n\n#{related}` },
      variables: {
        'task-id': id,
        'task-title': title,
        'task-body': body.trim(),
        'file-path': path,
        finish,
        related: related.text,
      },
    });
    return { id, title, task, launch };
  } catch (error) {
    await giveBack().catch(failure => ctx.log.warn(`${id} stays claimed: ${messageOf(failure)}`));
    throw error;
  }
}
