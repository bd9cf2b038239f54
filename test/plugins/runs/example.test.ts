import { expect, it } from 'vitest';
import { repositoryIn } from '../../support/git';
import { vwb } from '../../support/programs';
import { openProject, repository } from '../../support/project';

it("takes the example's task through feedback to a merge, with its demo agent", async () => {
  const project = await openProject({ copyFrom: `${repository}examples`, only: true });
  const { git } = repositoryIn(project.root);
  git('add', '.');
  git('commit', '-qm', 'Start');
  const run = async (...args) => (await vwb(project, ['--json', ...args])).json;
  const [{ id }] = await run('run', 'start', 'shed-k3x9');
  expect(await run('run', 'wait', id)).toMatchObject([{ status: 'ready' }]);
  await run('review', 'comment', id, 'src/queue.js:4', 'What if a member joins twice?');
  expect(await run('review', 'ask', id)).toEqual({ agent: 'demo-agent', replies: 1 });
  await run('review', 'resolve', id, '1');
  expect(await run('run', 'merge', id)).toMatchObject({ status: 'merged' });
  expect(project.read('src/queue.js')).toContain('[...new Set([...(queues.get(tool) ?? []), member])]');
  expect(await run('task', 'show', 'k3x9')).toMatchObject({ status: 'completed' });
});
