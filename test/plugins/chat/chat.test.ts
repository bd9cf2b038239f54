import MarkdownIt from 'markdown-it';
import { expect, it } from 'vitest';
import { Chat } from '../../../plugins/chat/contract';
import { markdownOf } from '../../../plugins/chat/markdown';
import tasksManifest from '../../../plugins/tasks/plugin.json';
import { openContext } from '../../support/project';
import { taskFiles } from '../tasks/support';

const today = new Date().toISOString();
const files = taskFiles({
  a: { title: 'Fix coupons', status: 'in-progress', type: 'bug', tags: '[cart]', updated_at: today },
  b: { priority: 'critical', blocked_by: '[shop-a]', updated_at: '2020-01-02T00:00:00Z' },
  c: { priority: 'low', updated_at: '2020-01-01T00:00:00Z' },
  d: { status: 'completed', body: 'About a coupon.', updated_at: '2020-01-01T00:00:00Z' },
});

it('answers each command of the tasks from the files', async () => {
  const chat = (await openContext({ requires: ['chat'], files })).ctx.use(Chat);
  const labels = async (name, prompt = '') =>
    (await chat.answer(name, prompt)).entries.map(({ label }) => label);
  expect((await chat.answer('summary', '')).text).toBe('4 tasks: 1 in-progress, 2 todo, 1 completed.');
  expect(await labels('priority')).toEqual(['Fix coupons', 'Task c', 'Task b']);
  expect(await labels('stale')).toEqual(['Task c', 'Task b']);
  expect(await labels('search', ' coupon ')).toEqual(['Fix coupons', 'Task d']);
  expect((await labels('commit'))[0]).toBe('fix(cart): Fix coupons (shop-a)');
  expect((await chat.answer('create', 'Ship it')).button).toMatchObject({ argument: { title: 'Ship it' } });
  const { text: help } = await chat.answer(undefined, 'hello');
  for (const { name } of tasksManifest.vscode.chatParticipants[0].commands)
    expect(help).toContain(`/${name}`);
});

it('calls nothing urgent that lies below a closed task', async () => {
  const files = taskFiles({ e: { type: 'epic', status: 'scrapped' }, a: { parent: 'shop-e' }, b: {} });
  const chat = (await openContext({ requires: ['chat'], files })).ctx.use(Chat);
  expect((await chat.answer('priority', '')).entries).toMatchObject([{ label: 'Task b' }]);
});

it('has no commands of a plugin that is off', async () => {
  const { ctx } = await openContext({
    requires: ['chat'],
    files: { '.vector/workbench.yaml': 'plugins: { tasks: false }' },
  });
  expect((await ctx.use(Chat).answer('summary', '')).text).not.toContain('/summary');
});

it('lets no title or path become markup', () => {
  const label = 'x](command:other) ![i](image.png) <b>';
  const html = new MarkdownIt({ html: true }).render(
    markdownOf({ text: label, entries: [{ label, detail: label, path: 'a) b.md' }] }),
  );
  expect(html.match(/<(a|img|b)\b[^>]*>/g)).toEqual([
    '<a href="command:vectorWorkbench.preview.open?%5B%22a%29%20b.md%22%5D">',
  ]);
});
