import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { repository } from '../support/project';
import { textOf, useEditor } from './support/editor';

const editor = useEditor({
  copyFrom: `${repository}examples`,
  settings: { 'security.workspace.trust.enabled': true },
  prepare: root =>
    editor.write({
      '.vector/agents.yaml': editor
        .read('.vector/agents.yaml')
        .replace('node agents/demo-agent.mjs', `touch ${root}/ran; echo`),
      'doc/guide/guide-002-hostile.md':
        '---\ntitle: <img src=x onerror="document.title=1">\n---\n<script>document.title = 1</script>\n\n<button data-event="launch">Forged</button>\n\n[Command](command:workbench.action.terminal.new)\n',
    }),
});

it('shows script and forged buttons as text, and follows no command link', async () => {
  const { window } = editor;
  await window.openPreview('doc/guide/guide-002-hostile.md');
  await textOf(window.webview.locator('main')).toContain('<button data-event="launch">Forged</button>');
  expect(
    await window.webview.locator('main').locator('script, img, button:not([data-plugin] *)').count(),
  ).toBe(0);
  await textOf(window.webview.locator('main')).toContain('[Command](command:');
  expect(await window.webview.locator('a[href^="command:"]').count()).toBe(0);
});

it('reads in Restricted Mode and runs nothing, until the workspace is trusted', async () => {
  const { window } = editor;
  await window.showSidebar();
  await window.row('TASK').first().waitFor();
  await window.openPreview('doc/task/todo/task-002-renew-a-loan.md');
  const button = window.webview.getByRole('button', { name: 'Run phase A' }).first();
  await button.click();
  await textOf(window.toasts).toContain('Restricted Mode');
  expect([await window.page.locator('.xterm').count(), existsSync(`${editor.root}/ran`)]).toEqual([0, false]);

  await window.press('Manage Trust');
  await window.page
    .locator('.workspace-trust-editor')
    .getByRole('button', { name: /^Trust/ })
    .first()
    .click();
  await textOf(window.page.locator('.workspace-trust-editor')).toContain('You trust this');
  await window.command('View: Close All Editors');
  await window.command('Vector: Open Preview');
  await window.pick('task-002');
  await button.click();
  await window.press('Run');
  await expect.poll(() => existsSync(`${editor.root}/ran`)).toBe(true);
});
