// What is typed or acknowledged stays, with auto-save on and across reloads.
import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { VAULT, doc } from '../plugins/documents/vault';
import { pathOf, taskFiles } from '../plugins/tasks/support';
import { textOf, useEditor } from './support/editor';

const FORM = 'doc/note/note-02-ask.md';
const fence = (...fields) => `\`\`\`vector-form\n${fields.join('\n')}\n\`\`\`\n\n`;
const form = (above = '') => doc(FORM, { body: above + fence('who = input("Who")', 'why = input("Why")') });
const editor = useEditor({
  settings: { 'files.autoSave': 'afterDelay', 'files.autoSaveDelay': 1 },
  files: {
    ...VAULT,
    ...form(),
    ...taskFiles({
      a: { title: 'Apples' },
      b: { title: 'Beets', status: 'in-progress' },
      c: { title: 'Corn', status: 'in-progress' },
    }),
  },
});
/** Each file of the document rfc-7, with the status and the slug that it states. */
const copies = () =>
  readdirSync(`${editor.root}/doc/rfc`, { recursive: true })
    .filter(name => /rfc-0007.*\.md$/.test(name))
    .map(name => [name, ...editor.read(`doc/rfc/${name}`).match(/(?<=^(slug|status): ).*/gm)].join(' '));

it('renames an open document and changes its status, leaving one file and no error', async () => {
  const { window } = editor;
  await window.openFile('doc/rfc/draft/rfc-0007-cache.md');
  await window.page.locator('.editor-instance .view-lines').first().waitFor();
  for (const slug of ['one', 'two', 'cache']) {
    await window.command('Vector: Rename Document…');
    await window.answer('New title');
    await window.answer('New slug', slug);
    await expect.poll(copies).toEqual([`draft/rfc-0007-${slug}.md ${slug} draft`]);
    await textOf(window.tabs).toBe(`rfc-0007-${slug}.md`);
  }
  await window.command('Vector: Change Document Status…');
  await window.pick('accepted');
  await textOf(window.toasts).toContain('accepted');
  await window.command('File: Save All Files');
  await expect.poll(copies).toEqual(['accepted/rfc-0007-cache.md cache accepted']);
  expect(await window.tabs.count()).toBe(1);
  expect(await window.page.locator('.notifications-toasts .codicon-error').count()).toBe(0);
});

it('finishes or undoes a status change that a reload cuts short', async () => {
  const { window } = editor;
  await window.command('Vector: Change Document Status…');
  await window.pick('draft');
  await window.reload();
  await window.command('Vector: Validate Project');
  await expect.poll(() => copies().join()).toMatch(/^(draft|accepted)\/rfc-0007-cache.md cache \1$/);
});

it('keeps each field of a form through a second pane and a form added above', async () => {
  const { window } = editor;
  const pane = at =>
    window.page
      .locator('iframe.webview.ready:visible')
      .nth(at)
      .contentFrame()
      .locator('#active-frame')
      .contentFrame();
  const values = () =>
    window.webview.locator('.form input').evaluateAll(inputs => inputs.map(({ value }) => value));
  await window.command('View: Close All Editors');
  await window.openPreview(FORM);
  await window.command('View: Split Editor Right');
  await pane(1).getByLabel('Why').waitFor();
  await pane(0).getByLabel('Who').fill('Zoë');
  await pane(1).getByLabel('Why').fill('Speed');
  await window.command('View: Close All Editors');
  // Quick Open now remembers the preview.
  await window.openFile(FORM);
  await expect.poll(values).toEqual(['Zoë', 'Speed']);
  editor.write(form(fence('who = input("Someone else")')));
  await expect.poll(values).toEqual(['', 'Zoë', 'Speed']);
  await window.command('View: Close All Editors');
  await window.openFile(FORM);
  await expect.poll(values).toEqual(['', 'Zoë', 'Speed']);
});

it('drops a card at the foot of another column, and clears the filter', async () => {
  const { window } = editor;
  const { mouse } = window.page;
  const cards = status => window.webview.locator(`.column[data-status="${status}"] .card > p:first-child`);
  await window.command('View: Close All Editors');
  await window.command('Vector: Open Task Board');
  await textOf(cards('in-progress')).toBe('Beets\nCorn');
  const [from, to] = [await cards('todo').boundingBox(), await cards('in-progress').last().boundingBox()];
  await mouse.move(from.x + 40, from.y + 5);
  await mouse.down();
  await mouse.move(to.x + 40, to.y + 70, { steps: 8 });
  await mouse.move(to.x + 45, to.y + 70, { steps: 2 });
  await mouse.up();
  await textOf(cards('in-progress')).toBe('Beets\nCorn\nApples');
  expect(editor.read(pathOf('b'))).toContain('updated_at: 2026-03-02T10:00:00Z');
  await window.webview.getByRole('button', { name: 'Filter…' }).click();
  await window.pick('Text…');
  await window.answer('Filter by text', 'corn');
  await textOf(cards('in-progress')).toBe('Corn');
  await window.webview.getByRole('button', { name: 'Clear' }).click();
  await textOf(cards('in-progress')).toBe('Beets\nCorn\nApples');
});

it('makes a first memory of a failed command, and keeps an unsaved edit of it through a reload', async () => {
  const { window } = editor;
  const locate = selector => window.page.locator(selector);
  await window.command('View: Close All Editors');
  await window.command('Terminal: Create New Terminal');
  await locate('.terminal-command-decoration.default').first().waitFor();
  await locate('.xterm-helper-textarea').pressSequentially('sh -c "exit 3"\n');
  await locate('.terminal-command-decoration.error').waitFor();
  await window.command('Vector: Remember Last Failed Command…');
  await window.answer('What fixed', 'Install the compiler');
  await window.command('Vector: Open Memory…');
  await window.pick('Install the compiler');
  await window.webview.getByRole('button', { name: 'Edit', exact: true }).click();
  await window.webview.getByLabel('Content').fill('Half a thought');
  await window.screenshot('memory-draft');
  await window.reload();
  await expect.poll(() => window.webview.getByLabel('Content').inputValue()).toBe('Half a thought');
});
