import {
  WorkbenchError,
  definePlugin,
  html,
  requireItem,
  requireTarget,
  type PluginContext,
  type Token,
} from '../../src/api';
import { Contexts } from '../context/contract';
import { Memories, type Remembered } from '../memory/contract';
import { DescribeCreated, Tasks, type CreatedTask, type Task } from '../tasks/contract';
import { Workflows, readWorkflow } from '../workflows/contract';
import { filesOf } from './thread-files';
import { lessonOf } from './to-memory';
import { taskFrom } from './to-task';
import { planFor } from './to-workflow';

/** Documents of these types are tools for writing. */
const NOT_PLANS = ['template', 'prompts', 'form', 'ai-rule', 'guide'];
const PLUS = html`<svg viewBox="0 0 16 16" aria-hidden="true"><path d="M8 2v12M2 8h12" /></svg>`;

function need<Service>(ctx: PluginContext, service: Token<Service>, plugin: string): Service {
  const found = ctx.useOptional(service);
  if (found) return found;
  throw new WorkbenchError('plugin-off', `This needs the plugin "${plugin}", which is off.`);
}

/** `review show` writes a thread's number as `#2`, which would be taken for an anchor. */
const withoutHash = (name: string): string => name.replace(/\/#?0*(?=\d+$)/, '/');

function addHeadingButton(ctx: PluginContext): void {
  ctx.pages.addSection({
    id: 'heading-a-task',
    place: 'heading',
    appliesTo: ({ item }) =>
      item?.role === 'decision' && !item.external && !NOT_PLANS.includes(item.type ?? ''),
    render: ({ heading }) =>
      heading?.level === 1
        ? html``
        : html`<button type="button" class="heading-button" data-event="task" aria-label="Make a task" title="Make a task from this section">${PLUS}</button>`,
    async handle({ block: { page, heading }, call }) {
      const title = await ctx.ui.input(
        'The new task',
        (await taskFrom(ctx, await requireItem(ctx.catalog, `/${page.path}`), heading?.anchor)).title,
      );
      if (title === undefined) return;
      const { bean } = await ctx.actions.run<CreatedTask>(
        'task.from',
        { source: `/${page.path}#${heading?.anchor}`, title },
        call,
      );
      await ctx.ui.openPage((await ctx.use(Tasks).get(bean.id)).path);
    },
  });
}

export default definePlugin({
  activate(ctx) {
    const { actions, catalog } = ctx;
    if (ctx.useOptional(Tasks)) addHeadingButton(ctx);

    actions.handle<{ source: string; title?: string; parent?: string }, CreatedTask>('task.from', {
      async run({ source: typed, title, parent }, { surface }) {
        const source = withoutHash(typed);
        const { anchor } = await requireTarget(catalog, source);
        const task = await taskFrom(ctx, await requireItem(catalog, source), anchor);
        const created = await need(ctx, Tasks, 'tasks').create({
          ...task,
          title: title ?? task.title,
          status: 'todo',
          parent,
        });
        return ctx.use(DescribeCreated)(created, surface);
      },
      format: ({ bean: { id, title } }) => `Created ${id}: ${title}`,
    });

    actions.handle<{ thread: string; lesson?: string }, Remembered>('memory.from', {
      async run({ thread, lesson }) {
        const item = await requireItem(catalog, withoutHash(thread));
        const { kind, role, id, key, path } = item;
        if (role !== 'thread')
          throw new WorkbenchError('invalid-input', `${id} is a ${kind}, and not a review thread.`);
        return need(ctx, Memories, 'memory').remember({
          content: await catalog.relink(lesson ?? lessonOf(item), path, 'copy'),
          type: 'learning',
          files: await filesOf(ctx, item),
          links: [key],
        });
      },
      format: ({ id }) => `Remembered as ${id}.`,
    });

    actions.handle<{ epic: string }, { path: string; outside: string[] }>('workflow.from', {
      async run({ epic }) {
        const tasks = need(ctx, Tasks, 'tasks');
        const [{ id }, relations] = [await tasks.get(epic), await tasks.relations()];
        const hasContext = ctx.useOptional(Contexts) !== undefined;
        const { workflow, outside } = planFor(relations.get(id) as Task, relations, hasContext);
        const fault = readWorkflow(JSON.stringify(workflow)).problems.find(
          ({ severity }) => severity === 'error',
        );
        if (fault)
          throw new WorkbenchError(
            'invalid-workflow',
            `The tasks of ${id} make no workflow. ${fault.message}`,
          );
        return { path: await need(ctx, Workflows, 'workflows').create(workflow), outside };
      },
      format: ({ path, outside }) =>
        `Created ${path}.${outside.length > 0 ? ` Steps that ${outside.join(', ')} blocks from outside wait for approval.` : ''}`,
    });
  },
});
