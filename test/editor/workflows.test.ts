import { spawn } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { standInMimir } from '../support/mimir';
import { repository } from '../support/project';
import { accessibilityFaults } from './support/accessibility';
import { textOf, useEditor } from './support/editor';

const BUILT = '.mimir/workflows/launch.json';
const EXAMPLE = '.mimir/workflows/ship-renewals.json';
const ELSEWHERE = 'notes/plans/old.mimir-workflow';
const LONG_TITLE = 'Take a deposit when lending a tool worth over fifty pounds, and note it on the loan';
const HAND_WRITTEN = '\uFEFF{"x-team":1.50,\r\n "tasks":[{"id":"one","role":"Writer","pr":12}]}';

const exampleAgents = readFileSync(`${repository}examples/.vector/agents.yaml`, 'utf8');
const editor = useEditor({
  copyFrom: `${repository}examples`,
  files: {
    '.vector/agents.yaml': exampleAgents.replace('demo-worker.mjs', '$& --quick'),
    [ELSEWHERE]: HAND_WRITTEN,
    // Without the task views, the list of workflows and runs has room for all its rows.
    '.beans.yml': null,
  },
  prepare: root => rmSync(`${root}/.beans`, { recursive: true }),
  settings: { 'vectorWorkbench.studio.autoSaveDelay': 50 },
});
const view = selector => editor.window.webview.locator(selector);
const button = name => editor.window.webview.getByRole('button', { name, exact: true });
const field = name => editor.window.webview.getByLabel(name, { exact: true });
const card = id => view(`#card-${id}`);
const tasks = () => expect.poll(() => JSON.parse(editor.read(BUILT)).tasks);
const keys = async (...names) => {
  for (const name of names) await editor.window.page.keyboard.press(name);
};

/** `at` is the place within the target, in fractions of its size. */
async function drag(source, target, at = [0.5, 0.5]) {
  const { mouse } = editor.window.page;
  await source.hover();
  const { x, y, width, height } = await target.boundingBox();
  await mouse.down();
  await mouse.move(x + width * at[0], y + height * at[1], { steps: 4 });
  await mouse.up();
}

async function chooseFile(path) {
  const { quickInput, picks } = editor.window;
  await picks.first().waitFor();
  await quickInput.fill(`${editor.root}/${path}`);
  await expect
    .poll(async () => (await quickInput.isVisible()) && (await keys('Enter'), true), { interval: 400 })
    .toBe(false);
}

it('builds three tasks by dragging, undoes a step, runs through a QC rejection and opens a deliverable', async () => {
  const { window } = editor;
  await window.showSidebar();
  await window.row('Ship loan renewals').waitFor();
  expect(await window.row('Run history').count()).toBe(0);
  await window.showSidebar('Explorer');
  await window.command('Vector: Create Workflow…');
  await window.answer('New workflow: name', 'Launch');
  await view('.welcome').waitFor();
  await window.screenshot('studio-empty');

  await drag(button('PM'), view('.canvas'), [0.5, 0.15]);
  await drag(button('Worker'), card('pm-1'));
  await card('task-1').waitFor();
  await field('Title').fill('Write it');
  await drag(button('Worker'), view('.canvas'), [0.6, 0.7]);
  await card('task-2').waitFor();
  await drag(card('task-1').locator('.source'), card('task-2'));
  await drag(button('QC'), card('task-1'));
  await textOf(card('task-1')).toContain('QC');
  const built = [
    { id: 'pm-1', dependencies: [] },
    { id: 'task-1', title: 'Write it', dependencies: ['pm-1'], qcRole: expect.any(String) },
    { id: 'task-2', dependencies: ['task-1'] },
  ];
  await tasks().toMatchObject(built);

  const saved = editor.read(BUILT);
  await drag(card('task-2'), view('.canvas'), [0.25, 0.8]);
  await expect.poll(() => editor.read(BUILT)).not.toBe(saved);
  await keys('Control+z');
  await expect.poll(() => editor.read(BUILT)).toBe(saved);

  await button('Run').click();
  await window.press('Run');
  await textOf(view('.run-bar')).toContain('Completed · 3 of 3 done');
  await textOf(card('task-1')).toContain('Completed, attempt 2');
  await card('task-1').click();
  await textOf(view('.result')).toContain('QC passed it, 95/100');
  await window.command('Notifications: Clear All Notifications');
  await button('Open Deliverable').click();
  await textOf(window.page.locator('.editor-instance .view-lines')).toContain('Revised after review.');
  await window.page.locator('.editor-actions [aria-label="Save Deliverable As…"]').click();
  await chooseFile('kept.md');
  await expect.poll(() => editor.read('kept.md')).toContain('# Write it');
});

it('edits by keyboard alone, attaches a file, and names a cycle', async () => {
  const { window } = editor;
  await window.tabs.filter({ hasText: 'launch.json' }).click();
  await button('Hide this run').press('Enter');
  await view('.react-flow').press('ArrowUp');
  await keys('w');
  await view('.selected #card-task-3').waitFor();
  await keys('Enter');
  await window.page.keyboard.type('Tell people');
  await keys('Escape', 'Space', 'ArrowLeft', 'Space', 'g');
  await tasks().toMatchObject([
    {},
    { parallelGroup: 1 },
    {},
    { title: 'Tell people', dependencies: ['pm-1'], parallelGroup: 1 },
  ]);

  await keys('Escape', 'ArrowDown', 'c', 'ArrowUp', 'ArrowUp', 'Enter');
  await textOf(view('.problems')).toContain('cycle: pm-1 → task-2 → task-1 → pm-1');
  await window.screenshot('studio-cycle');
  await button('Undo').press('Enter');
  await view('.problems').waitFor({ state: 'detached' });

  await button('Attach Files…').press('Enter');
  await chooseFile('src/loans.js');
  await tasks().toMatchObject([{ files: ['src/loans.js'] }, {}, {}, {}]);
});

it('renames, duplicates, deletes and lays out tasks', async () => {
  await view('summary:text("More")').click();
  await field('Id').fill('plan');
  await keys('Enter');
  await view('.selected #card-plan').waitFor();
  await tasks().toMatchObject([{ id: 'plan' }, { dependencies: ['plan'] }, {}, { dependencies: ['plan'] }]);
  await button('Duplicate (D)').click();
  await tasks().toMatchObject([{}, {}, {}, {}, { id: 'plan-1', files: ['src/loans.js'] }]);
  await button('Delete').click();
  await tasks().toHaveLength(4);
  await card('task-1').click();
  await field('Title').fill(LONG_TITLE);
  await tasks().toMatchObject([{}, { title: LONG_TITLE }, {}, {}]);
  const saved = editor.read(BUILT);
  await button('Lay out (L)').click();
  await expect.poll(() => editor.read(BUILT)).not.toBe(saved);
  const [plan, first, second, beside] = JSON.parse(editor.read(BUILT)).tasks.map(
    ({ position }) => position.y,
  );
  expect([plan < first, first <= beside, beside < second]).toEqual([true, true, true]);
  await editor.window.screenshot('studio-long-title');
  expect(await card('task-1').evaluate(node => node.offsetHeight)).toBeGreaterThan(120);
  const spareRoom = node => node.clientHeight - node.querySelector('.card-foot').offsetTop - 20;
  expect(await card('task-1').evaluate(spareRoom)).toBeGreaterThan(0);
});

it('opens a file without rewriting it, follows outside changes, and keeps the zoom', async () => {
  const { window } = editor;
  await window.openFile(ELSEWHERE);
  await card('one').click();
  expect(editor.read(ELSEWHERE)).toBe(HAND_WRITTEN);
  await field('Title').fill('First');
  const edited = HAND_WRITTEN.replace('12', '12,"title": "First"');
  await expect.poll(() => editor.read(ELSEWHERE)).toBe(edited);
  await button('Zoom in (+)').click();
  await expect.poll(() => view('.react-flow__viewport').getAttribute('style')).toContain('scale(1.2)');

  editor.write({ [ELSEWHERE]: edited.slice(0, -3) });
  await textOf(view('.problems')).toContain('not valid JSON');
  await textOf(card('one')).toContain('First');
  editor.write({ [ELSEWHERE]: edited.replace('"pr":12', '"dependencies":["<b>nil</b>"]') });
  await textOf(card('one')).toContain('"<b>nil</b>", which is not a task');

  await window.command('View: Close All Editors');
  await window.openFile(ELSEWHERE);
  await card('one').waitFor();
  expect(await view('.react-flow__viewport').getAttribute('style')).toContain('scale(1.2)');
  await textOf(await window.problems()).toContain('which is not a task');
  await window.command('View: Toggle Panel Visibility');
});

it('runs a workflow that the catalog does not list, and rejects a step', async () => {
  const { window } = editor;
  editor.write({ [ELSEWHERE]: '{"tasks":[{"id":"gate","taskType":"transformer","approval":true}]}' });
  await window.command('Vector: Open Workflow as Text');
  await textOf(window.page.locator('.editor-instance .view-lines')).toContain('"gate"');
  await window.command('Vector: Open Workflow Studio');
  await card('gate').click();
  await button('Run').dblclick({ delay: 150 });
  await button('Reject…').click();
  await window.answer('Why is the step rejected?', 'Too soon');
  await textOf(view('.result')).toContain('Rejected: Too soon');
  await textOf(view('.run-bar')).toContain('Failed');
  await window.command('Notifications: Clear All Notifications');
});

it("follows another process's run, until that process is killed", async () => {
  const script = 'module.exports = () => new Promise(() => setInterval(() => {}, 1000));';
  const slow = { id: 'slow', taskType: 'transformer', lambdaScript: script };
  editor.write({ [ELSEWHERE]: JSON.stringify({ tasks: [slow] }) });
  const args = [`${repository}dist/bin/vector-workbench.cjs`, 'workflow', 'run', ELSEWHERE];
  const other = spawn(process.execPath, args, {
    cwd: editor.root,
    env: { ...process.env, ...editor.env },
    stdio: 'ignore',
  });
  onTestFinished(() => void other.kill());
  await textOf(card('slow')).toContain('Running');
  other.kill('SIGKILL');
  await textOf(view('.run-bar')).toMatch(/Interrupted.*Resume/);
});

it('asks before the scripts of the example run, then cancels, resumes and approves it', async () => {
  const { window } = editor;
  const before = editor.read(EXAMPLE);
  await window.showSidebar();
  // The views move while the sidebar first fills, so a click may land on another row, which only shows a run.
  await window.row('GUIDE').waitFor();
  await window.row(/old.*Interrupted/).waitFor();
  await expect
    .poll(
      async () => {
        await window.row('Ship loan renewals').first().click();
        return window.tabs.filter({ hasText: 'ship-renewals.json' }).count();
      },
      { interval: 1000 },
    )
    .toBe(1);
  await card('build').click();
  await keys('Control+Enter');
  await textOf(window.page.locator('.monaco-dialog-box')).toContain('task.taskTitle');
  await window.press('Run');
  const approval = window.page
    .locator('.pane:has([aria-label="Inbox Section"])')
    .getByText('Needs approval: Sign off');
  const badge = window.page.locator(
    '.activitybar [role="tab"]:has([aria-label^="Vector Workbench"]) .badge-content:visible',
  );
  await approval.waitFor();
  await textOf(badge).toBe('1');
  await textOf(window.page.locator('.statusbar')).toContain('Needs approval · 4 of 5 done');
  await window.screenshot('studio-waiting');
  await button('Cancel').click();
  await textOf(view('.run-bar')).toContain('Cancelled · 4 of 5 done');
  await textOf(window.row('Ship loan renewals')).toContain('Cancelled');
  await approval.waitFor({ state: 'detached' });
  await textOf(badge).toBe('');

  await button('Resume').click();
  await textOf(card('sign-off')).toContain('Needs approval');
  await button('Log').click();
  await textOf(window.page.locator('.output-view .view-lines')).toContain('[sign-off] Waiting for approval.');
  await window.command('View: Toggle Panel Visibility');
  await card('sign-off').click();
  await textOf(view('.result')).toContain('Output of');
  await keys('Enter');
  await textOf(view('.result :focus')).toContain('Output of');
  await window.reload();
  await textOf(view('.run-bar')).toContain('Interrupted');
  await textOf(badge).toBe('1');
  await approval.click();
  await textOf(window.page.locator('.monaco-dialog-box')).toContain('Output of "');
  await window.screenshot('studio-approval');
  await window.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Approve' }).click();
  await textOf(view('.run-bar')).toContain('Completed · 5 of 5 done');
  expect(editor.read(EXAMPLE)).toBe(before);
});

it('passes axe-core in each theme', async () => {
  const { window } = editor;
  await window.command('Notifications: Clear All Notifications');
  for (const theme of ['Dark Modern', 'Light Modern', 'Dark High Contrast']) {
    if (theme !== 'Dark Modern') await window.theme(theme);
    await view(`body[data-vscode-theme-name="${theme}"]`).waitFor();
    await window.screenshot(`studio-${theme.replaceAll(' ', '-')}`);
    expect(await accessibilityFaults(window.webview)).toEqual([]);
  }
});

it('exports and imports', async () => {
  const { window } = editor;
  await button('Export…').click();
  await chooseFile('shared.json');
  await expect.poll(() => editor.read('shared.json')).toBe(editor.read(EXAMPLE));
  await window.command('Vector: Import Workflow…');
  await chooseFile('shared.json');
  await textOf(window.tabs).toContain('ship-loan-renewals.json');
  const imported = editor.read('.mimir/workflows/ship-loan-renewals.json');
  expect(JSON.parse(imported)).toEqual(JSON.parse(editor.read(EXAMPLE)));
});

it('drafts a workflow from a goal, and offers its text while the plugin is off', async () => {
  const { window } = editor;
  await window.command('Vector: Open Workflow Studio');
  await window.pick('Create a workflow…');
  await window.answer('New workflow: name', 'Demo plan');
  await button('Let the PM Draft It from a Goal…').click();
  await window.answer('What should the workflow achieve?', 'Add a waiting list');
  await textOf(view('.card strong')).toBe('Design it\nBuild it\nExplain it');
  await window.command('Vector: Draft Workflow from a Goal…');
  await window.answer('What should the workflow achieve?', 'Add a waiting list');
  await textOf(window.tabs).toContain('demo-plan-2.json');
  await textOf(window.row('Demo plan')).toContain('demo-plan-2.json · 3 tasks');
  await textOf(view('.card strong')).toBe('Design it\nBuild it\nExplain it');

  editor.write({ '.vector/workbench.yaml': 'plugins: { workflow-studio: false }' });
  await view('a:text("Open as text")').waitFor();
  editor.write({ '.vector/workbench.yaml': 'plugins: { workflows: { runner: mimir } }' });
  await card('design').waitFor();
});

it('shows a failure on a server that needs a token, in a narrow window', async () => {
  const { window } = editor;
  const mimir = await standInMimir({ token: 'made-up' });
  mimir.setFor(editor.env);
  onTestFinished(() => rmSync(`${editor.env.XDG_CONFIG_HOME}/vector-workbench/config.yaml`));
  mimir.fates.build = 'fail';
  await window.command('Vector: Set Mimir Server Token…');
  await window.answer('Mimir server token', 'made-up');
  await textOf(window.toasts).toContain('The token is stored.');
  await window.page.setViewportSize({ width: 900, height: 900 });
  await button('Run').click();
  await textOf(view('.run-bar')).toMatch(/Failed · 1 of 3 done · 1 failed.*Resume/);
  await window.command('Notifications: Clear All Notifications');
  await button('Go to Build it').click();
  await textOf(view('.result')).toContain('Failed');
  await window.screenshot('studio-narrow');
  // Folded, to make room for the run's rows. The middle of its header holds buttons.
  const documents = window.page.locator('.pane-header[aria-label^="Documents"]');
  await documents.press('ArrowLeft');
  await expect.poll(() => documents.getAttribute('aria-expanded')).toBe('false');

  await window
    .row(/Demo plan.*Failed/)
    .locator('.monaco-tl-twistie')
    .click();
  await window.row('Build it').click();
  await textOf(window.tabs).toContain('build-FAILURE-REPORT.md');
});
