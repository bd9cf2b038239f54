import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { toolsFolder } from '../../scripts/editor/code-server.mjs';
import { EditorWindow, launchBrowser } from '../../scripts/editor/driver.mjs';
import { openProject, repository } from '../support/project';

it('npm start serves the example behind a password, and its button runs the demo agent', async () => {
  const { env, root } = await openProject({ only: true, files: { '.bashrc': "PS1='$ '\n" } });
  const headless = {
    ...process.env,
    ...env,
    HOME: root,
    SHELL: '/bin/bash',
    VWB_TOOLS: toolsFolder,
    DISPLAY: '',
    WAYLAND_DISPLAY: '',
  };
  const start = spawn(process.execPath, ['scripts/start.mjs'], {
    cwd: repository,
    env: headless,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(start, 'exit');
  const browser = await launchBrowser();
  onTestFinished(async () => {
    start.kill();
    await Promise.all([browser.close(), exited]);
  });
  let output = '';
  start.stdout.on('data', text => (output += text));
  await expect.poll(() => output, { timeout: 60_000 }).toContain('Ctrl+C');
  const [, url, password] = /Open +(http:\/\/127\.0\.0\.1:\S+)\nPassword +(\S+)/.exec(output);

  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  const window = Object.assign(new EditorWindow(), { page });
  await page.goto(url);
  await page.locator('input[type="password"]').fill(password);
  await page.keyboard.press('Enter');
  await window.ready();
  await window.webview.locator('.cm-content').click({ timeout: 60_000 });
  await page.keyboard.insertText('Let members renew a loan');
  await window.showSidebar();
  await window.row('RFC').first().click();
  await window.row('TASK').first().click();
  await window.webview.getByRole('button', { name: 'Send to the demo agent' }).first().click();
  await window.press('Run');
  // The demo agent's whole result is what it prints. The accessible view holds that as text.
  await page.locator('.terminal-command-decoration.success').waitFor();
  await window.screenshot('example');
  await expect
    .poll(async () => {
      await window.command('Terminal: Focus Terminal');
      await window.command('Open Accessible View');
      return (await page.locator('.accessible-view .view-lines').textContent())?.replaceAll('\u00a0', ' ');
    })
    .toContain('Let members renew a loan');

  // A toast hides after a while, but stays in the notification centre.
  await window.command('Notifications: Show Notifications');
  await page.locator('.notifications-center-header').waitFor();
  expect((await window.toasts.allTextContents()).join('\n')).not.toMatch(/MCP|failed/);

  start.kill('SIGINT');
  await exited;
  expect(existsSync(new URL(url).searchParams.get('folder'))).toBe(false);
});
