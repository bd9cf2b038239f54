import { expect, it } from 'vitest';
import { agentsYaml } from '../support/agents';
import { repositoryIn } from '../support/git';
import { textOf, useEditor } from './support/editor';

const FILE = '.vscode/lighthouse-reviews/fix-tax_main/comments.json';
const TAX = 'export function tax(net) {\n  const due = net * rate;\n  return round(due);\n}\n';
const AGENT = `#!/bin/sh
cat > /dev/null
while [ ! -e .git/release ]; do sleep 0.1; done
vwb review reply fix-tax_main 1 'It rounds once now:
\`\`\`suggestion
  const due = round(net * rate);
\`\`\`' --agent Robo --model m1 --agent-version 2.0
`;
let repository;
const editor = useEditor({
  prepare(root) {
    repository = repositoryIn(root);
    repository.commit({
      '.keep': '',
      '.vector/agents.yaml': agentsYaml({
        robo: { command: "sh agent.sh '<instruction>'", headless: 'sh agent.sh' },
      }),
      'agent.sh': AGENT,
      'gone.txt': 'Farewell\n',
      'old.txt': 'one\ntwo\nthree\n',
      'tax.js': 'export function tax(net) {\n  return net * rate;\n}\n',
      'rfc.md':
        '# Rounding\n\nWe round each line of an invoice.\n\nTotals are never rounded.\n\nRefunds follow.\n',
    });
    repository.git('checkout', '-q', '-b', 'fix/tax');
    repository.commit({ 'tax.js': TAX });
  },
});
const threads = () => JSON.parse(editor.read(FILE)).threads;
const widget = (side = 'modified') => editor.window.page.locator(`.editor.${side} .review-widget:visible`);

async function startComment(side, text) {
  const { window } = editor;
  const part = window.page.locator(`.editor.${side}`);
  await part.locator('.comment-range-glyph').first().waitFor({ state: 'attached' });
  await part.locator('.view-line').filter({ hasText: text }).first().hover();
  await part.locator('.comment-range-glyph.line-hover').click();
  await widget(side).locator('.comment-form .monaco-editor.focused').waitFor();
}

async function resolveByKeyboard() {
  const { window } = editor;
  const { keyboard } = window.page;
  const pressUntil = (key, selector) =>
    expect.poll(async () => (await keyboard.press(key), widget().locator(selector).count())).toBe(1);
  await window.page
    .locator('.editor.modified .view-line')
    .filter({ hasText: /const.due/ })
    .first()
    .click();
  await window.command('Comments: Focus Comment on Current Line');
  await widget().locator(':focus').waitFor();
  await pressUntil('Shift+Tab', '.head :focus');
  await pressUntil('ArrowRight', '.head [aria-label^="Resolve"]:focus');
  await keyboard.press('Enter');
}

it('creates a review, and comments with a completed tag', async () => {
  const { window } = editor;
  const { keyboard } = window.page;
  await window.command('Vector: Create Review…');
  await window.pick('fix/tax');
  await textOf(window.page.locator('.quick-input-title')).toContain('which base');
  await window.pick('main');
  await textOf(window.page.locator('.statusbar')).toContain('fix/tax → main');
  await window.press('Keep Out of Git');
  await window.row('tax.js').click();
  await startComment('modified', /const.due/);
  await keyboard.type('/bu');
  await window.page.locator('.suggest-widget .monaco-list-row.focused', { hasText: '/bug' }).waitFor();
  await keyboard.press('Tab');
  await keyboard.type('Rounds twice.');
  await widget()
    .locator('.monaco-button:visible', { hasText: /^Comment$/ })
    .click();
  await textOf(widget()).toMatch(/#01 \/bug.*Rounds twice\./s);
  await window.page.locator('.editor.modified > .monaco-editor.focused').waitFor();
  expect(threads()).toMatchObject([
    { filePath: 'tax.js', startLine: 2, tags: ['bug'], comments: [{ body: 'Rounds twice.' }] },
  ]);
});

it('asks an agent, and shows its signed reply in the same widget', async () => {
  const { window } = editor;
  await widget().evaluate(node => (node.dataset.original = 'yes'));
  await widget().locator('.head [aria-label^="Ask Agent"]').click();
  await window.press('Run');
  await textOf(widget()).toContain('Waiting for robo');
  editor.write({ '.git/release': '' });
  await textOf(widget()).toMatch(/Robo.*m1 · 2\.0.*It rounds once now/s);
  await textOf(widget()).not.toContain('Waiting');
  expect(await widget().getAttribute('data-original')).toBe('yes');
  await window.screenshot('review-thread');
});

it('keeps its threads while the file is half written', async () => {
  const whole = editor.read(FILE);
  editor.write({ [FILE]: whole.slice(0, 500) });
  await editor.window.row('Invalid JSON').waitFor();
  await textOf(widget()).toContain('Rounds twice.');
  editor.write({ [FILE]: whole });
  await expect.poll(() => editor.window.row('Invalid JSON').count()).toBe(0);
});

it('edits a comment, resolves, reopens, and applies a suggestion, which clears the tick', async () => {
  const { window } = editor;
  const comment = nth => widget().locator('.review-comment').nth(nth);
  await comment(0).hover();
  await comment(0).locator('[aria-label^="Edit Comment"]').click();
  await comment(0).locator('.monaco-editor.focused').waitFor();
  await window.page.keyboard.insertText(' Twice!');
  await comment(0).locator('.monaco-button', { hasText: 'Save' }).click();
  await expect
    .poll(threads)
    .toMatchObject([{ tags: ['bug'], comments: [{ body: 'Rounds twice. Twice!' }, {}] }]);

  await resolveByKeyboard();
  await textOf(window.row('Threads')).toContain('0 of 1 open');
  await window.row('#01').hover();
  await window.row('#01').locator('[aria-label^="Reopen"]').click();
  await textOf(window.row('Threads')).toContain('1 of 1 open');
  await window.row('modified').locator('.monaco-checkbox').click();
  await textOf(window.row('Changed files')).toContain('1 of 1 reviewed');
  await comment(1).hover();
  await comment(1).locator('[aria-label^="Apply Suggestion"]').click();
  await expect.poll(() => editor.read('tax.js')).toContain('round(net * rate)');
  await textOf(window.row('Changed files')).toContain('0 of 1 reviewed');
  await textOf(window.row('#01')).toContain('changed since');
  await window.row('#01').click();
  await textOf(widget().locator('.review-title')).toBe('#01 /bug · Changed · Resolved');
  await textOf(comment(0)).toMatch(/Line 2 was:\s*const due = net \* rate;/);
  await window.screenshot('review-changed');
});

it('comments on the old side, and on the whole review', async () => {
  const { window } = editor;
  await startComment('original', /return.net/);
  await window.page.keyboard.insertText('This was simpler.');
  await widget('original')
    .locator('.monaco-button:visible', { hasText: /^Comment$/ })
    .click();
  await textOf(window.row('#02')).toContain('tax.js:2, old side');
  await window.command('Vector: Comment on the Whole Review…');
  await window.answer('whole review', '/praise Good overall');
  await textOf(window.page.locator('.review-widget:visible')).toMatch(/#03 \/praise.*Good overall/s);
  await window.command('Vector: Filter by Tags…');
  await window.pick('praise');
  await window.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  await textOf(window.row('thread · unresolved')).toContain('Good overall');
});

it('comments on a rendered document, in the same thread as its source shows', async () => {
  const { window } = editor;
  await window.command('View: Close All Editors');
  await window.openPreview('rfc.md');
  const page = selector => window.webview.locator(selector);
  await page('.comment-offer').waitFor({ state: 'attached' });
  await page('p[data-line="5"]').evaluate(node => getSelection().selectAllChildren(node));
  await page('.comment-offer').click();
  await page('.composer textarea').fill('/question Never?');
  await page('.composer').getByText('Add Comment').click();
  await textOf(page('article.thread')).toMatch(/#04 · \/question.*Never\?/s);
  await textOf(page('.commented')).toBe('Totals are never rounded.');
  await page('article.thread [data-reply]').click();
  await page('.composer textarea').fill('Not even in yen?');
  await page('.composer').getByText('Add Comment').click();
  await textOf(page('article.thread')).toContain('Not even in yen?');
  await window.theme('Light Modern');
  await window.screenshot('review-margin');
  await window.page.setViewportSize({ width: 700, height: 900 });
  await page('article.thread.below').waitFor();
  await window.screenshot('review-margin-narrow');
  const [passage, card, next] = await Promise.all(
    ['.commented', 'article.thread', 'p[data-line="7"]'].map(selector => page(selector).boundingBox()),
  );
  expect([passage.y + passage.height < card.y, card.y + card.height < next.y]).toEqual([true, true]);
  await window.page.setViewportSize({ width: 1400, height: 900 });
  await window.theme('Dark Modern');
  await window.command('Vector: Open Source');
  await textOf(window.page.locator('.review-widget:visible')).toContain('Never?');
  await textOf(window.page.locator('.codelens-decoration')).toContain('#04 Never?');
});

it('suggests a change, asks on each comment once told to, and deletes', async () => {
  const { window } = editor;
  const shown = window.page.locator('.review-widget:visible');
  const button = label => shown.locator('.monaco-button:visible', { hasText: label });
  const bodies = () => threads()[3]?.comments.map(({ body }) => body);
  const suggest = () =>
    editor.window.chooseMore(shown.locator('.review-comment').first(), 'Suggest a Change');
  await suggest();
  await button('Cancel').click();
  await expect.poll(bodies).toHaveLength(2);
  await expect.poll(() => shown.locator('.review-comment').count()).toBe(2);
  await suggest();
  await button('Save').click();
  await textOf(shown).toContain('Suggested change');
  expect(bodies()[2]).toBe('```suggestion\nTotals are never rounded.\n```');
  const last = shown.locator('.review-comment').last();
  await editor.window.chooseMore(last, 'Delete Comment');
  await window.press('Delete');
  await expect.poll(bodies).toHaveLength(2);
  await expect.poll(() => shown.locator('.review-comment').count()).toBe(2);
  await editor.window.chooseMore(last, 'Delete Thread');
  await window.press('Delete');
  await expect.poll(() => shown.count()).toBe(0);
  expect(threads()).toHaveLength(3);

  editor.write({ 'agent.sh': 'cat > /dev/null\necho Printed only.\n' });
  await window.command('Vector: Toggle Asking an Agent on Each Comment');
  await textOf(window.toasts).toContain('whenever you write');
  await window.command('Vector: Comment on the Whole Review…');
  await window.answer('whole review', 'Anything else?');
  await expect.poll(bodies).toEqual(['Anything else?', 'Printed only.']);
});

it('opens renamed, deleted and binary files, and switches and deletes reviews', async () => {
  const { window } = editor;
  const { git, commit } = repository;
  const status = window.page.locator('.statusbar-item', { hasText: '→' });
  const side = name => textOf(window.page.locator(`.editor.${name} .view-lines`));
  git('mv', 'old.txt', 'new.txt');
  commit({ 'gone.txt': null, 'new.txt': 'one\ntwo\nthree\nfour\n', 'data.bin': Buffer.alloc(8) });
  await window.command('Vector: Refresh Reviews');
  await window.row('renamed from old.txt').click();
  await side('original').toContain('three');
  await side('modified').toContain('four');
  await window.row('gone.txt').click();
  await side('original').toContain('Farewell');
  await window.row('added · binary').click();
  await textOf(window.tabs).toContain('data.bin');
  await textOf(window.page.locator('.editor-instance')).toContain('binary');
  await window.screenshot('review-files');

  editor.write({ [`.vector/evidence/checks/unit/${'5e'.repeat(16)}.json`]: '{"status": "passed"}\n' });
  await textOf(window.row('Evidence')).toContain('0 of 1 reviewed');
  expect(await window.row('5e5e').count()).toBe(0);
  await window.row('Evidence').click();
  await window.row(/Check "unit".*added · on code 5e5e5e5$/).click();
  await side('modified').toContain('passed');

  await window.command('Vector: Create Review…');
  await window.pick('main');
  await textOf(window.page.locator('.quick-input-title')).toContain('which base');
  await window.pick('fix/tax');
  await textOf(status).toContain('main → fix/tax');
  await status.click();
  await window.pick('fix/tax → main');
  await textOf(status).toContain('fix/tax → main');
  await window.row('main → fix/tax').waitFor({ state: 'attached' });
  await window.command('Vector: Delete Review…');
  await window.pick('main → fix/tax');
  await expect.poll(() => window.row('main → fix/tax').count()).toBe(0);
});

it('copies from, pushes and pulls a branch, and says why git refused', async () => {
  const { window } = editor;
  const { git, commit } = repository;
  const run = async title => {
    await window.command(`Vector: ${title}`);
    await window.pick('fix/tax');
  };
  const copies = {
    'Copy Commit Id…': git('rev-parse', 'HEAD'),
    'Copy Branch Name…': 'fix/tax',
    'Copy Branch Directory…': editor.root,
  };
  for (const [title, expected] of Object.entries(copies)) {
    await run(title);
    await expect.poll(() => window.page.evaluate(() => navigator.clipboard.readText())).toBe(expected);
  }
  await run('Open Branch Directory…');
  await window.page.locator('.explorer-folders-view').waitFor();
  git('init', '-q', '--bare', '../remote');
  git('remote', 'add', 'origin', '../remote');
  git('config', 'pull.rebase', 'false');
  commit({ 'tax.js': 'theirs\n' });
  await run('Push Branch…');
  await textOf(window.toasts).toContain('Pushed fix/tax to origin');
  expect(git('-C', '../remote', 'rev-parse', 'fix/tax')).toBe(git('rev-parse', 'HEAD'));
  git('reset', '-q', '--hard', 'HEAD~1');
  commit({ 'tax.js': 'ours\n' });
  await run('Push Branch…');
  await textOf(window.toasts).toContain('The push was rejected');
  await run('Pull Branch…');
  await textOf(window.toasts).toContain('The pull left conflicts');
  await run('Open Terminal at Branch…');
  await window.page.locator('.xterm').first().waitFor();
});
