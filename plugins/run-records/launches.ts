import { messageOf, type PluginContext } from '../../src/api';
import type { AgentLauncher, AgentRun, RunEvent } from '../agent-launcher/contract';
import type { Lease, RunRecord, RunRecords } from './contract';

const MAX_LOGGED_ANSWER = 64 * 1024;

function endOf({ exitCode, result }: RunEvent & { type: 'ended' }): Partial<RunRecord> {
  if (result) {
    const { outcome, reason, usage } = result;
    const status = outcome === 'completed' ? 'done' : outcome === 'cancelled' ? 'stopped' : 'failed';
    return { status, reason, usage };
  }
  if (exitCode === undefined) return { status: 'stopped' };
  return exitCode === 0 ? { status: 'done' } : { status: 'failed', reason: `It exited with ${exitCode}.` };
}

/** Records each agent that the launcher starts. A record that cannot be written does not stop the agent. */
export function recordLaunches(ctx: PluginContext, records: RunRecords, launcher: AgentLauncher): void {
  const leases = new Map<string, Lease>();
  const endings = new Set<Promise<unknown>>();
  const warn = (error: unknown): void => ctx.log.warn(`The run is not recorded: ${messageOf(error)}`);

  function start({ id, agent, title, subject, origin }: AgentRun): void {
    const { root } = ctx.project;
    const item = /^[\w-]+:(.+)/.exec(subject ?? '')?.[1];
    const run = { id: records.newId(), agent, title, item, subject, origin, root, folder: root, launch: id };
    leases.set(id, records.create({ ...run, status: 'running' }));
  }

  function end(id: string, change: Partial<RunRecord>, answer = ''): void {
    const lease = leases.get(id);
    if (!lease) return;
    leases.delete(id);
    if (answer) records.log(lease.run.id, [{ type: 'message', text: answer.slice(-MAX_LOGGED_ANSWER) }]);
    const seconds = Math.round((Date.now() - Date.parse(lease.run.startedAt)) / 1000);
    const ending = lease.release({ ...change, seconds }).catch(warn);
    endings.add(ending);
    void ending.then(() => endings.delete(ending));
  }

  ctx.own(
    launcher.runs$.subscribe(event => {
      try {
        if (event.type === 'started') start(event.run);
        else end(event.run.id, endOf(event), event.result?.answer);
      } catch (error) {
        warn(error);
      }
    }),
  );
  ctx.own(() => {
    for (const id of leases.keys())
      end(id, { status: 'interrupted', reason: 'The window or command that started it has closed.' });
    return Promise.all(endings);
  });
}
