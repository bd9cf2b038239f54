// Drives code-server with Chromium, for the editor tests and the benchmark.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import lockfile from 'proper-lockfile';
import { dist, fromRoot, readJson } from '../build/paths.mjs';
import { findCodeServer, onPath, startCodeServer, toolsFolder } from './code-server.mjs';

const SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.colorTheme': 'Dark Modern',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.tips.enabled': false,
  'workbench.reduceMotion': 'on',
  'security.workspace.trust.enabled': false,
  'security.workspace.trust.startupPrompt': 'never',
  'files.autoSave': 'off',
  'comments.openView': 'never',
  'git.openRepositoryInParentFolders': 'never',
  'terminal.integrated.gpuAcceleration': 'off',
  'terminal.integrated.enablePersistentSessions': false,
  'window.commandCenter': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  // One server, and not two, for each window that opens a script. Symbols need no more.
  'typescript.tsserver.useSyntaxServer': 'always',
};

/** Starts a server with the packaged extension installed. Its caches and approvals are its own. */
export async function startServer(moreExtensions = []) {
  const command = findCodeServer();
  if (!command)
    throw new Error('The editor tests need code-server on PATH, or micromamba or conda to install it.');
  // Runs from several checkouts take turns, since two editors starve a small machine.
  mkdirSync(toolsFolder, { recursive: true });
  const release = await lockfile.lock(toolsFolder, {
    stale: 30_000,
    retries: { retries: 1800, factor: 1, minTimeout: 1000 },
  });
  const home = mkdtempSync(join(tmpdir(), 'vwb-editor-'));
  const env = {
    XDG_CACHE_HOME: join(home, 'cache'),
    XDG_CONFIG_HOME: join(home, 'config'),
    XDG_DATA_HOME: join(home, 'share'),
  };
  // A test can put a stand-in for a program here.
  const bin = join(home, 'bin');
  const server = await startCodeServer(command, {
    home,
    // Without VSCODE_CLI, the editor would take a login shell's PATH instead.
    env: { ...env, VSCODE_CLI: '1', PATH: bin + delimiter + process.env.PATH },
    extensions: [`${dist}/vector-workbench.vsix`, ...moreExtensions],
  });
  const stop = () =>
    server
      .stop()
      .then(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }))
      .finally(release);
  return { url: server.url, home, bin, env, stop };
}

export function launchBrowser() {
  const executablePath =
    process.env.VWB_CHROMIUM ?? ['chromium', 'chromium-browser', 'google-chrome'].map(onPath).find(Boolean);
  if (!executablePath)
    throw new Error('The editor tests need chromium on PATH, or its path in VWB_CHROMIUM.');
  const args = [
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    '--disable-gpu',
    '--disable-quic',
  ];
  return chromium.launch({ executablePath, args });
}

/** Whether the palette may have a command only after More Commands. */
function isSecondary(title) {
  const { commands, menus } = readJson('dist/package.json').contributes;
  const id = commands.find(entry => `${entry.category}: ${entry.title}` === title)?.command;
  return menus.commandPalette
    .find(({ command }) => command === id)
    ?.when?.startsWith('(vectorWorkbench.allCommands');
}

/** One editor window on one folder. */
export class EditorWindow {
  /** Uncaught errors of our webviews. */
  pageErrors = [];
  #showsAllCommands = false;

  static async open(browser, server, root, settings = {}) {
    const window = Object.assign(new EditorWindow(), { server, root, settings: SETTINGS });
    // An earlier window of this server may have left settings of the remote machine.
    rmSync(join(server.home, 'data/Machine/settings.json'), { force: true });
    window.configure(settings);
    window.context = await browser.newContext({
      viewport: { width: 1400, height: 900 },
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    window.context.setDefaultTimeout(30_000);
    window.page = await window.context.newPage();
    window.page.on('pageerror', error => {
      if (/vector-workbench|fake\.html/.test(error.stack ?? '')) window.pageErrors.push(error.message);
    });
    await window.page.goto(`${server.url}/?folder=${encodeURIComponent(root)}`);
    await window.ready();
    return window;
  }

  /** Picks from the menu of a comment in a thread. */
  async chooseMore(comment, label) {
    await comment.hover();
    await comment.getByLabel('More Actions').click();
    await this.chooseFromMenu(label);
  }

  /** By key, since a menu ignores clicks in its first moments. */
  async chooseFromMenu(label) {
    await this.page.getByRole('menuitem', { name: label }).hover();
    await this.page.keyboard.press('Enter');
  }

  /** Writes the user settings, which a window reads as it opens. */
  configure(settings) {
    this.settings = { ...this.settings, ...settings };
    mkdirSync(join(this.server.home, 'data/User'), { recursive: true });
    writeFileSync(join(this.server.home, 'data/User/settings.json'), JSON.stringify(this.settings));
  }

  async ready() {
    await this.page
      .locator('.activitybar [aria-label^="Vector Workbench"], .activitybar [aria-label^="Explorer"]')
      .first()
      .waitFor({ timeout: 90_000 });
  }

  async reload() {
    await this.page.reload();
    this.#showsAllCommands = false;
    await this.ready();
  }

  /** The rows of the open quick pick. */
  get picks() {
    return this.page.locator('.quick-input-list .monaco-list-row');
  }

  get quickInput() {
    return this.page.locator('.quick-input-box input');
  }

  get toasts() {
    return this.page.locator('.notification-list-item-message');
  }

  get tabs() {
    return this.page.locator('.tabs-container .tab');
  }

  /** The visible webview's page. It is looked up anew on each use, so it survives tab switches. */
  get webview() {
    return this.page
      .locator('iframe.webview.ready:visible')
      .last()
      .contentFrame()
      .locator('#active-frame')
      .contentFrame();
  }

  async showAllCommands() {
    if (this.#showsAllCommands) return;
    await this.command('Vector: More Commands…');
    await this.page.waitForFunction(`document.querySelector('.quick-input-box input').value === '>Vector: '`);
    await this.page.keyboard.press('Escape');
    this.#showsAllCommands = true;
  }

  /** Runs a palette command by its full title. The palette lists only what exists as it opens, so this retries. */
  async command(title) {
    if (!this.#showsAllCommands && isSecondary(title)) await this.showAllCommands();
    return this.#quickOpen(
      `>${title}`,
      this.picks.filter({ has: this.page.getByText(title, { exact: true }) }),
    );
  }

  openFile(path) {
    return this.#quickOpen(path, this.picks.filter({ hasText: path.split('/').at(-1) }));
  }

  async openPreview(path) {
    await this.openFile(path);
    await this.page.locator('.editor-actions [aria-label="Open Preview"].codicon-book').click();
    await this.webview.locator('main > :visible').first().waitFor();
  }

  pick(text) {
    return this.picks.filter({ hasText: text }).first().click();
  }

  /** Answers an input box once its title shows. Without `text`, it accepts what is there. */
  async answer(title, text) {
    const box = this.page.locator('.quick-input-widget:visible').getByText(title).first();
    await box.waitFor();
    if (text !== undefined) await this.quickInput.fill(text);
    await this.quickInput.press('Enter');
    // The extension validates the answer first, and opening the palette meanwhile would cancel it.
    await box.waitFor({ state: 'hidden' });
  }

  /** Presses a button of a modal dialog or a notification. */
  press(label) {
    return this.page
      .locator('.monaco-dialog-box, .notifications-toasts')
      .getByRole('button', { name: label, exact: true })
      .first()
      .click();
  }

  async showSidebar(title = 'Vector Workbench') {
    const tab = this.page
      .locator('.activitybar [role="tab"]')
      .filter({ has: this.page.locator(`[aria-label^="${title}"]`) });
    if ((await tab.getAttribute('aria-selected')) !== 'true') await tab.click();
  }

  pane(title) {
    return this.page.locator('.pane').filter({ has: this.page.locator('.pane-header', { hasText: title }) });
  }

  /** Rows of the sidebar's trees, and of ours in the panel. */
  row(text) {
    return this.page
      .locator(':is(.sidebar, .part.panel .customview-tree) .monaco-list-row')
      .filter({ hasText: text });
  }

  /** A click alone would fold a row that the tree has just opened to show the active document. */
  async expand(text) {
    await this.row(text).click();
    await this.page.keyboard.press('ArrowRight');
  }

  /** Opens the Problems panel and gives its rows. */
  async problems() {
    await this.command('Problems: Focus on Problems View');
    return this.page.locator('.markers-panel .monaco-list-row');
  }

  /** `name` is Dark Modern, Light Modern, Dark High Contrast or Light High Contrast. */
  async theme(name) {
    await this.command('Preferences: Color Theme');
    await this.quickInput.fill(name);
    await this.pick(name);
    const kind = {
      'Dark Modern': 'vs-dark',
      'Light Modern': 'vs',
      'Dark High Contrast': 'hc-black',
      'Light High Contrast': 'hc-light',
    }[name];
    await this.page.locator(`.monaco-workbench.${kind}`).waitFor();
  }

  screenshot(name) {
    return this.page.screenshot({ path: fromRoot('test-results', `${name}.png`) });
  }

  /** Leaving the page ends its extension host at once, where closing the browser would leave it waiting. */
  async close() {
    this.page.on('dialog', dialog => void dialog.accept());
    await this.page.goto('about:blank').catch(() => {});
    await this.context.close();
  }

  async #quickOpen(text, row) {
    for (let attempt = 1; ; attempt++) {
      try {
        await this.page.keyboard.press('F1');
        await this.quickInput.fill(text, { timeout: 2000 });
        return await row.first().click({ timeout: 1500 + 500 * attempt });
      } catch (error) {
        if (attempt === 10) throw error;
        await this.page.keyboard.press('Escape');
      }
    }
  }
}
