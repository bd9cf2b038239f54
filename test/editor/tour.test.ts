// The README's tour of examples/, word for word.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { startRepository } from '../../scripts/example-repository.mjs';
import { repository } from '../support/project';
import { textOf, useEditor } from './support/editor';

const editor = useEditor({
  copyFrom: `${repository}examples`,
  prepare: root => expect(startRepository(root)).toBe(true),
  settings: {
    'vectorWorkbench.startPage': 'doc/guide/guide-001-start-here.md',
    // For the README's screenshot.
    'breadcrumbs.enabled': false,
    'diffEditor.renderSideBySide': false,
  },
});
const page = selector => editor.window.webview.locator(selector);
const button = name => editor.window.webview.getByRole('button', { name, exact: true }).first();
const inbox = text =>
  editor.window.page
    .locator('.pane:has([aria-label="Inbox Section"]) .monaco-list-row')
    .filter({ hasText: text });
const git = (...args) => String(execFileSync('git', args, { cwd: editor.root }));

const stepsIn = path =>
  readFileSync(repository + path, 'utf8')
    .replace(/\[\[[^|\]]+\|([^\]]+)\]\]/g, '**$1**')
    .match(/^\d\. .*/gm);
const STEPS = stepsIn('README.md');

/** Checks that the README's step says what the test is about to do. */
const step = (number, ...words) =>
  expect(STEPS[number - 1].match(/(?<=\*\*)\w[^*]*(?=\*\*)/g)).toEqual(words);

it(
  'goes from a decision, through two agents at once and a review, to checked merges',
  { timeout: 240_000 },
  async () => {
    const { window } = editor;
    expect(stepsIn('examples/doc/guide/guide-001-start-here.md')).toEqual(STEPS);
    await window.showSidebar();

    step(1, 'One-week loans', 'Reminders');
    await page('main ol a').filter({ hasText: 'One-week loans' }).click();
    await page('h2#reminders').getByRole('button', { name: 'Make a task' }).click();
    await window.answer('The new task');
    await textOf(page('.gate')).toContain('To become completed');
    expect(await window.webview.getByRole('button', { name: 'Run', exact: true }).count()).toBe(1);

    step(2, 'Run in Worktree');
    await button('Run in Worktree').click();
    await window.press('Run');
    await inbox('Reminders').waitFor();

    step(3, 'Queue for a tool', 'Run in Worktree');
    await textOf(window.page.locator('.pane:has([aria-label^="Tasks"])')).toContain('Renew a loan');
    await window.page.getByRole('tab', { name: /guide-001|Start here/ }).click();
    await page('main ol a').filter({ hasText: 'Queue for a tool' }).click();
    await textOf(page('h1')).toBe('Queue for a tool');
    await button('Run in Worktree').click();
    await inbox('Queue for a tool').waitFor();
    expect(git('worktree', 'list').trim().split('\n')).toHaveLength(3);

    step(4, 'Queue for a tool', 'Inbox', 'Review Changes');
    await textOf(inbox('Queue for a tool')).toContain('Ready: ');
    await inbox('Queue for a tool').click();
    await button('Review Changes').click();
    const side = window.page.locator('.editor.modified');
    const thread = side.locator('.review-widget:visible');
    await side.locator('.comment-range-glyph').first().waitFor({ state: 'attached' });
    await side.locator('.view-line').filter({ hasText: 'queues.set' }).first().hover();
    await side.locator('.comment-range-glyph.line-hover').click();
    await thread.locator('.comment-form .monaco-editor.focused').waitFor();
    await window.page.keyboard.insertText(/"(.*)"/.exec(STEPS[3])[1]);
    await thread.locator('.monaco-button:visible', { hasText: /^Comment$/ }).click();
    await textOf(inbox('Queue for a tool')).toContain('1 open');

    step(5, 'Send Feedback', 'Resolve');
    await inbox('Queue for a tool').hover();
    await inbox('Queue for a tool').getByLabel('Send Feedback').click();
    await textOf(thread).toContain('keeps one place');
    await textOf(side).toContain('new Set');
    await window.command('Notifications: Clear All Notifications');
    await window.screenshot('tour-review');
    const threadRow = await window.row('What if a member').last().boundingBox();
    const reviews = await window.page.locator('.pane:has([aria-label="Reviews Section"])').boundingBox();
    expect(threadRow.y + threadRow.height).toBeLessThanOrEqual(reviews.y + reviews.height);
    await textOf(inbox('Queue for a tool')).toContain('1 open');
    await thread.locator('.head').getByText('Resolve', { exact: true }).click();
    await textOf(inbox('Queue for a tool')).not.toContain('1 open');

    step(6, 'Merge');
    for (const title of ['Queue for a tool', 'Reminders']) {
      await textOf(inbox(title)).toContain('Ready: ');
      await inbox(title).click();
      await textOf(page('h1')).toContain(title);
      await button('Merge').click();
      if (title === 'Queue for a tool') {
        await textOf(window.page.locator('.monaco-dialog-box')).toContain('the check "unit"');
        // As long as a person takes to read, since the editor itself restores the focus only after a brief dialog.
        await window.page.waitForTimeout(600);
        await window.press('Run');
      }
      await textOf(window.toasts).toContain(`Merged "${title}"`);
      await page('main :focus').waitFor();
    }
    expect(git('log', '-2', '--format=%s')).toBe('Reminders\nQueue for a tool\n');
    expect(git('grep', '-l', 'status: completed', '.beans').trim().split('\n')).toHaveLength(2);
    expect(git('status', '--porcelain')).toBe('');

    step(7, 'One-week loans', 'It still holds');
    await inbox('One-week loans').click();
    await textOf(page('.drift')).toContain('+export function isDueSoon');
    await window.screenshot('tour-drift');
    await button('It still holds').click();
    await textOf(inbox('')).toBe('Finished runs');

    await window.openFile('src/loans.js');
    await window.page.locator('.view-line').filter({ hasText: 'isDueSoon' }).click();
    await window.command('Vector: Why Is This Here?');
    await textOf(window.page.locator('.part.panel .monaco-list-row')).toMatch(
      /^Line 12\nRun of demo-agent.*\nReminders.*\nOne-week loans/,
    );
    await window.screenshot('tour-why');
  },
);
