import { mkdtempSync, readFileSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { EditorWindow, launchBrowser, startServer } from '../../scripts/editor/driver.mjs';
import { copyWritable, writeFiles } from '../../src/testing/fixtures';
import { agentsYaml } from '../support/agents';
import { vwb } from '../support/programs';
import { corpora } from '../support/project';
import { CLIS } from './support/clis';
import { startModel } from './support/model';
import { scratchHome } from './support/rig';

const NAME = 'Pin left-pad@1.3.0, "now", for $HOME';
const MESSAGE = "It's `urgent` & costs $(5)";

it("starts Codex from the real vault's form, and it writes a document through our tools", async () => {
  const root = join(mkdtempSync(join(tmpdir(), 'vwb-window-')), 'vault');
  copyWritable(`${corpora}/vector-vault`, root);
  writeFiles(root, { '.vector/agents.yaml': agentsYaml({ codex: { command: CLIS.codex.command } }) });
  const model = await startModel();
  onTestFinished(model.stop);
  const { env, trust } = scratchHome(model, ['codex']);
  trust(root);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  model.script = ({ results: [created] }) => [
    { tool: 'create_doc_prompt', input: { doc_type: 'rfc', name: 'Pin left-pad', slug: 'pin-left-pad' } },
    { tool: 'item_status', input: { id: /rfc-\d+/.exec(created)?.[0], status: 'review' } },
    { say: 'The RFC is ready for review.' },
  ];

  const server = await startServer();
  onTestFinished(server.stop);
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const window = await EditorWindow.open(browser, server, root, {});
  onTestFinished(async () => {
    await window.screenshot('real-agent');
    await window.command('Terminal: Kill All Terminals');
    await window.close();
  });
  await window.openPreview('doc/form/form-00001-create-document.md');
  await window.webview.getByLabel('Document name:').fill(NAME);
  await window.webview.locator('.cm-content').fill(MESSAGE);
  await window.webview.getByRole('button', { name: 'Create document' }).click();
  await window.press('Run');

  const inReview = () =>
    readdirSync(join(root, 'doc/rfc'), { recursive: true }).filter(path => /^review.*left-pad/.test(path));
  await expect.poll(() => model.requests.at(-1)?.results).toHaveLength(2);
  expect(inReview(), model.requests.at(-1).results[1]).toHaveLength(1);
  expect(readFileSync(join(root, 'doc/rfc', inReview()[0]), 'utf8')).toContain('status: review');

  const inputs = [`document-name=${NAME}`, `message=${MESSAGE}`, 'document-type=#{document-type}'];
  const args = ['agent', 'prompt', 'prompts-00005', ...inputs.flatMap(input => ['--input', input]), '--json'];
  const { text } = (await vwb({ root, env: {} }, args)).json;
  expect(text).toContain(NAME);
  expect(model.requests[0].prompt).toBe(`Follow this instruction.\n\n${text.trimEnd()}`);
});
