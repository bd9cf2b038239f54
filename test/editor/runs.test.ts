import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { GATED, TASK, TICK, jsonLinesOf, ownersIn, scriptedAgents, taskFile } from '../plugins/runs/support';
import { agentsYaml } from '../support/agents';
import { repositoryIn } from '../support/git';
import { vwb } from '../support/programs';
import { accessibilityFaults } from './support/accessibility';
import { textOf, useEditor } from './support/editor';

let git;
const editor = useEditor({
  prepare(root) {
    const repository = repositoryIn(root);
    git = repository.git;
    const waiting = `until [ -e ${root}/.git/release ]; do sleep 0.1; done`;
    repository.commit({
      ...GATED,
      '.keep': '',
      '.beans.yml': 'beans:\n  prefix: shop-\n',
      '.vector/agents.yaml': agentsYaml(scriptedAgents(join(root, '.git/agents.jsonl'))),
      [TASK]: taskFile('Round the tax', '- [ ] Round it\n\nask: sh round.sh'),
      '.beans/shop-b2--refund.md': taskFile('Refund in full', 'do: sh refund.sh'),
      'round.sh': `echo broken >> tax.txt; ${TICK}`,
      'refund.sh': `echo full > refund.txt; echo Waiting for the ledger; ${waiting}`,
      'tax.txt': 'net\nrate\n',
    });
  },
});
const cli = async (...args) => (await vwb(editor, ['--json', ...args])).json;
const button = name => editor.window.webview.getByRole('button', { name, exact: true });
const runRow = text =>
  editor.window.page
    .locator('.pane:has([aria-label="Inbox Section"]) .monaco-list-row')
    .filter({ hasText: text });
const badge = () =>
  editor.window.page.locator(
    '.activitybar [role="tab"]:has([aria-label^="Vector Workbench"]) .badge-content',
  );
const page = () => editor.window.webview.locator('main');

afterAll(async () => {
  for (const id of ownersIn(editor.root).keys()) await cli('run', 'stop', id);
});

it('starts two agents at once, which outlive a reload', async () => {
  const { window } = editor;
  await window.showSidebar();
  await window.row('Round the tax').click();
  await button('Run in Worktree').click();
  await window.pick('talker');
  await window.press('Run');
  await textOf(window.page.locator('.monaco-dialog-box')).toContain('the check "unit"');
  await window.press('Run');
  await textOf(window.toasts).toContain('talker, on "Round the tax", asks: sh round.sh');
  await button('talker: needs an answer').waitFor();
  await textOf(window.row('Round the tax')).toContain('needs an answer (talker) · a1');
  await window.screenshot('runs-task');

  await window.command('Vector: Run in Worktree…');
  await window.pick('Refund in full');
  await window.pick('robo');
  await window.quickInput.press('Enter');
  await window.press('Run');
  await textOf(page()).toMatch(/running[^]*Waiting for the ledger[^]*refund.txt/);
  await window.webview.locator('textarea').fill('half a thought');

  await Promise.all([window.page.waitForEvent('load'), window.command('Developer: Reload Window')]);
  await window.ready();
  await window.showSidebar();
  await textOf(runRow('')).toMatch(/Question: Round the tax.*talker\nRunning: Refund in full.*robo/);
  await textOf(badge()).toBe('1');
  await runRow('Refund in full').click();
  await textOf(page()).toContain('Waiting for the ledger');
  await expect.poll(() => window.webview.locator('textarea').inputValue()).toBe('half a thought');
  expect(git('status', '--porcelain')).toBe('');
});

it('shows a question with the plan and steps, and goes on when it is allowed', async () => {
  const { window } = editor;
  await runRow('Round the tax').click();
  await textOf(page()).toMatch(/talker asks:[^]*sh round.sh[^]*I will start now\.[^]*Make the change/);
  await window.screenshot('runs-question');
  expect(await accessibilityFaults(window.webview)).toEqual([]);
  await button('Allow').click();
  await textOf(page()).toMatch(/ready to review[^]*1,200 tokens[^]*You allowed[^]*tax.txt[^]*Records \(1\)/);
  await window.command('Vector: Open Task Board');
  await textOf(window.webview.locator('.card')).toContain('ready to review (talker)');
  await window.screenshot('runs-board');
});

it('reviews in the diff, sends feedback, and merges once the check passes', async () => {
  const { window } = editor;
  await window.command('Notifications: Clear All Notifications');
  await runRow('Round the tax').click();
  await button('Merge').click();
  await textOf(window.toasts).toContain('"Round the tax" was not merged. The check "unit" failed');
  await textOf(runRow('Round the tax')).toMatch(/^Needs a fix: Round the tax/);
  await textOf(page().locator('#head')).toMatch(/needs a fix[^]*Hand It to the Agent[^]*"unit" failed/);
  expect(await page().locator('#log').innerText()).not.toContain('"unit" failed');
  await window.screenshot('runs-refused');
  await window.command('Notifications: Clear All Notifications');
  await button('Review Changes').click();

  const side = window.page.locator('.editor.modified');
  const thread = side.locator('.review-widget:visible');
  await side.locator('.comment-range-glyph').first().waitFor({ state: 'attached' });
  await side.locator('.view-line').filter({ hasText: 'broken' }).first().click();
  await window.command('Vector: Add Review Comment');
  await thread.locator('.comment-form .monaco-editor.focused').waitFor();
  await window.page.keyboard.insertText('do: sed -i s/broken/rounded/ tax.txt');
  await thread.locator('.monaco-button:visible', { hasText: /^Comment$/ }).click();
  await textOf(runRow('Round the tax')).toContain('1 open');
  await runRow('Round the tax').click();
  await textOf(page().locator('.primary')).toBe('Send Feedback');
  await window.tabs.filter({ hasText: 'tax.txt' }).click();
  await runRow('Round the tax').hover();
  await runRow('Round the tax').getByLabel('Send Feedback to Run').click();
  await textOf(side).toMatch(/rounded/);
  await textOf(thread).toContain('I did it.');
  await window.screenshot('runs-review');
  const turns = jsonLinesOf(join(editor.root, '.git/agents.jsonl')).filter(({ session }) => session);
  expect(turns).toMatchObject([
    {},
    { session: turns[0].session, prompt: expect.stringContaining('"unit" failed') },
  ]);
  expect(git('status', '--porcelain')).toBe('');

  await textOf(window.tabs).toContain('tax.txt');
  await textOf(runRow('Round the tax')).toContain('1 open');
  await runRow('Round the tax').click();
  await textOf(page().locator('.primary')).toBe('Review Changes');
  await window.screenshot('runs-answered');
  await window.tabs.filter({ hasText: 'tax.txt' }).click();

  await window.page.setViewportSize({ width: 700, height: 900 });
  const rightOf = locator => locator.boundingBox().then(({ x, width }) => x + width);
  await expect.poll(() => rightOf(thread)).toBeLessThan(700);
  await window.screenshot('runs-thread-narrow');
  expect(await rightOf(thread.locator('.head .action-item').last())).toBeLessThanOrEqual(
    await rightOf(thread),
  );
  await window.page.setViewportSize({ width: 1400, height: 900 });
  await thread.locator('.head').getByText('Resolve', { exact: true }).click();
  await textOf(runRow('Round the tax')).not.toContain('1 open');
  await runRow('Round the tax').click();
  await button('Merge').click();
  await textOf(window.toasts).toContain('Merged "Round the tax" into main.');
  expect([editor.read('tax.txt'), editor.read(TASK)]).toEqual([
    'net\nrate\nrounded\n',
    expect.stringContaining('completed'),
  ]);
  await textOf(window.tabs).not.toContain('tax.txt');
  await textOf(badge().filter({ visible: true })).toBe('');
  await textOf(window.webview.locator('.status')).toBe('merged');
  expect(await window.webview.locator('textarea').count()).toBe(0);
  expect(await window.toasts.filter({ hasText: 'has finished' }).count()).toBe(0);
  await window.screenshot('runs-merged');
});

it('stops, goes on, takes a message, opens a terminal, and discards with an undo', async () => {
  const { window } = editor;
  await window.command('Notifications: Clear All Notifications');
  await runRow('Refund in full').click();
  await button('Stop').click();
  await button('Resume').waitFor();
  editor.write({ '.git/release': '' });
  await button('Resume').click();
  await button('Merge').waitFor();
  await textOf(window.webview.locator('.status')).toBe('ready to review');
  await window.webview.locator('textarea').fill('do: touch note.txt');
  await button('Send').click();
  await button('note.txt').waitFor();
  expect(await window.webview.locator('textarea').inputValue()).toBe('');

  const [{ worktree }] = await cli('run', 'list');
  await button('Terminal').click();
  await window.page.locator('.terminal.xterm.focus').waitFor();
  await window.page.keyboard.type('touch "typed-$VECTOR_PORT"; exit\n');
  await expect
    .poll(async () => JSON.stringify(await cli('run', 'diff', worktree.split('/').at(-1))))
    .toMatch(/typed-\d+/);
  await window.theme('Light Modern');
  await window.screenshot('runs-light');

  await button('Discard').click();
  await textOf(window.webview.locator('.status')).toBe('discarded');
  await textOf(window.webview.locator(':focus')).toBe('Restore');
  await expect.poll(() => existsSync(worktree)).toBe(false);
  await window.press('Restore');
  await textOf(window.webview.locator('.status')).toBe('ready to review');
  expect(existsSync(`${worktree}/note.txt`)).toBe(true);
});
