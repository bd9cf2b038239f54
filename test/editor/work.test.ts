import { afterAll, expect, it } from 'vitest';
import { writeFiles } from '../../src/testing/fixtures';
import { ownersIn } from '../plugins/runs/support';
import { CHECKED, epicFiles, pathOf } from '../plugins/runs/work-support';
import { repositoryIn } from '../support/git';
import { vwb } from '../support/programs';
import { accessibilityFaults } from './support/accessibility';
import { textOf, useEditor } from './support/editor';

const IDLE_GATE = '  - { kind: ticket, status: completed, require: [checklist] }\n';

let git;
const editor = useEditor({
  prepare(root) {
    const { files, steps } = epicFiles({
      tax: {
        title: 'Round the tax',
        does: `if told 'tax.txt:broken'; then echo ok; else echo broken; fi > tax.txt`,
      },
      cart: { title: 'Keep the cart', does: 'await go; echo kept > cart.txt' },
      total: {
        title: 'Show the total, with its tax, on the last page of the order',
        after: ['tax', 'cart'],
      },
    });
    const repository = repositoryIn(root);
    git = repository.git;
    repository.commit({
      ...files,
      ...CHECKED,
      '.vector/checks.yaml': CHECKED['.vector/checks.yaml'] + IDLE_GATE,
      '.keep': '',
    });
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
  await button(/^Work on Its \d+ Tasks$/).waitFor();
  await window.screenshot('work-epic');
  await button(/^Work on Its \d+ Tasks$/).click();
  await textOf(dialog).toMatch(/of the order \(after shop-\w+, shop-\w+\)[^]*Checks: unit/);
  await window.screenshot('work-plan');
  await window.press('Start');
  await textOf(dialog).toContain('the agent "robo"');
  await window.press('Run');
  await textOf(dialog).toContain('the check "unit"');
  await window.press('Run');
  await button('Pause').waitFor();
  await textOf(window.webview.locator('#graph .task-merged')).toContain('Round the tax');
  await textOf(window.webview.locator('#graph .task-running')).toContain('Keep the cart');
  await window.screenshot('work-graph');
  expect(await accessibilityFaults(window.webview)).toEqual([]);

  await button('Pause').click();
  await button('Resume').waitFor();
  editor.write({ '.git/steps/go': '' });
  await button('Resume').click();
  await textOf(window.webview.locator('#work')).toContain('3 of 3 tasks merged');
  await textOf(window.webview.locator('.status')).toBe('ready to review');
  expect(git('rev-parse', 'HEAD') + git('status', '--porcelain')).toBe(start);
  const view = selector => window.webview.locator(selector);
  await textOf(view('#graph .warning')).toContain('a gate could not be applied');
  expect((await view('#graph path').getAttribute('d')).match(/M/g)).toHaveLength(2);
  await textOf(view('#notes')).toContain('is merged.');
  expect(await view('#log').innerText()).toBe('Log');
  await window.theme('Light Modern');
  await window.screenshot('work-ready');
  await window.theme('Dark High Contrast');
  await window.page.setViewportSize({ width: 700, height: 900 });
  await view('#graph svg').waitFor({ state: 'hidden' });
  await window.screenshot('work-narrow');
  expect((await view('#side').boundingBox()).width).toBe((await view('#log').boundingBox()).width);
  await window.page.setViewportSize({ width: 1400, height: 900 });

  await button('Review Changes').click();
  const reviews = window.page.locator('.pane:has([aria-label="Reviews Section"])');
  await textOf(reviews.locator('.monaco-list-row')).toMatch(
    /Keep the cartunit passed · 1 attempt\ncart.txt[^]*Round the taxunit passed · 2 attempts/,
  );
  await window.screenshot('work-review');
  await window.command('Vector: Merge Run');
  await window.pick('Checkout');
  await textOf(window.toasts).toContain('Merged "Checkout" into main.');
  await textOf(window.toasts).toContain("The run's page has all 4 warnings.");
  await window.screenshot('work-merged');
  expect([editor.read('total.txt'), editor.read(pathOf('epic'))]).toEqual([
    'total\n',
    expect.stringContaining('completed'),
  ]);
});
