import { expect, it } from 'vitest';
import { copyWritable } from '../../src/testing/fixtures';
import { vwb } from '../support/programs';
import { repository } from '../support/project';
import { textOf, useEditor } from './support/editor';

const CODE = '.vector/plugins/greeter/index.js';
const editor = useEditor({
  files: {
    '.vector/workbench.yaml': '',
    'note.md':
      '---\nreview-by: 2020-01-01\n---\n# Note\n\n```greeter\nname: team\n```\n\n' +
      '```endpoint\nmethod: DELETE\npath: /loans/{id}\nsummary: Ends a loan.\nresponses: [{ status: 404, when: No such loan }]\n```\n\n' +
      '```decision-matrix\nweights: { cost: 1, speed: 3 }\noptions: { SQLite: { cost: 5, speed: 1 }, Redis: { cost: 1, speed: 3 } }\n```\n',
  },
});
const page = selector => editor.window.webview.locator(selector);
const edit = (from, to) => editor.write({ [CODE]: editor.read(CODE).replace(from, to) });

it('scaffolds, approves, edits and switches off a plugin without a reload', async () => {
  const { window } = editor;
  await window.command('Vector: Create Plugin…');
  await window.answer('Create a plugin', 'greeter');
  await textOf(window.tabs).toContain('index.js');
  await window.openPreview('note.md');
  await textOf(page('.block-note')).toContain('not approved yet');
  await window.command('Vector: Approve Plugin…');
  await window.pick('greeter');
  await window.press('Approve');
  await textOf(page('main')).toContain('Hello, team!');

  await window.command('Vector: Run Action…');
  await window.quickInput.fill('greeter');
  await window.pick('Say hello');
  await window.pick('Set name');
  await window.answer('Whom to greet', 'editor');

  await textOf(window.toasts).toContain('Hello, editor!');

  edit('Hello', 'Changed');
  await textOf(page('.block-note')).toContain('changed since you approved it');
  await window.command('Vector: Toggle Plugin Reload on Save…');
  await window.pick('greeter');
  await window.press('Reload on Save');
  await textOf(page('main')).toContain('Changed, team!');
  edit('Changed', 'Again');
  await textOf(page('main')).toContain('Again, team!');

  for (const [choice, expected] of [
    ['off for me', 'Switched off in your settings'],
    ['Follow the team', 'Again, team!'],
    ['off for the team', 'Switched off in .vector/workbench.yaml'],
  ]) {
    await window.command('Vector: Switch Plugin On or Off…');
    await window.pick('greeter');
    await window.pick(choice);
    await textOf(page('main')).toContain(expected);
  }
});

it('runs the examples: a template at once, and code once the command line has approved it', async () => {
  const { window } = editor;
  copyWritable(`${repository}examples/plugins`, `${editor.root}/.vector/plugins`);
  editor.write({
    '.vector/plugins/endpoint/view.css': `${editor.read('.vector/plugins/endpoint/view.css')}\nh1 { display: none; }`,
  });
  await textOf(page('.endpoint dt')).toBe('404');
  await expect.poll(() => page('.endpoint').evaluate(node => getComputedStyle(node).display)).toBe('grid');
  expect(await page('h1').isVisible()).toBe(true);

  for (const id of ['decision-matrix', 'review-by']) await vwb(editor, ['plugin', 'approve', id, '--yes']);
  await textOf(page('.best th')).toBe('Redis');
  await expect
    .poll(async () => {
      await page('input[name="cost"]').fill('5');
      return page('.best th').textContent();
    })
    .toBe('SQLite');

  await window.command('Notifications: Clear All Notifications');
  await window.command('Vector Workbench: Focus on Plugins View');
  await textOf(window.row('decision-matrix')).toMatch(/team · on · \d+ ms/);
  expect(await window.row('review-by').getAttribute('aria-label')).toMatch(/^review-by, team, on/);
  await window.row('review-by').click();
  await window.row('review-by.due').waitFor();
  await window.screenshot('team-plugins');
  await window.command('Vector: Open Source');
  await textOf(window.page.locator('.codelens-decoration')).toContain('Due for review');
});
