import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { standIn, standInRuns } from '../support/agents';
import { corpora } from '../support/project';
import { textOf, useEditor } from './support/editor';

const AGENTS = '.vector/agents.yaml';

/** Only the programs change, so the file keeps its obsolete form. */
function replaceAgents(root) {
  const text = readFileSync(join(root, AGENTS), 'utf8').replace(
    /command: (\w+)[^']*('.*')/g,
    (_line, program, message) => `command: ${JSON.stringify(`${standIn(`--name=${program}`)} ${message}`)}`,
  );
  expect(text.match(/command: .*stand-in-agent/g)).toHaveLength(text.match(/command:/g).length);
  writeFileSync(join(root, AGENTS), text);
}

const editor = useEditor({ copyFrom: `${corpora}/vector-vault`, prepare: replaceAgents });

it("migrates the real vault's agents.yaml, then runs a phase of a task", async () => {
  const { window, root } = editor;
  const task = readdirSync(join(root, 'doc/task'), { recursive: true }).find(path =>
    path.includes('task-00038'),
  );
  await window.openPreview(`doc/task/${task}`);
  const phaseB = window.webview.getByRole('button', { name: 'Execute Phase in Agent' }).nth(1);
  await phaseB.click();
  await textOf(window.toasts).toContain('obsolete <file>');
  await window.screenshot('real-vault-migration');
  await window.press('Migrate');
  await expect.poll(() => editor.read(AGENTS)).not.toContain('<file>');

  await phaseB.click();
  await window.pick('name=codex');
  await window.press('Run');
  await expect.poll(() => standInRuns(root)).toHaveLength(1);
  const [run] = standInRuns(root);
  expect(run).toMatchObject({
    name: 'codex',
    args: [`process the instruction ${run.id} by using the vector mcp`],
  });
  expect(run.instruction).toContain('Execute task `task-00038` and only phase `Phase B`.');
  await textOf(window.toasts).toContain('no value for #{lang}');
  await window.screenshot('real-vault-launched');
});
