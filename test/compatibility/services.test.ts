// A team's plugin that uses the services of built-in ones, as the manual shows it.
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { agentsYaml, standInRuns } from '../support/agents';
import { vwb } from '../support/programs';
import { openProject, repository } from '../support/project';

async function runInPlugin(required: string, code: string) {
  const actions = [{ id: 'ours.go', title: 'Go', effect: 'run', surfaces: ['cli'] }];
  const manifest = { id: 'ours', apiVersion: 1, description: 'Ours.', requires: [required], actions };
  const project = await openProject({
    files: {
      '.vector/agents.yaml': agentsYaml(),
      '.vector/plugins/ours/plugin.json': JSON.stringify(manifest),
      '.vector/plugins/ours/index.js': `export const activate = ctx => void ctx.actions.handle('ours.go', { async run(input, call) {\n${code}\n} });`,
    },
  });
  const { json } = await vwb(project, ['action', 'run', 'ours.go', '--allow-plugins', '--json']);
  return { json, runs: standInRuns(project.root) };
}

it('launches an agent', async () => {
  const [, example] = /```js\n([^]*?)```/.exec(readFileSync(`${repository}docs/agents.md`, 'utf8'));
  const { runs } = await runInPlugin('agent-launcher', example);
  expect(runs).toMatchObject([{ instruction: 'Work on this task:\n\nLet people sign in with a passkey.' }]);
});

it('creates a workflow and runs it', async () => {
  const { json } = await runInPlugin(
    'workflows',
    `const workflows = ctx.use('workflows');
    const path = await workflows.create({ name: 'Ours', tasks: [{ id: 'one', prompt: 'Go.' }] });
    return (await workflows.start(path)).ended;`,
  );
  expect(json).toMatchObject({ status: 'completed', tasks: [{ id: 'one', status: 'completed' }] });
});
