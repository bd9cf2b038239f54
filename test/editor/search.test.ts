import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { HUB_CACHE } from '../model/support';
import { memos } from '../support/memos';
import { textOf, useEditor } from './support/editor';

const editor = useEditor({
  files: memos(
    ['Money', '## Totals\n\n- **Totals** are rounded once, by [[memo-2|the tax rule]].'],
    ['Tax', 'Rates differ by country.'],
  ),
});

it('answers a question with its section, and offers search by meaning once', async () => {
  const { window } = editor;
  await window.command('Vector: Find Anything…');
  await window.quickInput.fill('How do we round a total?');
  await textOf(window.picks).toMatch(
    /^Money.*Totals › Totals are rounded once, by the tax rule\..*Search by meaning too/s,
  );
  await window.screenshot('search-question');
  await window.picks.last().click();
  await textOf(window.page.locator('.monaco-dialog-box')).toContain(
    'Download the model Xenova/all-MiniLM-L6-v2 (24 MB)',
  );
  await window.screenshot('search-offer');
  await window.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Cancel' }).click();

  await window.command('Vector: Find Anything…');
  await window.quickInput.fill('Which rates do countries have?');
  await textOf(window.picks).toMatch(/^Tax/);
  expect(await window.picks.count()).toBe(1);
  await window.page.keyboard.press('Escape');
});

// `npm run test:model` downloads the model.
it.runIf(existsSync(HUB_CACHE))(
  'runs the model from the installed extension, until it is turned off',
  async () => {
    const { window } = editor;
    cpSync(HUB_CACHE, join(editor.env.XDG_CACHE_HOME, 'huggingface', 'hub'), { recursive: true });
    await window.command('Vector: Turn Search by Meaning On or Off…');
    await textOf(window.toasts).toContain('Search by meaning is on');
    await window.command('Vector: Find Anything…');
    await window.quickInput.fill('Is VAT the same in France and Spain?');
    await textOf(window.picks).toMatch(/^Tax/);
    await window.screenshot('search-meaning');
    await window.page.keyboard.press('Escape');
    await window.command('Vector: Turn Search by Meaning On or Off…');
    await window.press('Turn Off');
    await window.command('Vector: Find Anything…');
    await window.quickInput.fill('Is VAT the same in France and Spain?');
    await textOf(window.picks).toMatch(/^Nothing matches/);
  },
);
