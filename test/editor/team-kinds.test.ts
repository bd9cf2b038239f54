import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { copyWritable } from '../../src/testing/fixtures';
import { task } from '../support/loop';
import { vwb } from '../support/programs';
import { repository } from '../support/project';
import { textOf, useEditor } from './support/editor';

const INCIDENT = 'incidents/inc-1.md';
const editor = useEditor({
  files: {
    '.beans.yml': 'beans:\n  prefix: shop-\n',
    '.vector/checks.yaml': 'gates:\n  - { kind: incident, status: closed, require: [incidents.cause] }\n',
    '.vector/document-types.yaml':
      'document-types:\n  task: { layout: status, code-width: 1, statuses: [todo, in-progress, done] }\n',
    'doc/task/todo/task-1-plan.md': '---\ntitle: Plan the move\nstatus: todo\n---\n',
    ...task('a'),
    [INCIDENT]: '---\nstatus: new\n---\n# Charged twice\n',
  },
  async prepare(root) {
    copyWritable(`${repository}examples/plugins/incidents`, `${root}/.vector/plugins/incidents`);
    await vwb({ root, env: editor.env }, ['plugin', 'approve', 'incidents', '--yes']);
  },
});
const page = selector => editor.window.webview.locator(selector);

it('puts tasks of every kind on the board, and moves them in their own words', async () => {
  const { window } = editor;
  await window.command('Vector: Open Task Board');
  await textOf(page('[data-status="todo"] .card')).toMatch(/Work a[^]*Plan the move[^]*Charged twice/);
  for (const title of ['Plan the move', 'Charged twice']) {
    await page(`.card:has-text("${title}")`).press('Shift+ArrowRight');
    await textOf(page('[data-status="in-progress"] .card')).toContain(title);
  }
  expect(editor.read('doc/task/in-progress/task-1-plan.md')).toContain('status: in-progress');
  expect(editor.read(INCIDENT)).toContain('status: active');
  await window.screenshot('board-of-every-kind');
});

it('has the same tasks in the Tasks pane, the summary and the search', async () => {
  const { window } = editor;
  await window.showSidebar();
  await textOf(window.page.locator('.sidebar .pane-header')).toBe('Documents\nTasks (3)');
  await window.row('Plan the move').click();
  await textOf(page('h1')).toBe('Plan the move');
  await window.command('Vector: Summarise Tasks');
  await textOf(window.page.locator('.quick-input-widget')).toContain('Plan the move');
  await window.page.keyboard.press('Escape');
  await window.screenshot('tasks-of-every-kind');
  await window.command('View: Close All Editors');
  await window.command('Vector: Open Task Search');
  await page('input').fill('move');
  await textOf(page('.result')).toMatch(/^Plan the move.*in-progress$/);
  await window.screenshot('search-of-every-kind');
  await window.command('Vector: Close Task Search');
  await window.page.locator('.part.panel').waitFor({ state: 'hidden' });

  await window.row('Plan the move').last().click();
  await window.page.keyboard.press('F2');
  await expect.poll(() => window.quickInput.inputValue()).toBe('Plan the move');
  await window.page.keyboard.press('Escape');

  await window.row('Plan the move').last().click({ button: 'right' });
  await textOf(window.page.getByRole('menuitem')).toMatch(/Run in Worktree/);
  await textOf(window.page.getByRole('menuitem')).not.toMatch(/Delete Task/);
  await window.chooseFromMenu('Copy Task Id');
  await expect.poll(() => window.page.evaluate(() => navigator.clipboard.readText())).toBe('task-1-plan');
  await window.row('Plan the move').last().click({ button: 'right' });
  await window.chooseFromMenu('Edit Task');
  await textOf(window.page.locator('.editor-instance .view-line')).toContain('title: Plan the move');
});

it("shows a team's tree, panel and menu entry", async () => {
  const { window } = editor;
  await window.showSidebar();
  await window.expand('Incidents');
  await window.row('Overview').click();
  await textOf(page('table')).toContain('Charged twice');
  await page('button').click();
  await textOf(window.toasts).toContain('it has no section "Cause"');
  await window.screenshot('team-tree-and-panel');

  await window.row('Charged twice').first().click({ button: 'right' });
  await window.chooseFromMenu('More Actions');
  await window.pick('Add a Follow-up');
  await textOf(page('main')).toContain('Prevent: Charged twice');
  expect(readdirSync(`${editor.root}/.beans`).filter(name => name.includes('prevent'))).toHaveLength(1);

  await window
    .row(/^Charged twice/)
    .first()
    .click();
  await textOf(page('main')).toMatch(/Add a Follow-up[^]*It has no section "Cause"/);
  await window.screenshot('team-item');

  await window.command('Vector Workbench: Focus on From Plugins View');
  await textOf(window.page.locator('.pane:has([aria-label^="From Plugins"])')).toContain('Overview');
});
