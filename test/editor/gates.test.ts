// Gates, drift and context, on examples/ with an agent that works in the person's own folder.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { startRepository } from '../../scripts/example-repository.mjs';
import { repository } from '../support/project';
import { accessibilityFaults } from './support/accessibility';
import { textOf, useEditor } from './support/editor';

const RFC = 'doc/rfc/accepted/rfc-001-one-week-loans.md';
const RENEW = 'doc/task/todo/task-002-renew-a-loan.md';

const editor = useEditor({
  copyFrom: `${repository}examples`,
  // A second item that cites the code.
  files: {
    [RENEW]: readFileSync(`${repository}examples/${RENEW}`, 'utf8').replace(
      '`src/loans.js`',
      '[[src/loans.js]]',
    ),
  },
  prepare: root => expect(startRepository(root)).toBe(true),
});
const page = selector => editor.window.webview.locator(selector);
const button = name => editor.window.webview.getByRole('button', { name, exact: true }).first();
const git = (...args) => execFileSync('git', args, { cwd: editor.root });
const fileIn = (folder, part) =>
  `${folder}/${readdirSync(`${editor.root}/${folder}`).find(name => name.includes(part))}`;

it(
  'goes from a decision to verified code, and flags the decision when that code changes',
  { timeout: 240_000 },
  async () => {
    const { window } = editor;

    async function openTask() {
      await window.command('Vector: Open Task…');
      await window.pick('Reminders');
    }

    // A section of the RFC becomes a task.
    await window.openPreview(RFC);
    await page('h2#reminders').hover();
    await page('h2#reminders').getByRole('button', { name: 'Make a task' }).click();
    await window.answer('The new task', 'Reminders');
    await textOf(page('.gate')).toMatch(/To become completed.*1 of 1 unticked.*unit not run/s);
    const task = fileIn('.beans', 'reminders');
    const id = task.slice('.beans/'.length, task.indexOf('--'));
    await textOf(page('[data-language="vector-check"]')).toBe('Checked by the gate above: unit.');
    await textOf(page('.near-node')).toMatch(/One-week loans.*src\/loans\.js.*This page/s);
    expect(await page('.near-picture').isVisible()).toBe(false);
    await window.screenshot('gates-task');

    // The agent finds the file to change in the context that it is given.
    await button('Start in This Checkout').click();
    await window.press('Run');
    await expect.poll(() => editor.read('src/loans.js'), { timeout: 60_000 }).toContain('isDueSoon');
    await textOf(page('.gate')).toContain('Its checklist is ticked');
    await window.command('View: Toggle Panel Visibility');

    // A reviewer has a question.
    await window.command('Vector: Create Review…');
    await window.pick('next');
    await textOf(window.page.locator('.quick-input-title')).toContain('which base');
    await window.pick('main');
    await window.press('Keep Out of Git');
    await window.command('Vector: Comment on the Whole Review…');
    await window.answer('whole review', `Is the last day included in [[${id}]]?`);
    const thread = window.page.locator('.review-widget:visible');
    await textOf(thread).toContain('last day');

    // The gate refuses.
    await openTask();
    await button('Complete').click();
    await textOf(window.toasts).toMatch(
      /cannot become completed yet: a review thread is unresolved \("Is the last day.*" on the whole review\).*"unit" has not run/,
    );
    await window.screenshot('gates-refused');
    await window.press('Open Thread');
    await textOf(thread).toContain('last day');

    // The thread is answered and resolved, and its lesson is kept.
    await openTask();
    await page('.gate a').filter({ hasText: 'last day' }).click();
    await thread.locator('.head [aria-label^="Ask Agent"]').click();
    await window.press('Run');
    await textOf(thread).toContain('due within a day');
    await window.chooseMore(thread.locator('.review-comment').first(), 'Remember a Thread');
    await window.answer('What should be remembered', 'An overdue loan is never due soon, in src/loans.js.');
    await textOf(window.toasts).toContain('Remembered');
    expect(editor.read(fileIn('.vector/memory', '.md'))).toMatch(/thread:next_main.*never due soon/s);
    await thread.locator('.head [aria-label^="Resolve"]').click();

    // The check passes, and the task closes.
    await openTask();
    await textOf(page('.gate')).toMatch(/Its checklist is ticked\s*unit not run/);
    await button('Run').press('Enter');
    // As long as a person takes to read, since the editor itself restores the focus only after a brief dialog.
    await window.page.locator('.monaco-dialog-box').waitFor();
    await window.page.waitForTimeout(600);
    await window.press('Run');
    await textOf(page('.gate')).toMatch(/To become completed\s*Its checklist.*passed on this code/s);
    await textOf(page('.gate button:focus')).toBe('Run');
    await button('Complete').click();
    await textOf(page('.gate')).toContain('It passed its gate');
    expect(editor.read(task)).toContain('status: completed');

    // The commit changes code that the RFC cites, and the RFC still holds.
    git('add', '-A');
    git('commit', '-qm', `Add reminders (${id})`);
    await page('.neighbourhood summary').click();
    await page('.near-node').filter({ hasText: 'One-week loans' }).click();
    await textOf(page('.drift')).toContain('+export function isDueSoon');
    await button('It still holds').press('Enter');
    await page('.drift').waitFor({ state: 'detached' });
    await textOf(page('h1:focus')).toContain('One-week loans');
    await window.screenshot('gates-confirmed');

    // The code changes again, and the RFC is flagged.
    editor.write({ 'src/loans.js': editor.read('src/loans.js').replace('LOAN_DAYS = 7', 'LOAN_DAYS = 14') });
    git('commit', '-qam', 'Lend for two weeks');
    await textOf(page('.drift')).toMatch(/Lend for two weeks.*\+const LOAN_DAYS = 14/s);
    await textOf(page('[data-language="vector-check"]')).toContain('not run since the code changed');
    await window.showSidebar();
    await textOf(window.row('One-week loans')).toContain('src/loans.js');
    await window.screenshot('gates-drift');

    // The code says why it is there.
    await window.openFile('src/loans.js');
    const lenses = window.page.locator('.codelens-decoration a');
    await textOf(lenses).toMatch(/Why is this here\? 1 decision, \d tasks?.*One-week loans/s);
    await lenses.filter({ hasText: 'Why is this here' }).click();
    await textOf(window.row('Reminders')).toContain('cites this file');
    await textOf(window.page.locator('.part.panel .monaco-list-row')).toMatch(/Memories\n.*never due soon/);
    await window.theme('Light Modern');
    await window.screenshot('gates-why');
    await textOf(window.page.locator('.part.panel .pane-header[aria-expanded="true"]')).toMatch(
      /^Why Is This Here\?.*$/,
    );
    expect(await window.row('never due soon').count()).toBe(1);
    await window.page.setViewportSize({ width: 700, height: 900 });
    const lastPane = window.page.locator('.part.panel .pane').last();
    await expect
      .poll(() => lastPane.evaluate(node => node.getBoundingClientRect().right))
      .toBeCloseTo(700, -1);
    await window.screenshot('gates-why-narrow');
    await window.page.setViewportSize({ width: 1400, height: 900 });
    await window.row('cites lend in this file').click();
    await window.command('Vector: Show Neighbourhood');
    await expect
      .poll(() =>
        page('.neighbourhood').evaluate(node => node.getBoundingClientRect().top < innerHeight / 2 + 100),
      )
      .toBe(true);
    await page('.near-picture').waitFor();
    await window.screenshot('gates-neighbourhood');
  },
);

// These go on in the window as that test leaves it.

it('confirms an item from the inbox', async () => {
  await editor.window.showSidebar();
  const rows = editor.window.page
    .locator('.pane')
    .filter({ has: editor.window.page.locator('[aria-label^="Inbox"]') })
    .locator('.monaco-list-row');
  const row = rows.filter({ hasText: 'Renew a loan' });
  await row.hover();
  await row.locator('[aria-label^="Confirm"]').click();
  await textOf(rows).toMatch(/^Drifted1\nOne-week loans.*$/);
});

it('lands on a cited symbol', async () => {
  const { window } = editor;
  await page('main p a').filter({ hasText: 'src/loans.js#lend' }).click();
  await textOf(window.page.locator('[id="status.editor.selection"]')).toContain('Ln 4,');
});

it('pictures blockers, and overrides a gate', async () => {
  const { window } = editor;
  const bean = (id, title, more) => ({
    [`.beans/shed-${id}--work.md`]: `---\ntitle: ${title}\nstatus: todo\n${more}\n---\n\n- [ ] As [[rfc-002-waiting-list]] says\n`,
  });
  editor.write({
    ...bean('epic', 'Deposits', 'type: epic'),
    ...bean('bank', 'Open a bank account', 'type: task'),
    ...bean('take', 'Take a deposit', 'type: task\nparent: shed-epic\nblocked_by: [shed-bank]'),
    ...bean(
      'back',
      'Pay it back',
      'type: task\nparent: shed-epic\nblocked_by: [shed-take]\nblocking: [shed-k3x9]',
    ),
  });
  await window.command('View: Close All Editors');
  await window.row('Pay it back').first().waitFor();
  await window.command('Vector: Open Task…');
  await window.pick('Pay it back');
  await textOf(page('.near-node.blocker')).toMatch(/Take a deposit.*Open a bank account/s);
  await page('.neighbourhood summary').filter({ hasText: '2 blocking' }).press('Enter');
  await page('.neighbourhood').scrollIntoViewIfNeeded();
  await window.screenshot('gates-blockers');
  expect(await accessibilityFaults(window.webview)).toEqual([]);
  const edges = page('.near-edges').first();
  await edges.waitFor();
  await window.page.setViewportSize({ width: 760, height: 900 });
  await expect.poll(() => edges.evaluate(node => getComputedStyle(node).display)).toBe('none');
  await page('.neighbourhood').scrollIntoViewIfNeeded();
  await window.screenshot('gates-blockers-narrow');
  await window.page.setViewportSize({ width: 1400, height: 900 });

  await button('Override…').click();
  await window.answer('without its evidence', 'Paid in cash');
  await textOf(page('.gate')).toMatch(/overridden by You.*Paid in cash/);
  editor.write({
    '.vector/checks.yaml': editor.read('.vector/checks.yaml').replace(", 'check:unit'", ''),
    '.beans/shed-epic--work.md':
      '---\ntitle: Deposits\nstatus: todo\ntype: epic\n---\n\n- [x] Agree the sum\n',
  });
  await page('.task-relations a').filter({ hasText: 'Deposits' }).click();
  await textOf(page('.gate')).toMatch(/^To become completed · 1 child is still openIts checklist is ticked$/);
  await window.screenshot('gates-epic');
});

it('takes back a move in the Explorer that a gate refuses', async () => {
  const { window } = editor;
  const draft = 'doc/rfc/draft/rfc-002-waiting-list.md';
  editor.write({
    '.vector/checks.yaml': `${editor.read('.vector/checks.yaml')}  - { kind: rfc, status: accepted, require: [checklist] }\n`,
    [draft]: `${editor.read(draft)}\n- [ ] Ask the members\n`,
  });
  await window.openPreview(draft);
  await textOf(page('.gate')).toContain('To become accepted');
  await window.command('File: Reveal Active File in Explorer View');
  await window.row('rfc-002-waiting-list.md').dragTo(window.row('accepted').first());
  await window.press('Move');
  await textOf(window.toasts).toContain('cannot become accepted yet');
  await expect.poll(() => existsSync(`${editor.root}/${draft}`)).toBe(true);
  expect(editor.read(draft)).toContain('status: draft');
});
