// Every webview but the studio's and the memory's, which have their own tests, in each theme.
import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { startRepository } from '../../scripts/example-repository.mjs';
import { writeFiles } from '../../src/testing/fixtures';
import { memoryFiles } from '../plugins/memory/support';
import { review } from '../support/loop';
import { repository } from '../support/project';
import { accessibilityFaults } from './support/accessibility';
import { textOf, useEditor } from './support/editor';

const THEMES = ['Light Modern', 'Light High Contrast', 'Dark High Contrast', 'Dark Modern'];
const fence = (language, body) => `\n\`\`\`${language}\n${body}\n\`\`\`\n`;
const EVERYTHING = [
  '---\ntitle: Everything\nstatus: todo\ntype: task\ntags: [loans]\nblocked_by: [shed-k3x9]\n---\n',
  'See [[rfc-1]], [[nothing]] and [[src/loans.js]].[^a]\n\n[^a]: A note.\n\n## Parts\n\n- [ ] Open\n- [x] Done\n',
  '> [!WARNING] Mind\n> the gap.\n\n| A | B |\n| - | - |\n| 1 | 2 |\n',
  fence('ts', '// Why\nconst days: number = new Shed({ open: true }).lend("ladder", 14);'),
  fence('vector-form', 'document-type = input(rfc)\nname = input("Name")\nrequest = chat-input("Request")'),
  fence('vector-agent-button', 'label: Go\nprofile: code\nprompt: prompts-2'),
  fence('vector-agent-action', 'label: [broken'),
  fence('vector-query', 'kind: document'),
  fence('mermaid', 'graph LR; a --> b'),
].join('\n');

const editor = useEditor({
  copyFrom: `${repository}examples`,
  files: {
    ...memoryFiles({ days: ['Loans are whole days', { type: 'decision' }] }),
    ...review('reminders', {
      body: 'Why?',
      filePath: '.beans/shed-a1b2--everything.md',
      startLine: 9,
      endLine: 9,
    }),
    '.beans/shed-a1b2--everything.md': EVERYTHING,
    'README.md': '# Toolshed\n',
    '.vector/dashboards/desk.yaml':
      'label: Desk\nsections:\n  work: { doc-type: task, statuses: [todo, done] }\n  specs: { kind: kiro }\n',
    '.kiro/specs/pay/requirements.md': '# Pay\n',
  },
  prepare(root) {
    startRepository(root);
    writeFiles(root, { 'src/loans.js': 'export const changed = true;\n' });
    execFileSync('git', ['commit', '-qam', 'Change the loans'], { cwd: root });
  },
});

async function inspect(name, view = () => editor.window.webview) {
  const { window } = editor;
  const faults = [];
  for (const theme of THEMES) {
    await window.theme(theme);
    await view().locator(`body[data-vscode-theme-name="${theme}"]`).waitFor({ state: 'attached' });
    faults.push(...(await accessibilityFaults(view())).map(fault => `${theme}: ${fault}`));
    await window.screenshot(`looks-${name}-${theme.replaceAll(' ', '-')}`);
  }
  expect(faults).toEqual([]);
}

async function fitsNarrow(name, selector = 'html') {
  const { window } = editor;
  await window.page.setViewportSize({ width: 700, height: 900 });
  const fits = node => innerWidth < 480 && node.scrollWidth <= node.clientWidth;
  await expect.poll(() => window.webview.locator(selector).evaluate(fits)).toBe(true);
  await window.screenshot(`looks-${name}-narrow`);
  await window.page.setViewportSize({ width: 1400, height: 900 });
}

it('a page with every kind of block passes axe-core, and fits a narrow window', async () => {
  const { window } = editor;
  await window.command('Vector: Open Task…');
  await window.pick('Everything');
  for (const part of ['.drift', '.gate', '.cm-content', '.diagram img', '.neighbourhood'])
    await window.webview.locator(part).first().waitFor();
  await window.webview.locator('.neighbourhood summary').click();
  await window.webview.locator('.near-node.blocker').first().waitFor();
  await textOf(window.webview.locator('.form-label').first()).toBe('Document type');
  await inspect('page');
  await fitsNarrow('page');
});

it('a thread is answered by keyboard, which then carries on from the thread', async () => {
  const { webview, page } = editor.window;
  await webview.locator('[data-reply]').press('Enter');
  await page.keyboard.type('Because');
  await page.keyboard.press('Control+Enter');
  await textOf(webview.locator('article.thread')).toContain('Because');
  await textOf(webview.locator(':focus')).toBe('Reply');
});

it('a thread is started by keyboard, on passages chosen with the arrows', async () => {
  const { webview, page } = editor.window;
  const chosen = () =>
    expect.poll(() => webview.locator('main').evaluate(() => String(getSelection()).trim()));
  await webview.locator('#parts').evaluate(node => node.scrollIntoView());
  await page.keyboard.press('c');
  await chosen().toBe('Parts');
  for (const key of ['ArrowDown', 'Shift+ArrowDown']) await page.keyboard.press(key);
  await chosen().toMatch(/^Open\s+Done$/);
  await page.keyboard.press('Enter');
  await page.keyboard.type('Which comes first?');
  await page.keyboard.press('Control+Enter');
  await textOf(webview.locator('article[data-from="15"][data-to="16"]')).toContain('Which comes first?');
  await textOf(webview.locator(':focus')).toMatch(/^\s*Open$/);
  await page.keyboard.press('c');
  await chosen().toBe('Open');
  await page.keyboard.press('Escape');
  await chosen().toBe('');
});

it('a box is ticked by keyboard, which stays on it', async () => {
  const { webview, page } = editor.window;
  const file = () => expect.poll(() => editor.read('.beans/shed-a1b2--everything.md'));
  await webview.getByRole('checkbox', { name: 'Open' }).press('Space');
  await file().toBe(EVERYTHING.replace('[ ] Open', '[x] Open'));
  await webview.locator('input:checked:focus').waitFor();
  await textOf(webview.locator('.gate')).toContain('Its checklist is ticked');
  await page.keyboard.press('Space');
  await file().toBe(EVERYTHING);
});

it('a hover goes with what it is about', async () => {
  const { webview } = editor.window;
  const hover = webview.locator('[role="tooltip"]:visible');
  await webview.locator('main p a[data-link="rfc-1"]').first().focus();
  await textOf(hover).toContain('One-week loans');
  editor.write({ '.beans/shed-a1b2--everything.md': EVERYTHING.replace('[[rfc-1]]', 'it') });
  await hover.waitFor({ state: 'hidden' });
});

it('has one icon, and five usable panes with every feature in use', async () => {
  const { window } = editor;
  await window.showSidebar();
  const headers = window.page.locator('.sidebar .pane-header');
  await textOf(headers).toMatch(/^Inbox\nDocuments\nTasks.*\nReviews\nWorkflows$/);
  expect(await window.page.locator('.activitybar .action-label[aria-label^="Vector"]').count()).toBe(1);
  await window.expand('Open threads');
  await window.row('Why?').first().waitFor();
  await window.row('Specs and Notes').waitFor();
  await window.screenshot('looks-sidebar');
  for (const body of await window.page.locator('.sidebar .pane-body').all())
    expect((await body.boundingBox()).height).toBeGreaterThanOrEqual(5 * 22);
});

it('the Tags view does not call itself empty while it loads', async () => {
  const { page } = editor.window;
  const sidebar = page.locator('.part.sidebar');
  await sidebar.evaluate(node => {
    node.said = '';
    new MutationObserver(() => (node.said += node.textContent)).observe(node, {
      childList: true,
      subtree: true,
    });
  });
  await editor.window.command('Vector Workbench: Focus on Tags View');
  const pane = page.locator('.pane').filter({ has: page.locator('.pane-header[aria-label^="Tags"]') });
  await textOf(pane.locator('.monaco-list-row')).toContain('loans');
  expect(await sidebar.evaluate(node => node.said)).not.toContain('Nothing has a tag');
  await pane.locator('.pane-header').press('ArrowLeft');
});

it('a dashboard passes axe-core, and fits a narrow window', async () => {
  await editor.window.showSidebar();
  expect(await editor.window.row('Desk').getAttribute('aria-label')).toMatch(/^Desk, .*desk.yaml/);
  await editor.window.row('Desk').click();
  await editor.window.webview.locator('progress').first().waitFor();
  await inspect('dashboard');
  await fitsNarrow('dashboard');
});

it('the task board passes axe-core, and fits a narrow window', async () => {
  await editor.window.command('View: Close All Editors');
  await editor.window.command('Vector: Open Task Board');
  await editor.window.webview.getByText('Queue for a tool').waitFor();
  await inspect('board');
  await fitsNarrow('board', '.columns');
});

it('the task search takes the keyboard, and passes axe-core', async () => {
  await editor.window.command('View: Close All Editors');
  await editor.window.command('Vector: Open Task Search');
  await editor.window.webview.locator('input:focus').waitFor();
  await editor.window.page.keyboard.type('queue');
  await editor.window.webview.getByText('for a tool').first().waitFor();
  await editor.window.page.keyboard.press('ArrowDown');
  await textOf(editor.window.webview.locator('.result:focus')).toContain('Queue for a tool');
  await inspect('search');
  await editor.window.command('Vector: Close Task Search');
});

it('one report after another takes no further column', async () => {
  const { window } = editor;
  await window.command('View: Close All Editors');
  await window.openFile('src/loans.js');
  await textOf(window.tabs).toContain('loans.js');
  await window.command('Vector: Check the Set-Up (Doctor)');
  await textOf(window.tabs).toContain('Check the set-up');
  await window.command('Vector: Check the Set-Up (Doctor)');
  await textOf(window.tabs).toMatch(/Check the set-up.*Check the set-up/s);
  expect(await window.page.locator('.editor-group-container').count()).toBe(2);
});

it('keeps to five panes where a dashboard and specs are all that Documents has', async () => {
  const { window } = editor;
  const headers = window.page.locator('.sidebar .pane-header:not([aria-label^="Tags"])');
  editor.write({ '.vector/document-types.yaml': null });
  await window.showSidebar();
  await window.row('GUIDE').waitFor({ state: 'detached' });
  await textOf(window.pane('Documents')).toMatch(/Desk.*Specs and Notes|Specs and Notes.*Desk/);
  await textOf(headers).toMatch(/^Inbox\nDocuments\nTasks.*\nReviews\nWorkflows$/);
  editor.write({ '.vector/dashboards/desk.yaml': null });
  await textOf(headers).toMatch(/^Inbox\nSpecs and Notes\nTasks.*\nReviews\nWorkflows$/);
});
