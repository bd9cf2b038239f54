import { WorkbenchError, codeOf } from '../../../src/api';
import type { MimirServer } from '../../mimir/contract';
import type { Deliverable, RunState, RunSummary, TaskState } from '../contract';
import { draftFrom, noDraft, type Draft } from '../draft';
import { safeName } from '../runs/folder';
import { listOf, numberOf, recordOf, taskStatusOf, textOf } from './wire';

export const isExecutionId = (id: string): boolean => /^exec-\d+$/.test(id);

export function unlessMissing(error: unknown): undefined {
  if (codeOf(error) !== 'not-found') throw error;
}

function summarise(
  id: string,
  said: unknown,
  counts: Pick<RunSummary, 'total' | 'completed' | 'failed'>,
): RunSummary {
  // The server also says "completed" after a task threw.
  const ended = said === 'completed' && counts.completed === counts.total ? 'completed' : 'failed';
  const status = said === 'running' || said === 'cancelled' ? said : ended;
  // Its own times are database objects, but the id holds the start.
  return {
    id,
    workflow: '',
    title: id,
    runner: 'mimir',
    status,
    startedAt: Number(id.slice('exec-'.length)),
    ...counts,
  };
}

/** Runs as the server knows them, by its own ids. */
export class ServerRuns {
  constructor(private readonly server: MimirServer) {}

  async history(limit: number): Promise<RunSummary[]> {
    const { executions } = recordOf(await this.server.json(`/api/executions?limit=${limit}`));
    return listOf(executions)
      .map(recordOf)
      .filter(({ executionId }) => isExecutionId(textOf(executionId)))
      .map(({ executionId, status, tasksTotal, tasksSuccessful, tasksFailed }) =>
        summarise(textOf(executionId), status, {
          total: numberOf(tasksTotal),
          completed: numberOf(tasksSuccessful),
          failed: numberOf(tasksFailed),
        }),
      );
  }

  /** The live state, or after a restart of the server what its history has. */
  async state(id: string): Promise<RunState> {
    const live = await this.server.json(`/api/execution-state/${id}`).catch(unlessMissing);
    const past = live ? {} : recordOf(await this.server.json(`/api/executions/${id}`));
    if (!live && !past.summary) throw new WorkbenchError('not-found', `The server has no run "${id}".`);
    const { status, taskStatuses, tasksTotal } = recordOf(live ?? past.summary);
    const entries = live
      ? Object.entries(recordOf(taskStatuses)).map(([taskId, status]): Record<string, unknown> => ({
          taskId,
          status,
        }))
      : listOf(past.taskExecutions).map(recordOf);
    const tasks = entries.map(({ taskId, taskTitle, status: said }): TaskState => {
      const status = taskStatusOf(said);
      return {
        id: textOf(taskId),
        title: textOf(taskTitle ?? taskId),
        status,
        attempts: status === 'pending' ? 0 : 1,
      };
    });
    const count = (wanted: string): number => tasks.filter(task => task.status === wanted).length;
    const total = Math.max(tasks.length, numberOf(tasksTotal), 1);
    return {
      ...summarise(id, status, { total, completed: count('completed'), failed: count('failed') }),
      tasks,
    };
  }

  async cancel(id: string): Promise<void> {
    await this.server
      .json(`/api/cancel-execution/${encodeURIComponent(id)}`, { method: 'POST' })
      .catch(error => {
        // It has ended already, or the server has forgotten it.
        if (codeOf(error) !== 'refused') unlessMissing(error);
      });
  }

  async deliverables(id: string): Promise<Deliverable[]> {
    return (await this.files(id)).map(({ name, size }) => ({ name, size }));
  }

  async readDeliverable(id: string, name: string): Promise<string> {
    const file = (await this.files(id)).find(known => known.name === name);
    if (!file) throw new WorkbenchError('not-found', `${id} has no deliverable "${name}".`);
    return this.download(id, file.filename);
  }

  /** Without the heading that the server puts before a task's output. */
  async download(id: string, filename: string): Promise<string> {
    const text = await this.server.text(`/api/execution-deliverable/${id}/${encodeURIComponent(filename)}`);
    const heading = `# Task Output: ${filename.replace(/-output\.md$/, '')}\n\n`;
    return text.startsWith(heading) ? text.slice(heading.length) : text;
  }

  async draft(goal: string, signal?: AbortSignal): Promise<Draft> {
    const reply = await this.server.text('/api/generate-plan', {
      body: { prompt: goal },
      signal,
      isSlow: true,
    });
    const draft = draftFrom(reply, goal);
    if (typeof draft === 'string') throw noDraft(draft);
    return draft;
  }

  /** The server builds its file names from unchecked task ids. */
  private async files(id: string): Promise<(Deliverable & { filename: string })[]> {
    const { deliverables } = recordOf(
      await this.server.json(`/api/execution-deliverables/${id}`).catch(unlessMissing),
    );
    return listOf(deliverables)
      .map(recordOf)
      .map(({ filename, size }, index) => {
        const stem = textOf(filename).replace(/\.md$/, '');
        const name = `${safeName(stem) === stem ? stem : `${safeName(stem)}-${index + 1}`}.md`;
        return { name, filename: textOf(filename), size: numberOf(size) };
      });
  }
}
