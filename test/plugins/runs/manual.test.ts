import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { agentsYaml } from '../../support/agents';
import { vwb } from '../../support/programs';
import { repository } from '../../support/project';
import { openRuns, scriptedAgents, taskFile } from './support';

it('follows the command-line example of the manual to its merge', async () => {
  const page = readFileSync(`${repository}docs/runs.md`, 'utf8');
  const [, example] = /## On the command line\s+```sh\n([^]*?)\n```/.exec(page);
  const { project, commit, git, read } = await openRuns();
  commit({
    '.vector/agents.yaml': agentsYaml({ codex: scriptedAgents(`${project.root}/.git/agents.jsonl`).robo }),
    '.beans/shop-k3x9--pay.md': taskFile('Round the total', 'do: echo rounded >> src/pay.ts'),
    'src/pay.ts': 'line\n'.repeat(11),
  });

  let id: string;
  for (const line of example.split('\n')) {
    const [, ...words] = line.replace(/ +#.*/, '').match(/"[^"]*"|\S+/g);
    const args = words.map(word => (word === 'run-7fq2ab' ? id : word.replaceAll('"', '')));
    const { code, stdout, stderr } = await vwb(project, args);
    expect(code, `${line}\n${stdout}${stderr}`).toBe(0);
    id ??= /run-\w+/.exec(stdout)[0];
  }
  expect(git('log', '-1', '--format=%B')).toContain(`Vector-Run: ${id}`);
  expect(read('src/pay.ts')).toContain('rounded');
});
