// The `task` commands, with the flags and the JSON of the Beans CLI.
import { readFile } from 'node:fs/promises';
import { buffer as readStream } from 'node:stream/consumers';
import {
  WorkbenchError,
  decodeText,
  messageOf,
  withoutBom,
  type ActionCall,
  type PluginContext,
} from '../../../src/api';
import type { NewTask, Task, TaskChanges } from '../contract';
import type { TaskFilter } from '../model/filter';
import { roadmapOf, type Roadmap, type RoadmapOptions } from '../model/roadmap';
import { duplicateNote } from '../model/search';
import { sortTasks, type SortMode } from '../model/sorting';
import type { TaskService } from '../service';
import type { TaskSettings } from '../settings';
import { startWithAgent } from '../start';
import { CLI_APPROVAL } from '../store/beans-cli';
import type { TaskFolder } from '../store/folder';
import {
  cliTask,
  formatList,
  formatRoadmap,
  formatTask,
  shownTask,
  type CliTask,
  type ShownTask,
} from './cli-output';
import { listTasks, listWarnings } from './listing';

interface Outcome {
  success: true;
  message: string;
  [more: string]: unknown;
}

interface BodyFlags {
  body?: string;
  bodyFile?: string;
}

type ListFlags = TaskFilter & { search?: string; sort?: SortMode; full?: boolean; quiet?: boolean };
type ShowFlags = { ids: string[]; raw?: boolean; bodyOnly?: boolean; etagOnly?: boolean };
type LinkFlags = Partial<Record<'tag' | 'removeTag' | 'blocking' | 'blockedBy', string[]>>;
type UpdateFlags = TaskChanges &
  BodyFlags &
  LinkFlags & { id: string; removeParent?: boolean; bodyReplaceOld?: string; bodyReplaceNew?: string };

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '\\': '\\' };

function refuseBoth(first: unknown, second: unknown, flags: string): void {
  if (first !== undefined && second !== undefined)
    throw new WorkbenchError('invalid-input', `Give only one of ${flags}.`);
}

function unescaped(text: string | undefined, { surface }: ActionCall): string | undefined {
  return surface === 'cli'
    ? text?.replace(/\\([nt\\])/g, (_, letter: string) => ESCAPES[letter] ?? '')
    : text;
}

async function typedText(text: string | undefined, call: ActionCall): Promise<string | undefined> {
  return text === '-' && call.surface === 'cli'
    ? withoutBom(decodeText(await readStream(process.stdin), 'standard input'))
    : unescaped(text, call);
}

async function bodyFrom({ body, bodyFile }: BodyFlags, call: ActionCall): Promise<string | undefined> {
  refuseBoth(body, bodyFile, '--body and --body-file');
  if (bodyFile === undefined) return typedText(body, call);
  if (call.surface !== 'cli')
    throw new WorkbenchError('invalid-input', 'Only the command line reads a body file.');
  return readFile(bodyFile).then(
    bytes => withoutBom(decodeText(bytes, bodyFile)),
    error => {
      throw new WorkbenchError('io', `The body file cannot be read: ${messageOf(error)}`);
    },
  );
}

async function changesFrom(flags: UpdateFlags, call: ActionCall): Promise<TaskChanges> {
  const { title, status, type, priority, order, ifMatch, removeBlocking, removeBlockedBy } = flags;
  const [old, replacement] = [flags.bodyReplaceOld, flags.bodyReplaceNew].map(text => unescaped(text, call));
  refuseBoth(flags.parent, flags.removeParent, '--parent and --remove-parent');
  if ((old === undefined) !== (replacement === undefined))
    throw new WorkbenchError('invalid-input', 'Give --body-replace-old and --body-replace-new together.');
  return {
    ...{ title, status, type, priority, order, ifMatch, removeBlocking, removeBlockedBy },
    parent: flags.removeParent ? '' : flags.parent,
    body: await bodyFrom(flags, call),
    bodyAppend: await typedText(flags.bodyAppend, call),
    bodyReplace: old === undefined ? undefined : [{ old, new: replacement ?? '' }],
    addTags: flags.tag,
    removeTags: flags.removeTag,
    addBlocking: flags.blocking,
    addBlockedBy: flags.blockedBy,
  };
}

export function outcomeOf(verb: string, task: Task, folder: TaskFolder): Outcome & { bean: CliTask } {
  return { success: true, bean: cliTask(task, folder), message: `${verb} ${task.id}: ${task.title}` };
}

function handleReads(ctx: PluginContext<TaskSettings>, service: TaskService): void {
  const { folder } = service;

  ctx.actions.handle<ListFlags, CliTask[]>('task.list', {
    async run({ search, sort, full = false, ...filter }) {
      refuseBoth(filter.ready, filter.isBlocked, '--ready and --is-blocked');
      const listed = await listTasks(service, filter);
      const found = search ? await service.search.filter(listed, search) : listed;
      for (const warning of await listWarnings(service)) ctx.ui.notify('warning', warning);
      return sortTasks(found, await folder.config(), sort).map(task => cliTask(task, folder, full));
    },
    format: (tasks, style, { quiet }) =>
      quiet ? tasks.map(({ id }) => id).join('\n') : formatList(tasks, style),
  });

  ctx.actions.handle<ShowFlags, ShownTask | ShownTask[] | string>('task.show', {
    async run({ ids, raw, bodyOnly, etagOnly }) {
      if ([raw, bodyOnly, etagOnly].filter(Boolean).length > 1)
        throw new WorkbenchError('invalid-input', 'Give only one of --raw, --body-only and --etag-only.');
      const tasks = await Promise.all(ids.map(id => service.get(id)));
      if (raw) return (await Promise.all(tasks.map(({ path }) => ctx.files.read(path)))).join('\n');
      if (bodyOnly || etagOnly) return tasks.map(task => (bodyOnly ? task.body : task.etag)).join('\n');
      const graph = await service.relations();
      const shown = tasks.map(task => shownTask(task, folder, graph));
      return shown.length === 1 && shown[0] ? shown[0] : shown;
    },
    format: (result, style) =>
      typeof result === 'string'
        ? result
        : [result]
            .flat()
            .map(task => formatTask(task, style))
            .join('\n'),
  });

  let taskFolder = '';
  ctx.actions.handle<RoadmapOptions & { noLinks?: boolean; linkPrefix?: string }, Roadmap<CliTask>>(
    'task.roadmap',
    {
      async run(options) {
        const config = await folder.config();
        taskFolder = config.folder;
        return roadmapOf(await service.store.graph(), config, options, task => cliTask(task, folder));
      },
      format: (roadmap, _style, { noLinks, linkPrefix = taskFolder }) =>
        formatRoadmap(roadmap, noLinks ? undefined : linkPrefix.replace(/\/$/, '')),
    },
  );
}

function handleWrites(ctx: PluginContext<TaskSettings>, service: TaskService): void {
  const { folder } = service;
  const handle = <Input>(id: string, run: (input: Input, call: ActionCall) => Promise<Outcome>): void =>
    void ctx.actions.handle<Input, Outcome>(id, { run, format: ({ message }) => message });
  const done = (verb: string, task: Task): Outcome => outcomeOf(verb, task, folder);

  handle<{ prefix?: string }>('task.init', async ({ prefix }) => {
    const isNew = await folder.init(prefix);
    const { folder: path } = await folder.config();
    return { success: true, path, message: `Tasks are ${isNew ? 'now' : 'already'} kept in ${path}.` };
  });

  handle<Partial<NewTask> & BodyFlags & LinkFlags>('task.create', async (flags, call) => {
    const { title, status, type, priority, parent, blocking, blockedBy, prefix, tag: tags } = flags;
    const given = { status, type, priority, parent, blocking, blockedBy, prefix, tags };
    const body = await bodyFrom(flags, call);
    const task = await service.create({ ...given, title: title || 'Untitled', body });
    const [outcome, similar] = [done('Created', task), await service.search.similarTo(task)];
    return similar.length > 0
      ? { ...outcome, similar, message: `${outcome.message}\n${duplicateNote(similar)}` }
      : outcome;
  });

  handle<UpdateFlags>('task.update', async (flags, call) =>
    done('Updated', await service.updateAsProgram(flags.id, await changesFrom(flags, call))),
  );

  handle<{ id?: string; type?: string[]; tag?: string[]; force?: boolean }>('task.claim', async flags => {
    const { id, force, type: types, tag: tags } = flags;
    return done('Claimed', await service.claim({ id, force, types, tags }));
  });

  handle<{ ids: string[]; force?: boolean }>('task.delete', async ({ ids, force }) => {
    const tasks = await service.delete(ids, force);
    if (ids.length === 1 && tasks[0]) return done('Deleted', tasks[0]);
    const beans = tasks.map(task => cliTask(task, folder));
    return {
      success: true,
      beans,
      count: beans.length,
      message: `Deleted ${tasks.map(({ id }) => id).join(', ')}`,
    };
  });

  handle<{ ids?: string[] }>('task.archive', async ({ ids }) => {
    const { length: count } = await service.archive(ids);
    return { success: true, count, message: `Archived ${count} ${count === 1 ? 'task' : 'tasks'}.` };
  });

  handle('task.approve-cli', async () => {
    await ctx.approvals.grant(CLI_APPROVAL, ctx.settings.cliPath);
    return { success: true, message: `Approved ${ctx.settings.cliPath} as the Beans program.` };
  });

  ctx.actions.handle<{ id?: string; agent?: string; profile?: string }, Outcome>('task.start', {
    async run({ id, ...choice }, { signal, stdoutIsReserved }) {
      const { task, launch, ...started } = await startWithAgent(
        ctx,
        service,
        { id },
        { ...choice, signal, stdoutIsReserved },
      );
      const outcome = task
        ? done('The agent has left', task)
        : { success: true as const, message: `The agent has left ${started.id}: ${started.title}` };
      return { ...outcome, exitCode: (await launch.ended) ?? null };
    },
    format: ({ message }) => message,
    exitCode: ({ exitCode }) => (exitCode === 0 ? 0 : 1),
  });
}

export function handleCommands(ctx: PluginContext<TaskSettings>, service: TaskService): void {
  handleReads(ctx, service);
  handleWrites(ctx, service);
}
