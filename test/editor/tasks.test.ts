import { existsSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { pathOf, taskFiles, taskText } from '../plugins/tasks/support';
import { agentsYaml, standInRuns } from '../support/agents';
import { standInMimir } from '../support/mimir';
import { connectMcp } from '../support/programs';
import { textOf, useEditor } from './support/editor';

const aiSetting = enabled => ({
  '.vscode/settings.json': JSON.stringify({ 'vectorWorkbench.ai.enabled': enabled }),
});
const editor = useEditor({
  files: {
    ...taskFiles({
      rel: { title: 'Spring release', type: 'milestone' },
      pay: { title: 'Checkout', type: 'epic', status: 'in-progress', parent: 'shop-rel' },
      tax: {
        title: 'Apply coupons before tax',
        type: 'bug',
        priority: 'high',
        tags: '[cart]',
        parent: 'shop-pay',
        blocked_by: '[shop-api]',
        body: 'Totals are wrong with a coupon. See [[shop-api]].\n\n- [x] Reproduce\n- [ ] Fix\n\n```vector-query\nkind: task\nstatus: draft\n```\n',
      },
      api: { title: 'Price service', type: 'feature' },
      log: { title: 'Rotate logs', priority: 'low' },
      idea: { title: 'Gift cards', status: 'draft' },
      old: { title: 'Old banner', status: 'completed' },
    }),
    ...aiSetting(true),
    'AGENTS.md': 'House rules.\n',
    '.vector/agents.yaml': agentsYaml(),
  },
});
const fileOf = name => expect.poll(() => editor.read(pathOf(name)));
const rows = () => editor.window.page.locator('.sidebar .monaco-list-row');
const header = name => editor.window.page.locator('.sidebar .pane-header').filter({ hasText: name });

/** A write refreshes the tree again when the watcher reports it, and VS Code loses the target of a drop meanwhile. */
function treeAtRest() {
  return editor.window.page.locator('.part.sidebar').evaluate(
    sidebar =>
      new Promise(resolve => {
        let timer;
        const observer = new MutationObserver(restart);
        function restart() {
          clearTimeout(timer);
          timer = setTimeout(() => resolve(observer.disconnect()), 1200);
        }
        observer.observe(sidebar, { childList: true, subtree: true });
        restart();
      }),
  );
}

async function drag(source, target) {
  const { mouse } = editor.window.page;
  await treeAtRest();
  for (const row of [target, source]) await row.scrollIntoViewIfNeeded();
  const [from, to] = [await source.boundingBox(), await target.boundingBox()];
  await mouse.move(from.x + 70, from.y + from.height / 2);
  await mouse.down();
  await mouse.move(to.x + 70, to.y + to.height / 2, { steps: 8 });
  await mouse.move(to.x + 75, to.y + to.height / 2, { steps: 2 });
  await mouse.up();
}

it('writes guidance with consent, and removes it when AI features go off', async () => {
  const { window } = editor;
  await window.press('Choose Agents…');
  await textOf(window.picks).toContain('GEMINI.md');
  await window.quickInput.press('Enter');
  await textOf(window.toasts).toContain('written to 5 files');
  expect(editor.read('AGENTS.md')).toContain('vwb task claim');
  editor.write(aiSetting(false));
  await textOf(window.toasts).toContain('removed from 5 files');
  expect([editor.read('AGENTS.md'), existsSync(`${editor.root}/.claude`)]).toEqual(['House rules.\n', false]);
  editor.write(aiSetting(true));
  await window.press('No');
  await window.command('Notifications: Clear All Notifications');
});

it('creates a task, re-parents it by dragging, and follows an outside edit', async () => {
  const { window } = editor;
  await window.showSidebar();
  await textOf(header('Tasks')).toBe('Tasks (5)');
  await textOf(rows()).toMatch(/\nDraft1\nCompleted1$/);
  await window.command('Vector: Create Task…');
  await window.answer('New task: title', 'Refund: partial');
  await window.pick('bug');
  await textOf(window.webview.locator('h1')).toBe('Refund: partial');
  const name = readdirSync(`${editor.root}/.beans`).find(file => file.endsWith('--refund-partial.md'));

  await drag(window.row('Refund: partial'), window.row('Checkout'));
  await expect.poll(() => editor.read(`.beans/${name}`)).toContain('parent: shop-pay');
  await expect.poll(() => window.row('Refund: partial').getAttribute('aria-level')).toBe('3');
  await textOf(window.webview.locator('.task-relations')).toContain('Checkout');

  editor.write({ [pathOf('log')]: taskText('log', { title: 'Rotate all logs' }) });
  await window.row('Rotate all logs').waitFor();
});

it("offers few commands, and a gate's only in a project that has checks, which the walkthrough starts", async () => {
  const { window } = editor;
  await window.page.keyboard.press('F1');
  await window.quickInput.fill('>Vector');
  await textOf(window.picks).toContain('Create Task…');
  expect(Number(await window.picks.first().getAttribute('aria-setsize'))).toBeLessThanOrEqual(25);
  await window.screenshot('palette');
  await window.showAllCommands();
  await window.page.keyboard.press('F1');
  await window.quickInput.fill('>Vector: Run');
  await textOf(window.picks).toContain('Run Action…');
  expect((await window.picks.allTextContents()).join()).not.toContain('Run Check');
  await window.page.keyboard.press('Escape');
  await window.command('Welcome: Open Walkthrough...');
  await window.pick('Vector Workbench');
  await window.page.locator('.getting-started-step').filter({ hasText: 'Ask for evidence' }).click();
  await window.page.locator('.getting-started-step .monaco-button').getByText('Run a Check').click();
  await window.press('Define a Check');
  await textOf(window.tabs).toContain('checks.yaml');
  await window.command('View: Close All Editors');
  await window.command('Vector: Run Check…');
  await textOf(window.picks).toContain('unit');
  await window.page.keyboard.press('Escape');
});

it('changes several tasks at once, and filters', async () => {
  const { window } = editor;
  await window.row('Rotate all logs').click();
  await window.row('Price service').click({ modifiers: ['ControlOrMeta'] });
  await window.row('Price service').click({ button: 'right' });
  await window.page.getByRole('menuitem', { name: 'Set Task Priority…' }).click({ delay: 200 });
  await window.pick('critical');
  for (const name of ['log', 'api']) await fileOf(name).toContain('priority: critical');

  await window.command('Vector: Filter Tasks…');
  await window.pick('Text…');
  await window.answer('Filter by text', 'coupon');
  await textOf(rows()).toMatch(/^Apply coupons[^\n]*in Checkout$/);
  await textOf(header('Tasks')).toContain('(1 of 6)');
  await window.command('Vector: Clear Task Filter');
  await expect.poll(() => rows().count()).toBe(8);
  await window.row('Apply coupons').click();
  await textOf(window.webview.locator('.task-state')).toBe('Blocked by shop-api');
  await textOf(window.webview.locator('table')).toContain('Gift cards');
  await window.screenshot('tasks-details');

  const buttons = window.webview.locator('.task-buttons button');
  await textOf(buttons).toBe('Run in Worktree\nStart in This Checkout\nComplete\nMore…');
  await textOf(window.webview.locator('.task-buttons button:not(.secondary)')).toBe('Run in Worktree');
  await window.row(/^Checkout/).click();
  await window.page.keyboard.press('ArrowRight');
  await textOf(buttons).toBe('Run in Worktree\nWork on Its 2 Tasks\nComplete\nMore…');
  const tops = await buttons.evaluateAll(all => all.map(one => one.getBoundingClientRect().top));
  expect(new Set(tops).size).toBe(1);
  await window.screenshot('tasks-epic');
});

it('moves cards by dragging and by keyboard', async () => {
  const { window } = editor;
  await window.command('Vector: Open Task Board');
  const column = status => window.webview.locator(`.column[data-status="${status}"]`);
  const card = text => window.webview.locator('.card > p:first-child').filter({ hasText: text });
  await drag(card('Gift cards'), column('todo'));
  await fileOf('idea').toContain('status: todo');
  await textOf(column('todo')).toContain('Gift cards');

  await card('Gift cards').locator('..').focus();
  await window.page.keyboard.press('Shift+ArrowRight');
  await textOf(column('in-progress')).toMatch(/Checkout[^]*Gift cards/);
  await window.page.keyboard.press('Shift+ArrowUp');
  await textOf(column('in-progress')).toMatch(/Gift cards[^]*Checkout/);
  await window.screenshot('tasks-board');

  const focused = window.webview.locator('.card:focus');
  await window.page.keyboard.press('Enter');
  await textOf(window.webview.locator('h1')).toBe('Gift cards');
  await window.command('View: Close Editor');
  await textOf(focused).toContain('Gift cards');
  await window.page.setViewportSize({ width: 700, height: 900 });
  await expect.poll(() => focused.evaluate(() => innerWidth)).toBeLessThan(480);
  await window.page.keyboard.press('ArrowUp');
  await column('todo').locator('.card:last-of-type:focus').waitFor();
  await window.page.setViewportSize({ width: 1400, height: 900 });
});

it('searches by several fields, and saves the search', async () => {
  const { window } = editor;
  await window.command('Vector: Open Task Search');
  const search = window.page
    .locator('iframe.webview.ready[src*="purpose=webviewView"]')
    .contentFrame()
    .locator('#active-frame')
    .contentFrame();
  await search.getByLabel('type').selectOption('bug');
  await textOf(search.getByRole('status')).toBe('2 tasks');
  await search.getByLabel('Search tasks').fill('coupon');
  await textOf(search.getByRole('status')).toBe('1 task');
  await search.getByText('Save Search').click();
  await window.answer('Name this search', 'Coupon bugs');
  await search.getByText('Clear').click();
  await search.getByText('Coupon bugs').click();
  await expect.poll(() => search.getByLabel('Search tasks').inputValue()).toBe('coupon');
  await textOf(search.locator('.result')).toContain('Apply coupons before tax');
  await search.getByText('Clear').click();
  await search.getByLabel('Search tasks').fill('shop');
  await textOf(search.getByRole('status')).toBe('8 tasks');
  const last = await search
    .locator('.result')
    .last()
    .evaluate(row => innerHeight - row.getBoundingClientRect().bottom);
  expect(last).toBeGreaterThanOrEqual(0);
  await window.theme('Light Modern');
  await window.screenshot('tasks-search-light');
  await window.command('Vector: Close Task Search');
  await window.page.locator('.part.panel').waitFor({ state: 'hidden' });
  // A hidden tree catches up only once it shows, which moves its rows.
  await textOf(rows().first()).toContain('Gift cards');
});

it('renames, links, reopens and deletes through commands', async () => {
  const { window } = editor;
  // F2 goes by the row that has the focus, and not by the one that was opened.
  await window.row('Gift cards').click();
  await textOf(window.webview.locator('h1')).toBe('Gift cards');
  const tree = window.page.locator('.sidebar .monaco-list').first();
  const [from, to] = await Promise.all(
    ['Gift cards', 'Rotate all logs'].map(title => window.row(title).getAttribute('data-index')),
  );
  for (let index = Number(from); index < to; index++) await tree.press('ArrowDown');
  await tree.press('F2');
  await window.answer('Title of shop-log', 'Cut logs');
  await window.row('Cut logs').click();
  await textOf(window.webview.locator('h1')).toBe('Cut logs');
  await window.webview.getByRole('button', { name: 'More…' }).click();
  await window.pick('Rename…');
  await window.answer('Title of shop-log', 'Trim logs');
  await textOf(window.webview.locator('h1')).toBe('Trim logs');
  await window.webview.getByRole('button', { name: 'shop-log' }).click();
  await expect.poll(() => window.page.evaluate(() => navigator.clipboard.readText())).toBe('shop-log');
  await window.webview.getByRole('button', { name: 'More…' }).click();
  await window.pick('Edit Blocking…');
  await window.pick('Add: blocks');
  await window.pick('Gift cards');
  await fileOf('log').toContain('blocking:\n    - shop-idea');

  await window.command('Vector: Reopen Task');
  await window.pick('Old banner');
  await window.row('Old banner').click({ button: 'right' });
  await window.page.getByRole('menuitem', { name: 'Delete Task…' }).click({ delay: 200 });
  await window.press('Force Delete');
  await expect.poll(() => existsSync(`${editor.root}/${pathOf('old')}`)).toBe(false);
});

it('drags between groups, and sorts them', async () => {
  const { window } = editor;
  editor.write({
    [pathOf('wish')]: taskText('wish', { title: 'Wish list', status: 'draft' }),
    [pathOf('odd')]: taskText('odd', { title: 'Unlisted status', status: 'review' }),
  });
  await window.row('Unlisted status').waitFor();
  await window.expand(/^Draft/);
  await drag(window.row('Wish list'), window.row('Spring release'));
  await fileOf('wish').toMatch(/status: draft[^]*parent: shop-rel/);
  // Rows move when the trees catch up, and a drag goes by their positions.
  await textOf(window.row('Wish list')).toContain('in Spring release');
  await drag(window.row('Gift cards'), window.row(/^Draft/));
  await fileOf('idea').toContain('status: draft');
  await window.command('Vector Workbench: Focus on Draft Tasks View');
  await textOf(header('Draft')).toBe('Draft Tasks (2)');
  await header('Draft').click();

  await textOf(rows().first()).not.toContain('Unlisted status');
  editor.write({
    [pathOf('odd')]: taskText('odd', {
      title: 'Unlisted status',
      status: 'review',
      updated_at: '2999-01-01T00:00:00Z',
    }),
  });
  await window.command('Vector: Sort Tasks…');
  await window.pick('Recently updated');
  await textOf(rows().first()).toContain('Unlisted status');

  await window.command('Vector: Open Task Board');
  await textOf(window.webview.locator('.column[data-status="review"]')).toContain('Unlisted status');
  expect(await window.webview.getByLabel(/^New task in (review|todo)$/).count()).toBe(1);
});

it("drags another tool's task to a status, but gives it no child", async () => {
  const { window } = editor;
  const list = '.kiro/specs/login/tasks.md';
  editor.write({ [list]: '- [ ] 1. Build the form\n- [x] 2. Draw the form\n' });
  const row = text =>
    window.page.locator('.pane:has([aria-label^="Tasks"]) .monaco-list-row', { hasText: text });
  await row('Build the form').waitFor();
  await drag(row('Apply coupons'), row('Build the form'));
  await textOf(window.toasts).toContain('only among tasks of the task folder');
  expect(editor.read(pathOf('tax'))).toContain('parent: shop-pay');
  await row('Build the form').click({ button: 'right' });
  await window.page.getByRole('menuitem', { name: 'Set Task Status…' }).hover();
  await window.page.keyboard.press('Enter');
  await window.pick(/progress/);
  await textOf(row('Build the form')).toMatch(/progress · login\/1$/);
  expect(editor.read(list)).toContain('[-] 1.');
  await window.screenshot('tasks-other-kind');
  await drag(row('Build the form'), row(/^Completed/));
  await expect.poll(() => editor.read(list)).toContain('[x] 1.');
  rmSync(`${editor.root}/.kiro`, { recursive: true });
  await row(/^Completed/).waitFor({ state: 'detached' });
});

it('claims no unsaved task, and says where a change to one went', async () => {
  const { window } = editor;
  await window.openFile(pathOf('odd'));
  await window.page.locator('.editor-instance .view-line').filter({ hasText: 'Unlisted' }).click();
  await window.page.keyboard.press('ControlOrMeta+End');
  await window.page.keyboard.type('Half a thought');
  await window.command('Vector: Start Task in This Checkout');
  await textOf(window.toasts).toContain('Save the task before you claim it');
  await window.command('Vector: Set Task Status…');
  await window.pick('scrapped');
  await textOf(window.toasts).toContain('shop-odd has unsaved edits');
  await window.command('File: Save');
  await fileOf('odd').toMatch(/status: scrapped[^]*Half a thought/);
  await window.command('Notifications: Clear All Notifications');
});

it('starts an agent on a task from its page', async () => {
  const { window } = editor;
  await window.command('Vector: Show Most Urgent Tasks');
  await window.pick('Price service');
  await window.webview.getByRole('button', { name: 'Start in This Checkout' }).click();
  await window.page.locator('.monaco-dialog-box .monaco-button:not(.secondary)').first().click();
  await expect.poll(() => standInRuns(editor.root)[0]?.instruction).toContain('Work on task shop-api');
  await fileOf('api').toContain('status: in-progress');
  await window.screenshot('tasks-agent-light');
});

it('gives the editor our MCP server, and mirrors its log', async () => {
  const { window } = editor;
  const mcp = await connectMcp(editor);
  expect((await mcp.call('beans_output')).text).toContain('[info] [tasks] Claimed shop-api');
  await window.command('MCP: List Servers');
  await window.pick('vector');
  await window.pick('Start Server');
  await textOf(window.page.locator('.panel .view-lines')).toMatch(/Discovered \d+ tools/);
});

it('answers as @vector in the chat', async () => {
  const { window } = editor;
  await window.command('Chat: Open Chat');
  const chat = window.page.locator('.interactive-session');
  await chat.locator('.interactive-input-part .monaco-editor').first().click();
  await window.page.keyboard.insertText('@vector /search coupon');
  await window.page.keyboard.press('Enter');
  await chat.locator('.interactive-response a').filter({ hasText: 'Apply coupons before tax' }).click();
  await textOf(window.tabs).toContain('shop-tax');
  await window.screenshot('tasks-chat-light');
});

async function askVector(question) {
  const { page } = editor.window;
  const chat = page.locator('.interactive-session');
  await chat.locator('.interactive-input-part .monaco-editor').first().click();
  await page.keyboard.press('Control+A');
  await page.keyboard.insertText(`@vector ${question}`);
  await page.keyboard.press('Enter');
  return chat.locator('.interactive-response.chat-most-recent-response');
}

it('answers free text with a model, streaming, through a tool and with a citation', async () => {
  const { window } = editor;
  await window.command('Chat: Open Chat');
  const response = await askVector('What about the price service?');
  await textOf(response).toMatch(/The model scripted got \d+ messages/);
  await textOf(response).not.toContain('It read');
  editor.write({ go: '' });
  await textOf(response).toContain('is about: Price service.');
  await window.screenshot('chat-answer-light');
  await response.locator('.chat-inline-anchor-widget').click();
  await textOf(window.tabs).toContain('shop-api');

  await textOf(await askVector('-m second --no-tools And gift cards?')).toMatch(
    /The model second .*is about: Gift cards/s,
  );
  await textOf(await askVector('-m third Why?')).toContain('There is no model "third"');
});

it('hands free text to the Mimir server of the settings', async () => {
  const { window } = editor;
  const config = `${editor.env.XDG_CONFIG_HOME}/vector-workbench/config.yaml`;
  onTestFinished(() => rmSync(config, { force: true }));
  const mimir = await standInMimir();
  await window.command('Preferences: Open Settings (UI)');
  await window.page.locator('.settings-editor .settings-tabs-widget').getByText('Remote').click();
  await window.page.locator('.settings-editor .suggest-input-container').click();
  await window.page.keyboard.insertText('vectorWorkbench.mimir.url');
  const field = window.page.locator('.settings-editor [data-key="vectorWorkbench.mimir.url"] input');
  await field.fill(mimir.url);
  await field.press('Enter');
  await expect.poll(() => existsSync(config) && readFileSync(config, 'utf8')).toContain(mimir.url);
  await window.command('View: Close All Editors');
  await textOf(await askVector('-u debug Who are you?')).toContain('Hello from the server.');
  const { messages } = mimir.requests.at(-1).body;
  expect(messages[0]).toEqual({ role: 'system', content: 'Preamble debug' });
  expect(messages).toContainEqual({ role: 'user', content: 'And gift cards?' });
});
