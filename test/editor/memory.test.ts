import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { StandInDaemon } from '../plugins/memory/stand-in-daemon';
import { memoryFiles } from '../plugins/memory/support';
import { accessibilityFaults } from './support/accessibility';
import { textOf, useEditor } from './support/editor';

const TAX = `export const RATE = 0.19;

export function computeTax(cents) {
  return Math.round(cents * RATE);
}

export function formatTax(cents) {
  return String(cents);
}
`;
const earlier = (day, fields) => ({ created: `2026-01-0${day}T12:00:00Z`, episode: `e${day}`, ...fields });

const own = settings =>
  Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [`vectorWorkbench.memory.${name}`, value]),
  );

const editor = useEditor({
  files: {
    '.vscode/settings.json': JSON.stringify(own({ terminalErrorMonitoring: true })),
    'src/billing/tax.js': TAX,
    'seed.sh': 'sleep 0.3; echo "fatal: relation orders does not exist" >&2; exit 4\n',
    ...memoryFiles({
      cents: [
        'Amounts are integer cents <img src=x>',
        earlier(1, { type: 'decision', concepts: ['billing'] }),
      ],
      fonts: [
        'Loading fonts is most of the time of an invoice',
        earlier(2, { type: 'insight', concepts: ['billing'] }),
      ],
      build: [
        'Install the compiler first',
        earlier(2, { type: 'error', command: 'sh -c "exit 3"', 'exit-code': 3 }),
      ],
    }),
  },
  settings: {
    'terminal.integrated.defaultProfile.linux': 'bash',
    'typescript.disableAutomaticTypeAcquisition': true,
    'typescript.tsserver.useSyntaxServer': 'always',
  },
});
let daemon;
afterAll(() => daemon?.stop());

const locate = selector => editor.window.page.locator(selector);
const status = () => textOf(locate('.statusbar-item[id$="vectorWorkbench.memory"]'));
const lenses = () => locate('.codelens-decoration a');
const stored = word =>
  readdirSync(join(editor.root, '.vector/memory'))
    .filter(name => !name.startsWith('.') && name.includes(word))
    .map(name => editor.read(`.vector/memory/${name}`))
    .join('');
const button = name => editor.window.webview.getByRole('button', { name, exact: true });

async function recall(query) {
  await editor.window.page.keyboard.press('Control+Alt+M');
  await locate('.quick-input-title').getByText('Quick Recall').waitFor();
  await editor.window.quickInput.fill(query);
}

it('welcomes back, and shows a remembered selection in the sidebar, as a lens and in Quick Recall', async () => {
  const { window } = editor;
  await textOf(window.toasts).toMatch(/Welcome back.*1 (error|insight), 1 (error|insight)/);
  await status().toContain('3 memories');
  await window.openFile('src/billing/tax.js');
  const line = locate('.view-line').filter({ hasText: 'Math.round' });
  await line.click({ clickCount: 3 });
  await window.page.keyboard.press('Shift+F10');
  await window.page.getByRole('menuitem', { name: 'Memory', exact: true }).hover();
  await window.page.getByRole('menuitem', { name: 'Remember This Decision…' }).hover();
  await window.page.keyboard.press('Enter');
  await window.answer('Remember This Decision', 'Round on each line, as the ledger does');
  await expect
    .poll(() => stored('round'))
    .toMatch(/symbols:\s+\W*computeTax[^]*```javascript\n {2}return Math.round/);
  await textOf(window.toasts).toContain('New pattern: "billing"');
  await status().toContain('4 memories');

  await textOf(lenses()).toBe(' 1 memory: Round on each line, as the ledger does');
  const top = async locator => (await locator.boundingBox()).y;
  expect(await top(lenses())).toBeGreaterThan(await top(locate('.view-line').filter({ hasText: 'const' })));
  expect(await top(lenses())).toBeLessThan(await top(locate('.view-line').filter({ hasText: 'computeTax' })));
  await locate('.statusbar-item[id$="vectorWorkbench.memory"]').click();
  await textOf(locate('[aria-label="Related Memories"] .monaco-list-row')).toContain('Round on each line');

  await window.command('Vector: What Do I Know About This?');
  await textOf(window.picks.first()).toContain('Round on each line');
  await window.picks.first().getByLabel('Copy').click();
  await expect
    .poll(() => window.page.evaluate('navigator.clipboard.readText()'))
    .toContain('as the ledger does');

  await locate('.view-line').filter({ hasText: 'String' }).click();
  await recall('rounding compute_tax');
  await expect.poll(() => window.picks.count()).toBe(1);
  await textOf(window.picks).toContain('Round on each line');
  await window.picks.first().hover();
  await window.screenshot('memory-recall');
  await window.picks.getByLabel('Insert as Comment').click();
  await textOf(locate('.view-line')).toContain('  // Round on each line, as the ledger does');
  await window.page.keyboard.press('Control+S');
});

it('edits, rates, archives and restores in the detail view', async () => {
  const { window } = editor;
  await recall('fonts');
  await window.quickInput.press('Enter');
  await textOf(window.tabs).toContain('Loading fonts');
  await lenses().click();
  await window.webview.getByText('as the ledger does').first().waitFor();
  await button('Edit').press('Enter');
  const text = window.webview.getByLabel('Content');
  await text.fill(
    `Round half to even\nThe ledger does, in \`sumLines\`.\n\n${(await text.inputValue()).split('\n\n')[1]}`,
  );
  editor.write(
    memoryFiles({
      rate: ['The rate is by country <b>', { type: 'learning', files: ['src/billing/tax.js'] }],
    }),
  );
  await textOf(window.webview.locator('li')).toContain('The rate is by country <b>');
  expect(await accessibilityFaults(window.webview)).toEqual([]);
  await text.press('Control+Enter');
  await expect.poll(() => stored('round')).toContain('Round half to even\nThe ledger');
  await button('Helpful').click();
  await textOf(window.webview.getByRole('status')).toBe('Rated helpful.');
  await window.screenshot('memory-dark');
  await textOf(lenses()).toContain('Round half to even');
  await button('Archive').click();
  await textOf(lenses()).not.toContain('Round');
  await button('Restore').click();
  await textOf(lenses()).toContain('Round half to even');
  await window.theme('Light Modern');
  await window.webview.locator('body.vscode-light').waitFor();
  expect(await accessibilityFaults(window.webview)).toEqual([]);
  await window.screenshot('memory-light');
  await window.theme('Dark High Contrast');
  await window.webview.locator('body.vscode-high-contrast').waitFor();
  await button('Edit').click();
  await text.fill(' ');
  await button('Save').click();
  await textOf(window.webview.getByRole('status')).toContain('The memory is empty');
  expect(await accessibilityFaults(window.webview)).toEqual([]);
  await window.screenshot('memory-contrast');
  await window.command('View: Close All Editors');
});

it("previews a memory's file with its lesson once, and its fields in plain words", async () => {
  const { window } = editor;
  await window.openFile('.vector/memory/fonts.md');
  await locate('.editor-actions [aria-label="Open Preview"].codicon-book').click();
  await window.webview.locator('.memory-facts').waitFor();
  await expect
    .poll(() => window.webview.locator('main').innerText())
    .toMatch(/^Insight\s+Jan \d, 2026 · importance 90%\s+CONCEPTS\s+billing\s+1 more field\s+Loading fonts/);
  await window.screenshot('memory-preview');
  await window.command('View: Close All Editors');
});

it('brings up the memory of a failing command once, and flags a secret before keeping one', async () => {
  const { window } = editor;
  await window.command('Notifications: Clear All Notifications');
  await window.command('Terminal: Create New Terminal');
  const marks = locate('.terminal-command-decoration.error');
  async function fail(command) {
    const before = await marks.count();
    await locate('.terminal-command-decoration.default').first().waitFor();
    await locate('.xterm-helper-textarea').pressSequentially(`${command}\n`);
    await expect.poll(() => marks.count()).toBe(before + 1);
  }
  await fail('sh -c "exit 3"');
  await textOf(window.toasts).toBe('This failed before. Last time: Install the compiler first');
  await window.press('It Helped');

  await fail('DB_PASSWORD=hunter22 sh seed.sh');
  await window.command('Vector: Remember Last Failed Command…');
  await window.answer('Remember Last Failed Command', 'Migrate before seeding');
  await window.press('Cancel');
  await expect
    .poll(() => locate('.quick-input-box input:visible').inputValue())
    .toBe('Migrate before seeding');
  await window.quickInput.press('Enter');
  await window.press('Redact and Remember');
  await expect
    .poll(() => stored('migrate'))
    .toMatch(/DB_PASSWORD=\[redacted\] sh seed.sh[^]*relation orders/);

  await fail('sh -c "exit 3"');
  await fail('sh ./seed.sh');
  await textOf(window.toasts).toBe('This failed before. Last time: Migrate before seeding');
  await window.screenshot('memory-terminal');
  await window.press('Turn Off');
  await expect
    .poll(() => JSON.parse(editor.read('.vscode/settings.json')))
    .toEqual(own({ terminalErrorMonitoring: false }));
});

it('waits before it follows the active file, and obeys changed settings', async () => {
  const { window } = editor;
  const related = locate('[aria-label="Related Memories"] .monaco-list-row');
  await window.command('Vector Context: Focus on Related Memories View');
  await textOf(locate('.part.panel')).toContain('What is remembered about the file that you edit');
  await window.page.keyboard.press('Control+P');
  await window.quickInput.fill('tax.js');
  // Until the list is filtered, it starts with the file that was open last.
  await textOf(window.picks.first()).toContain('tax.js');
  const opened = Date.now();
  await window.quickInput.press('Enter');
  await related.first().waitFor();
  expect(Date.now() - opened).toBeGreaterThanOrEqual(400);
  await expect.poll(() => Promise.all([related.count(), lenses().count()])).toEqual([2, 2]);
  editor.write({
    '.vscode/settings.json': JSON.stringify(own({ maxRelatedMemories: 1, 'inlineHints.minSalience': 0.82 })),
  });
  await expect.poll(() => Promise.all([related.count(), lenses().count()])).toEqual([1, 1]);
});

it('follows a file that is renamed in the editor', async () => {
  const { window } = editor;
  await window.showSidebar('Explorer');
  await window.row('billing').first().waitFor();
  await window.row('billing').first().getByText('billing').click();
  await window.page.keyboard.press('F2');
  await locate('.explorer-item input').fill('invoicing');
  await window.page.keyboard.press('Enter');
  await expect.poll(() => stored('round')).toContain('src/invoicing/tax.js');
});

it('asks for a token, follows a daemon live, and keeps what was typed while it is down', async () => {
  const { window } = editor;
  daemon = await StandInDaemon.start('main');
  daemon.token = 'letmein';
  daemon.configure(editor.env);
  editor.write({ '.vector/workbench.yaml': 'plugins:\n  memory: { store: mnemonic }\n' });
  await status().toContain('needs a token');
  await recall('');
  await textOf(window.picks).toContain('Cannot search now');
  await window.quickInput.press('Enter');
  await textOf(locate('.notification-list-item.expanded')).toContain('Set Mnemonic Token');
  await window.press('Close');
  await window.command('Vector Context: Focus on Related Memories View');
  await locate('.part.panel').getByRole('button', { name: 'Set Token' }).first().click();
  await window.answer('Mnemonic Token', 'letmein');
  await status().toContain('0 memories');
  await expect.poll(() => daemon.sockets.clients.size).toBe(1);
  await window.command('Vector Context: Focus on Project Context View');
  daemon.encode({ content: 'Queues are drained nightly', type: 'decision' });
  await window.row('Queues are drained nightly').waitFor();

  daemon.goDown();
  await status().toContain('1 memory · offline');
  await window.command('Vector: Remember This Insight…');
  await window.answer('Remember This Insight', 'Typed while offline');
  await textOf(window.toasts).toContain('Not saved, but kept for a retry');
  await window.row('Not saved yet').waitFor();
  await window.screenshot('memory-offline');
  daemon.fault = undefined;
  await window.press('Retry');
  await status().toContain('2 memories');
  expect(daemon.memories[0]).toMatchObject({
    content: expect.stringMatching(/^Typed while offline\n[^]*\nFile: src\/invoicing\/tax.js\n/),
    type: 'insight',
  });
});

it('points the way from the main sidebar, which has nothing else to show', async () => {
  const { window } = editor;
  await window.showSidebar();
  const link = locate('.sidebar .monaco-button').filter({ hasText: 'Show Memories' });
  await link.waitFor();
  expect((await locate('.sidebar .pane-header').allTextContents()).join()).not.toContain('Documents');
  await window.screenshot('memory-signpost');
  await link.press('Enter');
  await textOf(locate('.part.panel .pane-header')).toContain('Project Context');
  await locate('.monaco-list[aria-label="Project Context"]:focus').waitFor();
});
