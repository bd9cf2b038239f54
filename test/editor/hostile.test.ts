// Script and command links in every field that a tree, a hover, a picker, a notice or a panel shows.
import { expect, it } from 'vitest';
import { memoryFiles } from '../plugins/memory/support';
import { repositoryIn } from '../support/git';
import { LOOP_FILES, review, rfcPath } from '../support/loop';
import { textOf, useEditor } from './support/editor';

const LINK = '[go](command:noop)';
const BAIT = `Bait ${LINK} "><img src=x onerror=go()><script>go()</script>`;
/** What the bait becomes where it is taken for markup. A view's message and a notice draw a link as `a` or as a button. */
const LIVE = [
  'img[src$="x"]',
  '[onerror]',
  '[href^="command:noop"]',
  '[data-href^="command:noop"]',
  ':is(a, .monaco-button):text-is("go")',
].join();
const SOURCE = `${LINK}.ts`;
const quoted = JSON.stringify(BAIT);
const page = more => `---\ntitle: ${quoted}\ntags: [${quoted}]\n${more}\n---\n\n${BAIT} [[src/pay.ts]]\n`;

const editor = useEditor({
  files: {
    ...LOOP_FILES,
    ...review('work', { body: BAIT, title: BAIT, tags: [BAIT], filePath: 'src/pay.ts' }),
    ...memoryFiles({ bait: [BAIT, { type: 'decision', concepts: [BAIT], files: ['src/pay.ts'] }] }),
    [rfcPath(1)]: page('status: accepted'),
    [SOURCE]: '',
    'note.md': '[[rfc-001-topic]]\n',
    '.beans/shop-bait--work.md': page('status: todo'),
    '.mimir/workflows/bait.json': JSON.stringify({
      name: BAIT,
      tasks: [{ id: 'one', title: BAIT, taskType: 'transformer', approval: true }],
    }),
  },
  prepare(root) {
    const { git, commit } = repositoryIn(root);
    git('add', '-A');
    commit({ 'src/pay.ts': 'first\n' });
    git('checkout', '-qb', 'work');
    commit({ 'src/pay.ts': `// ${BAIT}\n` });
  },
});
const locate = selector => editor.window.page.locator(selector);
const pane = title => editor.window.pane(title);

/** Waits for the bait to show in `part`, then finds it nowhere else as markup. */
async function showsText(part, within = editor.window.page, text = 'Bait') {
  await textOf(part).toContain(text);
  expect(await within.locator(LIVE).evaluateAll(all => all.map(({ outerHTML }) => outerHTML))).toEqual([]);
}

it('shows script and command links as text in the trees, their messages and their hovers', async () => {
  const { window } = editor;
  await window.showSidebar();
  for (const name of ['Tasks (', 'Reviews', 'Workflows']) await showsText(pane(name));
  await pane('Tasks (').locator('.monaco-list-row .label-name').hover();
  await showsText(locate('.monaco-hover:visible'));
  await window.command('Vector: Filter by Tags…');
  await showsText(window.picks, undefined, 'onerror');
  await window.pick('onerror');
  await locate('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  await showsText(pane('Tags').locator('.message'), undefined, 'onerror');
  await window.command('Vector Workbench: Focus on Drift View');
  await showsText(pane('Drift'));
});

it('does so in the source editor and in the views about a file', async () => {
  const { window } = editor;
  await window.openFile('note.md');
  await textOf(locate('.editor-instance .view-line')).toContain('rfc-001-topic');
  await window.page.keyboard.press('Control+ArrowRight');
  await window.command('Show or Focus Hover');
  await showsText(locate('.editor-instance .monaco-hover'));
  await window.openFile('src/pay.ts');
  await showsText(locate('.review-widget'));
  await showsText(locate('.codelens-decoration'));
  await window.command('Vector: Why Is This Here?');
  await showsText(pane('Why Is This Here?'));
  for (const name of ['Related Memories', 'Project Context']) {
    await window.command(`Vector Context: Focus on ${name} View`);
    await showsText(pane(name));
  }
  await window.openFile(SOURCE);
  await showsText(pane('Why Is This Here?'), undefined, 'Nothing is linked');
});

it('does so in each panel, and in the notices of a run', async () => {
  const { window } = editor;
  for (const [command, part] of [
    ['Open Task…', '.task-details ~ *, h1'],
    ['Open Memory…', '.prose'],
    ['Open Task Board', '.card'],
    ['Open Workflow Studio', '#card-one'],
  ]) {
    await window.command('View: Close All Editors');
    await window.command(`Vector: ${command}`);
    if (command !== 'Open Task Board') await window.pick('Bait');
    await window.webview.locator(part).first().waitFor();
    await showsText(window.webview.locator(part), window.webview);
  }
  await window.webview.getByRole('button', { name: 'Run', exact: true }).click();
  await window.showSidebar();
  const approval = pane('Inbox').locator('.monaco-list-row', { hasText: 'Needs approval' });
  await textOf(approval).toMatch(/Bait.*Bait/);
  await showsText(approval);
  await approval.click();
  const dialog = window.page.locator('.monaco-dialog-box, .quick-input-widget:visible');
  await textOf(dialog).toContain('Bait');
  await showsText(dialog);
});
