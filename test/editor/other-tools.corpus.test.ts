// The untouched Kiro and OpenSpec samples, from finding an open task to its merged run.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, inject, it } from 'vitest';
import { repositoryIn } from '../support/git';
import { corpora } from '../support/project';
import { textOf, useEditor } from './support/editor';

/** Stands in for Claude Code, first on the PATH: it writes a file, and prints the documented events. */
const STAND_IN = `#!/bin/sh
cat > "$(git rev-parse --git-common-dir)/prompt"
echo work >> work.txt
echo '{"type":"assistant","message":{"content":[{"type":"text","text":"Done."}]}}'
echo '{"type":"result","subtype":"success","is_error":false,"result":"Done.","session_id":"s1"}'
`;

describe.each([
  [
    'kiro',
    ['Kiro specs', 'help-documentation', /^6 /],
    '.kiro/specs/help-documentation/tasks.md',
    /Requirement \d/,
  ],
  [
    'openspec',
    ['OpenSpec changes', 'Spending by Category'],
    'openspec/changes/add-category-spending-chart/tasks.md',
    /ADDED Requirements/,
  ],
])('the %s sample', (name, rows, tasks, cited) => {
  const program = join(inject('server').bin, 'claude');
  let git;
  const editor = useEditor({
    copyFrom: `${corpora}/other-tools/${name}`,
    prepare(root) {
      const repository = repositoryIn(root);
      git = repository.git;
      repository.commit({});
      mkdirSync(inject('server').bin, { recursive: true });
      writeFileSync(program, STAND_IN, { mode: 0o755 });
    },
  });
  afterAll(() => rmSync(program));

  it('needs no set-up, and a merge brings only the work and one tick', async () => {
    const { window } = editor;
    const start = git('rev-parse', 'HEAD');
    await window.showSidebar();
    await textOf(window.page.locator('.sidebar .pane-header')).toMatch(/^Specs and Notes\nTasks \(\d+\)$/);
    const specs = window.page.locator('.pane:has([aria-label^="Specs and Notes"]) .monaco-list-row');
    for (const hasText of rows) {
      await specs.filter({ hasText }).click();
      await window.page.keyboard.press('ArrowRight');
    }
    await textOf(specs.filter({ hasText: rows[1] })).toMatch(/^\d+\/\d+ /);
    await specs.locator('.codicon-circle-large-outline').first().click();
    const button = window.webview.getByRole('button', { name: /^Start / }).first();
    await button.waitFor();
    await window.screenshot(`other-tools-${name}`);
    if (name === 'kiro') {
      await window.theme('Light Modern');
      await window.screenshot('other-tools-kiro-light');
      await window.theme('Dark Modern');
      await window.webview.getByRole('link', { name: 'Requirement 7', exact: true }).first().click();
      await textOf(window.webview.locator('h1')).toContain('Requirements');
      await window.command('Go Back');
    }
    // A tick takes the line's button away, and the keyboard stays on its box.
    await window.webview.locator('.task-item > input:not(:checked, .marked)').first().press('Space');
    await window.webview.locator('input:checked:focus').press('Space');
    await window.webview.locator('input:not(:checked):focus').waitFor();
    await button.click();
    await window.press('Run');
    await window.webview.getByRole('button', { name: 'claude: ready to review' }).click();
    await window.webview.getByRole('button', { name: 'Merge', exact: true }).click();
    await expect.poll(() => git('rev-parse', 'HEAD')).not.toBe(start);
    await expect.poll(() => git('status', '--porcelain', '--ignored')).toBe('');
    expect(git('diff', '--numstat', start).split('\n')).toEqual([`1\t1\t${tasks}`, '1\t0\twork.txt']);
    expect(
      git('diff', '--word-diff=porcelain', '--word-diff-regex=.', start, '--', tasks).match(/^\+.$/gm),
    ).toEqual(['+x']);
    expect(editor.read('.git/prompt')).toMatch(cited);
    // Another list, since this one is open as a preview.
    await window.openFile(
      tasks.replace('help-documentation', 'custom-period').replace('category-spending', 'monthly-cashflow'),
    );
    await textOf(window.page.locator('.codelens-decoration')).toContain('Start');
  });

  it('shows a run in the place of its Start lens, and opens it', async () => {
    const { window } = editor;
    const lenses = window.page.locator('.codelens-decoration a');
    await lenses.filter({ hasText: 'Start' }).first().click();
    await lenses.filter({ hasText: 'claude: ready to review' }).click();
    await textOf(window.page.locator('.tab.active')).toContain('claude: ');
    await window.screenshot(`other-tools-${name}-lens`);
  });

  it.runIf(name === 'kiro')('lists the specs on a dashboard', async () => {
    const { window } = editor;
    editor.write({
      '.vector/dashboards/specs.yaml': 'label: Overview\nsections:\n  Specs: { kind: kiro }\n',
    });
    await window.command('View: Close All Editors');
    await window.showSidebar();
    await window.row('Overview').click();
    await textOf(window.webview.locator('.dashboard')).toMatch(/help-documentation\s*30\/30/);
    await window.screenshot('other-tools-dashboard');
    await window.theme('Light Modern');
    await window.screenshot('other-tools-dashboard-light');
    await window.theme('Dark Modern');
  });
});
