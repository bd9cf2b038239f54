import { afterAll, expect, it } from 'vitest';
import { writeFiles } from '../../src/testing/fixtures';
import { ownersIn } from '../plugins/runs/support';
import { CHECKED, epicFiles, pathOf } from '../plugins/runs/work-support';
import { repositoryIn } from '../support/git';
import { vwb } from '../support/programs';
import { accessibilityFaults } from './support/accessibility';
import { textOf, useEditor } from './support/editor';

let git;
const editor = useEditor({
  prepare(root) {
    const { files, steps } = epicFiles({
      tax: {
        title: 'Round the tax',
        does: `if told 'tax.txt:broken'; then echo ok; else echo broken; fi > tax.txt`,
      },
      cart: { title: 'Keep the cart', does: 'await go; echo kept > cart.txt' },
      total: { title: 'Show the total', after: ['tax', 'cart'] },
    });
    const repository = repositoryIn(root);
    git = repository.git;
    repository.commit({ ...files, ...CHECKED, '.keep': '' });
    writeFiles(root, steps);
  },
});
const button = name => editor.window.webview.getByRole('button', { name, exact: true });

afterAll(async () => {
  for (const id of ownersIn(editor.root).keys()) await vwb(editor, ['run', 'stop', id]);
});

it('works on an epic, pauses and goes on, and ends in one review and one merge', async () => {
  const { window } = editor;
  const dialog = window.page.locator('.monaco-dialog-box');
  const start = git('rev-parse', 'HEAD');
  await window.showSidebar();
  await window.command('Vector: Open Task Board');
  await window.page.locator('.editor-actions').getByLabel('Work on This').click();
  await textOf(dialog).toContain('Work on 3 tasks');
  await window.press('Cancel');

  await window.row('Checkout').click();
  await button('Work on This').waitFor();
  await window.screenshot('work-epic');
  await button('Work on This').click();
  await textOf(dialog).toMatch(/Show the total \(after shop-\w+, shop-\w+\)[^]*Checks: unit/);
  await window.screenshot('work-plan');
  await window.press('Start');
  await textOf(dialog).toContain('the agent "robo"');
  await window.press('Run');
  await textOf(dialog).toContain('the check "unit"');
  await window.press('Run');
  await button('Pause').waitFor();
  await textOf(window.webview.locator('svg .task-merged')).toContain('Round the tax');
  await textOf(window.webview.locator('svg .task-running')).toContain('Keep the cart');
  await window.screenshot('work-graph');
  expect(await accessibilityFaults(window.webview)).toEqual([]);

  await button('Pause').click();
  await button('Go On').waitFor();
  editor.write({ '.git/steps/go': '' });
  await button('Go On').click();
  await textOf(window.webview.locator('#work')).toContain('3 of 3 tasks merged');
  await textOf(window.webview.locator('.status')).toBe('ready to review');
  expect(git('rev-parse', 'HEAD') + git('status', '--porcelain')).toBe(start);

  await button('Review Changes').click();
  const reviews = window.page.locator('.pane:has([aria-label="Reviews Section"])');
  await textOf(reviews.locator('.monaco-list-row')).toMatch(
    /Keep the cartunit passed · 1 attempt\ncart.txt[^]*Round the taxunit passed · 2 attempts/,
  );
  await window.screenshot('work-review');
  await window.command('Vector: Merge Run');
  await window.pick('Checkout');
  await textOf(window.toasts).toContain('Merged "Checkout" into main.');
  expect([editor.read('total.txt'), editor.read(pathOf('epic'))]).toEqual([
    'total\n',
    expect.stringContaining('completed'),
  ]);
});
