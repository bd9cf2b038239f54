import { expect, it } from 'vitest';
import { corpora, openProject } from '../support/project';

const text = 'line\n'.repeat(30);
const places = async (project, id) =>
  (await project.run('review.show', { id })).threads.map(({ current: { path, range } }) => [
    path,
    range.startLine,
    range.endLine,
  ]);

it('loads the version 2 sample on its lines', async () => {
  const project = await openProject({
    copyFrom: `${corpora}/review-v2`,
    files: { 'SCOPING.md': text, 'README.md': text },
  });
  expect(await project.run('review.list')).toMatchObject([
    { id: 'main_feature', sourceBranch: 'feature', targetBranch: 'main' },
  ]);
  expect(await places(project, 'main_feature')).toEqual([
    ['SCOPING.md', 17, 18],
    ['README.md', 1, 1],
  ]);
  expect((await project.run('review.export', { id: 'main_feature' })).match(/Copilot/g)).toHaveLength(1);
});

it('imports the version 1 sample onto its lines', async () => {
  const project = await openProject({ copyFrom: `${corpora}/review-v1`, files: { 'src/cart.ts': text } });
  const [{ id, ...review }] = await project.run('review.import');
  expect(review).toMatchObject({ sourceBranch: 'feature/cart', targetBranch: 'main' });
  expect(await places(project, id)).toEqual([
    ['src/cart.ts', 1, 1],
    ['src/cart.ts', 10, 12],
  ]);
});
