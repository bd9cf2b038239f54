import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { agentsYaml, promptVault, standInAgent, standInRuns } from '../support/agents';
import { textOf, useEditor } from './support/editor';

const AGENTS = '.vector/agents.yaml';
const TASK = 'doc/task/todo/task-00001-login.md';
const MESSAGE = `it's "<instruction-id>" $HOME %PATH% ! \``;
const fence = (kind, label, prompt, rest = '') =>
  `\`\`\`vector-agent-${kind}\nlabel: ${label}\nprofile: code\nprompt: ${prompt}\n${rest}\n\`\`\`\n`;
const task = `# Sign in with a passkey

## Phase A

- [ ] Register a credential

${fence('action', 'Build this phase', 'prompts-00001-build', 'input: { what: phase A }')}
${fence('button', 'Build anything', 'prompts-00001-build')}
## Open questions

${fence('inline-action', 'Discuss', 'prompts-00002-discuss', 'input: { what: passkeys }')}
Should a passkey replace the password, or sit beside it?
`;

const editor = useEditor({
  folderName: "Zoë's app",
  files: {
    ...promptVault,
    [TASK]: task,
    [AGENTS]: agentsYaml({ robo: standInAgent('--wait') }, { prompt: MESSAGE }),
    'doc/prompts/prompts-00006-update-document.md':
      '#{document-stem} / #{document-header}: #{prompt-message}',
  },
});

const runs = () => standInRuns(editor.root);
const button = name => editor.window.webview.getByRole('button', { name, exact: true });
const overlay = () => editor.window.webview.getByRole('dialog');
const field = () => overlay().getByRole('textbox');

it('launches an agent from a button, and shows it running until it ends', async () => {
  const { window } = editor;
  await window.openPreview(TASK);
  await button('Build this phase').click();
  await textOf(window.page.locator('.monaco-dialog-box')).toContain('stand-in-agent.mjs');
  await window.press('Run');
  await expect.poll(runs).toHaveLength(1);
  const [run] = runs();
  expect(run).toMatchObject({
    args: [MESSAGE.replace('<instruction-id>', run.id)],
    cwd: editor.root,
    instruction: '---\ntitle: Build\n---\nBuild phase A.\n',
  });
  await button('robo is running').waitFor();
  await textOf(window.page.locator('.part.panel')).toContain('robo: task-00001 › Phase A');
  await window.screenshot('agents-running');

  editor.write({ '.stand-in/release': '' });
  await button('robo is running').waitFor({ state: 'detached' });
  const file = join(tmpdir(), `vector/instructions/vector-instruction-${run.id}.txt`);
  expect(existsSync(file)).toBe(true);
  await window.command('Terminal: Kill All Terminals');
  await expect.poll(() => existsSync(file)).toBe(false);
});

it("puts all four launchers on a terminal's PATH", async () => {
  const { window } = editor;
  const script = 'for name in vwb vector-workbench mcp-vector vector-database; do command -v $name; done';
  editor.write({ 'probe.sh': `{ ${script}; "$VECTOR_WORKBENCH" agent list; } > found.txt` });
  await window.command('Terminal: Create New Terminal');
  await textOf(window.page.locator('.xterm-rows')).toMatch(/\S/);
  await window.page.keyboard.type('sh probe.sh\n');
  await expect.poll(() => editor.read('found.txt')).toMatch(/^(.*globalStorage.*\n){4}robo +installed/);
  await window.command('Terminal: Kill All Terminals');
});

it("keeps the overlay's text through Esc, edits on disk, a tab switch and a reload", async () => {
  const { window } = editor;
  const { keyboard } = window.page;
  await button('Discuss').click();
  await field().pressSequentially('Compare with @prompts-00001');
  const mentions = window.webview.getByRole('listbox');
  await mentions.waitFor();
  await window.screenshot('agents-overlay');
  await keyboard.press('Escape');
  await mentions.waitFor({ state: 'detached' });
  expect(await overlay().count()).toBe(1);
  await keyboard.press('Escape');
  await overlay().waitFor({ state: 'detached' });
  await button('Discuss').click();
  await textOf(field()).toBe('Compare with @prompts-00001');

  editor.write({ [TASK]: `${task.replace('what: passkeys', 'what: keys')}\nAn agent added this.\n` });
  await window.webview.getByText('An agent added this.').waitFor();
  await textOf(field()).toBe('Compare with @prompts-00001');
  await window.tabs.first().click();
  await window.tabs.last().click();
  await textOf(field()).toBe('Compare with @prompts-00001');
  await window.reload();
  // VS Code saves its layout every few seconds, so it may restore the tab that was in front a moment earlier.
  await window.tabs.last().click();
  await textOf(field()).toBe('Compare with @prompts-00001');

  await button('Run').click();
  await expect.poll(() => runs()[1]?.instruction).toBe('Discuss keys: Compare with @prompts-00001\n');
  await overlay().waitFor({ state: 'detached' });
  await window.command('Terminal: Kill All Terminals');
});

it('updates a section from its heading, with the agent picked from a profile', async () => {
  const { window } = editor;
  const gone = { command: "no-such-agent-cli '<instruction>'" };
  editor.write({
    [AGENTS]: agentsYaml({ gone, first: standInAgent(), second: standInAgent('--name=second') }),
  });
  await window.theme('Light High Contrast');
  const opacities = () =>
    window.webview
      .locator('.heading-button')
      .evaluateAll(all => [...new Set(all.map(one => getComputedStyle(one).opacity))]);
  await expect.poll(opacities).toEqual(['1']);
  await window.screenshot('agents-heading-contrast');
  await window.theme('Light Modern');
  await button('Update section').nth(1).click();
  await field().pressSequentially('Split it');
  await window.screenshot('agents-heading-light');
  await field().press('Control+Enter');
  await textOf(window.picks).toMatch(/^first.*\nsecond.*\ngone.*not installed/);
  await window.picks.nth(1).click();
  await window.press('Run');
  await expect
    .poll(() => runs()[2])
    .toMatchObject({ name: 'second', instruction: 'task-00001-login / Phase A: Split it' });
  await window.command('Terminal: Kill All Terminals');
});

it('runs a prompt from the palette, with a launch message of two lines', async () => {
  const { window } = editor;
  editor.write({ [AGENTS]: agentsYaml(undefined, { prompt: "It's ready!\nFetch <instruction-id>\n" }) });
  await window.command('Vector: Run Agent…');
  await window.pick('prompts-00001-build');
  await window.answer('Build: what', 'the rest');
  await window.press('Run');
  await expect.poll(() => runs()[3]?.instruction).toContain('Build the rest.');
  expect(runs()[3].args).toEqual([`It's ready!\nFetch ${runs()[3].id}`]);
  await window.command('Terminal: Kill All Terminals');
});

it('shows the prompt before a launch, and a typo in agents.yaml in place', async () => {
  const { window } = editor;
  editor.write({ [AGENTS]: 'agents:\n  robo: command: x\n' });
  await textOf(window.webview.locator('.agent-obstacle').first()).toContain(`${AGENTS}:2 Invalid YAML`);
  await button('Show prompt').nth(1).click();
  await textOf(window.page.locator('.view-lines')).toContain('Build #{what}.');
  await textOf(window.page.locator('.view-lines')).not.toContain('title: Build');
  await window.page.locator('.codicon-folding-collapsed').click();
  await textOf(window.page.locator('.view-lines')).toContain('title: Build');
  await textOf(window.toasts).toContain('no value for #{what}');
  await textOf(await window.problems()).toContain('Invalid YAML');
  await window.screenshot('agents-typo-light');
  editor.write({ [AGENTS]: 'agents:\n  robo: { command: "robo <file>" }\nprofiles: { code: [robo] }\n' });
  await button('Migrate').waitFor();
  expect(await window.webview.locator('.agent-obstacle').count()).toBe(1);
  await button('Migrate').click();
  await expect.poll(() => editor.read(AGENTS)).toContain('<instruction>');
  editor.write({ [AGENTS]: agentsYaml() });
  await expect.poll(() => window.webview.locator('.agent-obstacle').count()).toBe(0);
});
