import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, inject } from 'vitest';
import { EditorWindow, launchBrowser } from '../../../scripts/editor/driver.mjs';
import { copyWritable, writeFiles } from '../../../src/testing/fixtures';

/**
 * Opens one window for the tests of a file, on a temporary project; opening one costs many seconds.
 * A failing test leaves a screenshot in test-results/. `prepare` runs on the folder before the window opens.
 */
export function useEditor({
  files = {},
  copyFrom = undefined,
  settings = {},
  prepare = undefined,
  folderName = 'project',
} = {}) {
  let base, browser;
  let hasFailed = false;
  const editor = {
    window: undefined as EditorWindow,
    root: '',
    env: inject('server').env,
    read: path => readFileSync(join(editor.root, path), 'utf8'),
    write: changes => writeFiles(editor.root, changes),
  };
  beforeAll(async () => {
    base = realpathSync(mkdtempSync(join(tmpdir(), 'vwb-window-')));
    editor.root = join(base, folderName);
    if (copyFrom) copyWritable(copyFrom, editor.root);
    editor.write({ '.keep': '', ...files });
    await prepare?.(editor.root);
    browser = await launchBrowser();
    editor.window = await EditorWindow.open(browser, inject('server'), editor.root, settings);
  });
  // The tests of a file go on from each other, so after a failure the rest would only time out.
  beforeEach(({ skip }) => skip(hasFailed));
  afterEach(async ({ task }) => {
    hasFailed ||= task.result?.state === 'fail';
    if (task.result?.state === 'fail')
      await editor.window.screenshot(`failed-${task.name.replace(/\W+/g, '-').slice(0, 60)}`);
    expect(editor.window.pageErrors.splice(0)).toEqual([]);
  });
  afterAll(async () => {
    await editor.window?.close();
    await browser?.close();
    rmSync(base, { recursive: true, force: true, maxRetries: 5 });
  });
  return editor;
}

/** Waits on the text of everything that a locator matches: `await textOf(window.toasts).toContain('Saved')`. */
export function textOf(locator) {
  return expect.poll(async () => (await locator.allTextContents()).join('\n').replaceAll('\u00a0', ' '));
}
