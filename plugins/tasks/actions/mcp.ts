// The Beans tools, with their names and arguments, and results in the field names of its GraphQL schema.
import { WorkbenchError, messageOf, readLog, type PluginContext } from '../../../src/api';
import { Guidance } from '../../guidance/contract';
import type { ClaimRequest, NewTask, Task, TaskChanges } from '../contract';
import { GUIDE } from '../guide';
import { sortTasks, type SortMode } from '../model/sorting';
import type { TaskService } from '../service';
import { CONFIG_PATH } from '../store/config';
import type { TaskFolder } from '../store/folder';
import { tickChecklist } from './checklist';
import { listTasks, listWarnings } from './listing';
import { accessTaskFile, type FileRequest } from './task-files';
import createSchema from './create.schema.json';
import updateSchema from './update.schema.json';

type Ids = { beanId?: string; beanIds?: string[] };
type CreateArguments = NewTask & { description?: string };
type UpdateArguments = TaskChanges & {
  beanId: string;
  clearParent?: boolean;
  blocking?: string[];
  blockedBy?: string[];
};
type Bulk<Entry> = { beans: Entry[]; parent?: string };

interface Query {
  operation?: 'refresh' | 'filter' | 'search' | 'sort' | 'ready' | 'llm_context' | 'open_config';
  statuses?: string[] | null;
  types?: string[] | null;
  tags?: string[] | null;
  search?: string;
  includeClosed?: boolean;
  mode?: SortMode;
  writeToWorkspaceInstructions?: boolean;
  limit?: number;
  offset?: number;
}

const PAGE_SIZE = 100;
const MAX_WARNINGS = 20;

function idsOf({ beanId, beanIds = [] }: Ids): string[] {
  const ids = [...(beanId === undefined ? [] : [beanId]), ...beanIds];
  if (ids.length === 0) throw new WorkbenchError('invalid-input', 'Give "beanId" or "beanIds".');
  return ids;
}

export function toolTask(
  { parent, blocking, blockedBy, order: _order, body, ...task }: Task,
  folder: TaskFolder,
  withBody = true,
): Pick<Task, 'id' | 'title'> & Record<string, unknown> {
  return {
    ...task,
    path: folder.inFolder(task.path),
    parentId: parent || null,
    blockingIds: blocking,
    blockedByIds: blockedBy,
    ...(withBody && { body }),
  };
}

class BeansTools {
  constructor(
    private readonly ctx: PluginContext<unknown>,
    private readonly service: TaskService,
  ) {}

  bean(task: Task, withBody = true): object {
    return toolTask(task, this.service.folder, withBody);
  }

  async view(ids: Ids): Promise<object> {
    const tasks = await Promise.all(idsOf(ids).map(id => this.service.get(id)));
    const graph = await this.service.relations();
    const beans = tasks.map(task => ({ ...this.bean(task), ...graph.standingOf(task) }));
    return ids.beanIds ? { count: beans.length, beans } : { bean: beans[0] };
  }

  async create({ description, ...task }: CreateArguments): Promise<object> {
    const created = await this.service.create({ body: description, ...task });
    const similar = await this.service.search.similarTo(created);
    return { bean: this.bean(created), ...(similar.length > 0 && { similar }) };
  }

  async update({ beanId, clearParent, blocking, blockedBy, ...changes }: UpdateArguments): Promise<object> {
    if (clearParent && changes.parent)
      throw new WorkbenchError('invalid-input', 'Give "parent" or "clearParent".');
    const links = { addBlocking: blocking, addBlockedBy: blockedBy, ...(clearParent && { parent: '' }) };
    const task = await this.service.updateAsProgram(beanId, { ...changes, ...links });
    const warning = changes.status && (await this.service.strandedBelow(task));
    return { bean: this.bean(task), ...(warning && { warning }) };
  }

  /** Entries are checked here, so that the schema need not be listed twice and a bad one costs only itself. */
  async bulk<Entry extends { clearParent?: boolean; parent?: string }>(
    { beans, parent }: Bulk<Entry>,
    schema: Record<string, unknown>,
    perform: (entry: Entry) => Promise<object>,
  ): Promise<object> {
    const results: object[] = [];
    for (const entry of beans) {
      const [fault] = this.ctx.schemas.check(schema, entry);
      const full = entry.clearParent ? entry : { parent, ...entry };
      results.push(
        fault ? { error: fault.message } : await perform(full).catch(error => ({ error: messageOf(error) })),
      );
    }
    const failedCount = results.filter(result => 'error' in result).length;
    return { requestedCount: beans.length, successCount: beans.length - failedCount, failedCount, results };
  }

  async query(query: Query): Promise<object> {
    const { operation, search = '', mode, offset = 0, limit = PAGE_SIZE } = query;
    if (operation === 'llm_context') return this.instructions(query.writeToWorkspaceInstructions);
    if (operation === 'open_config')
      return { configPath: CONFIG_PATH, content: await this.ctx.files.read(CONFIG_PATH) };
    const listed = await listTasks(this.service, {
      status: query.statuses ?? undefined,
      type: query.types ?? undefined,
      tag: query.tags ?? undefined,
      noStatus: query.includeClosed === false ? ['completed', 'scrapped'] : undefined,
      ready: operation === 'ready',
    });
    const config = await this.service.folder.config();
    const found = mode
      ? sortTasks(await this.service.search.rank(listed, search), config, mode)
      : await this.service.search.rank(sortTasks(listed, config), search);
    const warnings = (await listWarnings(this.service)).slice(0, MAX_WARNINGS);
    return {
      count: found.length,
      beans: found.slice(offset, offset + limit).map(task => this.bean(task, false)),
      ...(offset + limit < found.length && { nextOffset: offset + limit }),
      ...(warnings.length > 0 && { warnings }),
    };
  }

  async tick({ beanId, items }: { beanId: string; items?: string[] }): Promise<object> {
    let counts = { total: 0, ticked: 0 };
    const task = await this.service.store.edit((await this.service.get(beanId)).path, async current => {
      const { body, ...found } = await tickChecklist(this.ctx.markdown, current.body, items);
      counts = found;
      return found.ticked > 0 ? { body } : {};
    });
    return { bean: this.bean(task), ...counts };
  }

  private async instructions(write = false): Promise<object> {
    const instructions = `${GUIDE.summary}\n\n${GUIDE.details}`;
    if (!write) return { instructions };
    const guidance = this.ctx.useOptional(Guidance);
    if (!guidance)
      throw new WorkbenchError('plugin-off', 'Writing instructions needs the plugin "guidance".');
    return { instructions, ...(await guidance.install(['copilot'])) };
  }
}

export function handleTools(ctx: PluginContext<unknown>, service: TaskService): void {
  const tools = new BeansTools(ctx, service);
  const tool = <Input>(
    name: string,
    run: (input: Input) => Promise<object>,
    onlyReads?: (input: Input) => boolean,
  ): void => void ctx.actions.handle<Input, object>(`beans.${name}`, { run, onlyReads });

  tool<{ prefix?: string }>('init', async ({ prefix }) => ({
    initialized: true,
    created: await service.folder.init(prefix),
  }));
  tool<Ids>('view', input => tools.view(input));
  tool<CreateArguments>('create', input => tools.create(input));
  tool<UpdateArguments>('update', input => tools.update(input));
  tool<UpdateArguments>('edit', input => tools.update(input));
  tool<Bulk<CreateArguments>>('bulk-create', input =>
    tools.bulk(input, createSchema, entry => tools.create(entry)),
  );
  tool<Bulk<UpdateArguments>>('bulk-update', input =>
    tools.bulk(input, updateSchema, entry => tools.update(entry)),
  );
  tool<{ beanId: string; requiredCurrentStatus: string; targetStatus?: string }>('reopen', async input => ({
    bean: tools.bean(await service.reopen(input.beanId, input.targetStatus, input.requiredCurrentStatus)),
  }));
  tool<Ids & { force?: boolean }>('delete', async input => ({
    deleted: true,
    beanIds: (await service.delete(idsOf(input), input.force)).map(({ id }) => id),
  }));
  tool<Query>(
    'query',
    input => tools.query(input),
    input => !input.writeToWorkspaceInstructions,
  );
  tool<FileRequest>(
    'bean-file',
    input => accessTaskFile(ctx.files, service, input),
    input => input.operation === 'read',
  );
  tool<{ lines?: number }>('output', async ({ lines = 200 }) => {
    const last = (await readLog(ctx.project)).slice(-lines);
    return { linesReturned: last.length, content: last.join('\n') };
  });
  tool<Ids>('archive', async input => {
    const moved = await service.archive(
      (input.beanId ?? input.beanIds) === undefined ? undefined : idsOf(input),
    );
    return { count: moved.length, beanIds: moved.slice(0, PAGE_SIZE).map(({ id }) => id) };
  });
  tool<{ beanId: string; items?: string[] }>('complete-tasks', input => tools.tick(input));
  tool<ClaimRequest>('claim', async input => ({ bean: tools.bean(await service.claim(input)) }));
}
