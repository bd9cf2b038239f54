import { expect, it } from 'vitest';
import { CACHE, CONFIG, TYPES, VAULT, doc } from '../plugins/documents/vault';
import { textOf, useEditor } from './support/editor';

const DESK = '.vector/dashboards/desk.yaml';
const PAGE = 'doc/note/note-02-overview.md';
const DRAFT = 'doc/note/note-03-scratch.md';
const fence = (language, body) => `\`\`\`${language}\n${body}\n\`\`\`\n\n`;
const editor = useEditor({
  settings: { 'editor.wordBasedSuggestions': 'off' },
  files: {
    ...VAULT,
    ...doc(CACHE, { title: 'Cache', body: '## Notes\n\nKeep reads warm.\n\n- [x] a\n- [ ] b\n' }),
    ...doc(PAGE, {
      title: 'Overview',
      body: `It keeps the [[rfc-7|cache]] warm.\n\n${fence('mermaid', 'flowchart LR\n  Draft -->|review| Accepted')}${fence('mermaid', 'flowchart LR\n  A --> [')}${fence('vector-query', 'kind: document\ntype: rfc')}`,
    }),
    ...doc(DRAFT, { title: 'Notes on cache and queue' }),
    ...doc('doc/note/note-04-pads.md', { title: 'From scratchpads in $(pwd)' }),
    [DESK]:
      'label: Desk\nsections:\n  open: {title: Proposals, doc-type: rfc, statuses: [draft, accepted]}\n  typo: {doc-type: nots}\n',
    '.vector/packages.yaml': 'near: {type: file, url: near}\n',
    [`near/${TYPES}`]: CONFIG,
    'near/doc/note/note-01-near.md': '# Near\n',
  },
});
const sourceLines = () => textOf(editor.window.page.locator('.editor-instance .view-line'));

async function quickFix(title) {
  const { page } = editor.window;
  await editor.window.command('Go to Next Problem (Error, Warning, Info)');
  await page.keyboard.press('Escape');
  await page.keyboard.press('Control+.');
  await page.locator('.action-widget').getByText(title).waitFor();
  await page.keyboard.press('Enter');
}

it('shows a dashboard, and mends its typo with a quick fix', async () => {
  const { window } = editor;
  await window.showSidebar();
  await textOf(window.row('Desk')).toContain('1 problem');
  await window.row('Desk').click();
  await textOf(window.webview.locator('.dashboard')).toMatch(
    /Proposals 2.*Cache.*1\/2.*Did you mean "note"/s,
  );
  await window.screenshot('dashboard');
  await window.webview.getByText('Go to line 4').click();
  await sourceLines().toContain('nots');
  await quickFix('Change to "note"');
  await sourceLines().toContain('doc-type: note}');
  await window.page.keyboard.press('Control+s');
  await textOf(window.row('Desk')).toMatch(/^(?!.*problem).*Desk/s);
  await window.command('View: Close All Editors');
  await window.row('Desk').click();
  await window.webview.getByRole('link', { name: 'Cache', exact: true }).click();
  await textOf(window.webview.locator('.backlinks')).toContain('It keeps the cache warm.');
  await window.screenshot('backlinks');
});

it('draws diagrams in the theme, and keeps a live query sorted', async () => {
  const { window } = editor;
  await window.webview.locator('.backlinks').getByRole('link', { name: 'Overview' }).click();
  await textOf(window.webview.locator('.diagram .problem')).toContain('cannot be drawn');
  const image = window.webview.locator('.diagram img');
  const dark = await image.getAttribute('src');
  const header = window.webview.locator('[data-column="title"]');
  const titles = () => textOf(window.webview.locator('.query td a'));
  await header.click();
  await header.press('Enter');
  await titles().toBe('Queue\nCache');
  editor.write(doc('doc/rfc/draft/rfc-0011-locks.md', { title: 'Locks' }));
  await titles().toBe('Queue\nLocks\nCache');
  await window.screenshot('fences-dark');
  await window.theme('Light Modern');
  await expect.poll(() => image.getAttribute('src')).not.toBe(dark);
  await window.screenshot('fences-light');
  await window.row('Desk').click();
  await textOf(window.webview.locator('.dashboard')).toContain('Locks');
  await window.screenshot('dashboard-light');
});

it('finds anything, in ranked order', async () => {
  const { window } = editor;
  await window.command('Vector: Find Anything…');
  await window.quickInput.fill('cache');
  await textOf(window.picks).toMatch(/^Cache.*Notes on cache.*Overview/s);
  await window.screenshot('find-anything');
  // The best hit matches by id alone, and VS Code by itself would put the matching label first.
  await window.quickInput.fill('scratch');
  await textOf(window.picks).toMatch(/^Notes on cache.*From scratchpads in \$.\(pwd\)/s);
  await window.page.keyboard.press('Escape');
});

it('completes, checks and follows links in the source', async () => {
  const { window } = editor;
  const { keyboard } = window.page;
  const suggestions = () => textOf(window.page.locator('.suggest-widget.visible .monaco-list-row'));
  await window.command('View: Close All Editors');
  await window.openFile(DRAFT);
  await sourceLines().toContain('note-03-scratch');
  await keyboard.press('Control+End');
  await keyboard.type('[[rfc-0007-ca');
  await suggestions().toContain('rfc-0007-cache');
  await window.screenshot('source-completion');
  await keyboard.press('Enter');
  await sourceLines().toContain('[[rfc-0007-cache]]');
  await keyboard.press('End');
  await keyboard.press('ArrowLeft');
  await keyboard.press('ArrowLeft');
  await keyboard.type('#');
  await suggestions().toContain('notes');
  await keyboard.type('ntes');
  await keyboard.press('Escape');
  await window.page.locator('.squiggly-warning').first().waitFor();
  await quickFix('Change to "notes"');
  await sourceLines().toContain('[[rfc-0007-cache#notes]]');
  await window.command('Show or Focus Hover');
  await textOf(window.page.locator('.monaco-hover')).toContain('Keep reads warm.');
  await window.screenshot('source-hover');
  await keyboard.press('Escape');
  await window.command('File: Save');
  await window.command('Go to Definition');
  await textOf(window.tabs).toContain('rfc-0007-cache.md');
  await window.command('References: Find All References');
  await textOf(window.row('')).toContain('note-02-overview.md');
});

it('lists a broken link once after Validate, whether its file is open or not', async () => {
  const { window } = editor;
  const listed = () =>
    window.page.locator('.markers-panel .monaco-list-row', { hasText: 'is broken' }).allInnerTexts();
  editor.write({
    ...doc('doc/note/note-05-open.md', { body: '[[rfc-98]]\n' }),
    ...doc('doc/note/note-06-closed.md', { body: '[[rfc-99]]\n' }),
  });
  await window.openFile('doc/note/note-05-open.md');
  await window.page.locator('.squiggly-warning').first().waitFor();
  await window.command('Vector: Validate Project');
  await expect.poll(listed).toEqual([expect.stringContaining('rfc-98'), expect.stringContaining('rfc-99')]);
  await window.screenshot('problems');
});

it('syncs packages in a terminal', async () => {
  const { window } = editor;
  await window.command('Vector: Sync Packages');
  await textOf(window.page.locator('.xterm-rows')).toContain('Synced near');
  expect(editor.read('.vector-database/packages/near/doc/note/note-01-near.md')).toBe('# Near\n');
});
