import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { SOAK_FILES, soak } from '../robustness/soak';
import { TASK } from '../robustness/support';
import { repositoryIn } from '../support/git';
import { vwb } from '../support/programs';
import { textOf, useEditor } from './support/editor';

/** A team plugin that runs actions in the extension host for the test, faster than clicks could. */
const BRIDGE = `
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
export default {
  activate(ctx) {
    if (ctx.project.host !== 'editor') return;
    const server = createServer(async (request, response) => {
      const { action, input } = await json(request);
      response.end(await ctx.actions.run(action, input).then(() => 'done', String));
    });
    ctx.own(() => server.close());
    server.listen(0, '127.0.0.1', () => ctx.files.create('port', String(server.address().port)));
  },
};`;

const editor = useEditor({
  files: {
    ...SOAK_FILES,
    '.vector/plugins/bridge/index.js': BRIDGE,
    '.vector/plugins/bridge/plugin.json': JSON.stringify({
      id: 'bridge',
      apiVersion: 1,
      description: 'Runs actions.',
      activateOn: ['startup'],
    }),
  },
  prepare(root) {
    const { git } = repositoryIn(root);
    git('add', '-A');
    git('commit', '-qm', 'Start');
  },
});

async function inEditor(action, input) {
  const body = JSON.stringify({ action, input });
  const response = await fetch(`http://127.0.0.1:${editor.read('port')}`, { method: 'POST', body });
  expect(await response.text()).toBe('done');
}

it('loses nothing while VS Code, the command line and MCP write to a file that is open', async () => {
  const { window } = editor;
  await window.openFile(TASK);
  await textOf(window.tabs).toContain('shop-aaaa');
  await vwb(editor, ['plugin', 'approve', 'bridge', '--yes']);
  await expect.poll(() => existsSync(`${editor.root}/port`)).toBe(true);
  await soak(editor, inEditor, 6000);
  expect(await window.page.locator('.tab.dirty').count()).toBe(0);
});
