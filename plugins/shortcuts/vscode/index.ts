import {
  Editor,
  WorkbenchError,
  answered,
  definePlugin,
  requireItem,
  type Item,
  type Role,
} from '../../../src/api';
import { ThreadKeys } from '../../review/contract';
import { Tasks, isClosed, type CreatedTask } from '../../tasks/contract';
import { lessonOf } from '../to-memory';

export default definePlugin({
  activate(ctx) {
    const { catalog, ui } = ctx;
    const editor = ctx.use(Editor);
    const command = (name: string, run: (clicked: unknown) => Promise<void>): void =>
      void ctx.own(editor.command(`shortcuts.${name}`, run));

    async function choose<Value>(
      title: string,
      none: string,
      choices: { label: string; description?: string; value: Value }[],
    ): Promise<Value> {
      if (choices.length === 0) throw new WorkbenchError('not-found', none);
      return answered(await ui.pick(title, choices));
    }
    const chooseItem = (title: string, none: string, items: readonly Item[]): Promise<Item> =>
      choose(
        title,
        none,
        items.map(value => ({ label: value.title, description: value.id, value })),
      );

    const withRole = async (wanted: Role): Promise<Item[]> =>
      (await catalog.list()).filter(({ role }) => role === wanted);

    async function threadOf(clicked: unknown): Promise<Item> {
      const key = ctx.useOptional(ThreadKeys)?.(clicked);
      return key
        ? requireItem(catalog, key)
        : chooseItem('Which thread?', 'There are no review threads yet.', await withRole('thread'));
    }

    async function makeTask(source: string): Promise<void> {
      const { bean } = await editor.runAction<CreatedTask>('task.from', { source });
      await ui.openPage((await ctx.use(Tasks).get(bean.id)).path);
    }

    command('sectionToTask', async () => {
      const documents = await withRole('decision');
      const item =
        documents.find(({ path }) => path === editor.activePage()) ??
        (await chooseItem('Which document?', 'There are no documents yet.', documents));
      const { headings } = await ctx.markdown.outline(await ctx.files.read(item.path, { unsaved: true }));
      const sections = headings
        .filter(({ level }) => level > 1)
        .map(({ text, anchor }) => ({ label: text, value: `#${anchor}` }));
      await makeTask(
        item.key +
          (await choose('Which section?', '', [...sections, { label: 'The whole document', value: '' }])),
      );
    });
    command('threadToTask', async clicked => makeTask((await threadOf(clicked)).key));
    command('threadToMemory', async clicked => {
      const thread = await threadOf(clicked);
      const [offered] = lessonOf(thread).split('\n');
      const typed = (
        await ui.input('What should be remembered? Leave it to keep the whole answer.', offered)
      )?.trim();
      if (typed === undefined) return;
      const lesson = typed === '' || typed === offered?.trim() ? undefined : typed;
      await editor.runAction('memory.from', { thread: thread.key, lesson });
      ui.notify('info', 'Remembered, with a link to the thread.');
    });
    command('epicToWorkflow', async clicked => {
      const relations = await ctx.useOptional(Tasks)?.relations();
      const parents =
        relations?.tasks.filter(task => relations.childrenOf(task).some(child => !isClosed(child))) ?? [];
      const epic =
        relations?.tasks.find(({ path }) => path === clicked)?.id ??
        (await choose(
          'Which epic?',
          'No task has open tasks below it.',
          parents.map(({ id, title }) => ({ label: title, description: id, value: id })),
        ));
      const { path } = await editor.runAction<{ path: string }>('workflow.from', { epic });
      await catalog.open(await requireItem(catalog, `/${path}`));
    });
  },
});
