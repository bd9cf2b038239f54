// sample-0.1/ was written by version 0.1, with one file of each format. It is never edited: a later format gets a sample of its own.
import { expect, it } from 'vitest';
import { repositoryIn } from '../support/git';
import { vwb } from '../support/programs';
import { openProject, repository } from '../support/project';

const RFC = 'doc/rfc/accepted/rfc-001-money-in-cents.md';
const RUN = 'run-20261225-153025-e91ef6';

it.each([
  ['.vector/evidence/confirmed/document-rfc-1.json', 'confirm rfc-1'],
  ['.vector/evidence/gates/task-shop-oacr.json', 'task update shop-oacr --status todo'],
  [`.vector/runs/${RUN}/run.json`, `workflow resume ${RUN}`],
  ['.vscode/lighthouse-reviews/registry.json', 'review switch cents_main'],
])('names a later version of %s, and leaves it alone', async (path, line) => {
  const project = await openProject({ copyFrom: `${repository}test/compatibility/sample-0.1` });
  const later = JSON.stringify({ ...JSON.parse(project.read(path)), version: 9 });
  const { git, commit } = repositoryIn(project.root);
  git('add', '-A');
  commit({ [path]: later });
  commit({ 'src/pay.txt': 'Charge in euros.\n' });
  const { stdout, stderr } = await vwb(project, line.split(' '));
  expect(stdout + stderr).toContain('version 9 of its format');
  expect(project.read(path)).toBe(later);
});

it('opens all that version 0.1 stored, changes none of it, and answers in the same JSON', async () => {
  const project = await openProject({
    copyFrom: `${repository}test/compatibility/sample-0.1`,
    allowPlugins: true,
  });
  const { git, commit } = repositoryIn(project.root);
  const code = project.read('src/pay.txt');
  await project.write({ 'src/pay.txt': 'Charge in cents.\n' });
  git('add', '-A');
  git('commit', '-qm', 'Start');
  git('checkout', '-qb', 'cents');
  commit({ 'src/pay.txt': code });
  const json = async line => (await vwb(project, [...line.split(' '), '--json', '--allow-plugins'])).json;

  expect(await json('doc list')).toMatchObject([
    { id: 'rfc-001-money-in-cents', type: 'rfc', title: 'Money in cents', status: 'accepted', path: RFC },
  ]);
  expect(await json('task list')).toMatchObject([
    { id: 'shop-oacr', title: 'Use cents', status: 'completed', tags: ['money'] },
  ]);
  expect(await json('review show cents_main')).toMatchObject({
    sourceBranch: 'cents',
    threads: [
      {
        filePath: 'src/pay.txt',
        startLine: 2,
        tags: ['bug'],
        comments: [{ body: 'Which half?' }, { body: 'Up.' }],
      },
    ],
  });
  expect(await json('memory recall gateway')).toMatchObject([
    {
      id: 'the-gateway-wants-cents-179f70f9d15a',
      content: 'The gateway wants cents.',
      type: 'decision',
      files: ['src/pay.txt'],
    },
  ]);
  expect(await json('workflow validate .mimir/workflows/plan.json')).toMatchObject({ problems: [] });
  expect(await json(`workflow status ${RUN}`)).toMatchObject({
    id: RUN,
    status: 'completed',
    tasks: [{ id: 'plan', status: 'completed', attempts: 1 }],
  });
  expect(await json('check list')).toMatchObject([{ name: 'unit', state: 'passed' }]);
  expect(await json('gate show shop-oacr')).toMatchObject([
    { passage: { by: 'Sample', met: ['checklist', 'check:unit'] } },
  ]);
  // Both cite the file that changed, and only the RFC was confirmed.
  expect(await json('drift')).toMatchObject([{ kind: 'memory' }]);
  expect(await json('links rfc-1')).toMatchObject({
    outgoing: [{ id: 'src/pay.txt' }],
    incoming: [{ id: 'shop-oacr' }],
  });
  expect(await project.plugins()).toContainEqual(
    expect.objectContaining({ id: 'fence-mermaid', state: 'off' }),
  );
  expect((await project.render(RFC)).html).toContain('<b>Decided</b>');
  expect((await project.render('.vector/dashboards/decisions.yaml')).html).toContain('Money in cents');
  expect(await json('package add near file ../other')).toMatchObject({
    error: { message: expect.stringMatching(/already/) },
  });
  // The sample's types name no templates or forms, which is all that is wrong with it.
  const { problems } = await json('validate');
  expect(problems.filter(({ path }) => path !== '.vector/document-types.yaml')).toEqual([]);
  expect(git('status', '--porcelain')).toBe('');
});
