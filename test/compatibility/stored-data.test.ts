import { expect, it } from 'vitest';
import { AgentLauncher } from '../../plugins/agent-launcher/contract';
import { repositoryIn } from '../support/git';
import { vwb } from '../support/programs';
import { openProject } from '../support/project';
import { MEMORY, RFC, RUN, SAMPLE, openSample } from './sample';

it.each([
  ['.vector/evidence/confirmed/document-rfc-1.json', 'confirm rfc-1'],
  ['.vector/evidence/gates/task-shop-oacr.json', 'task update shop-oacr --status todo'],
  [`.vector/runs/${RUN}/run.json`, `workflow resume ${RUN}`],
  ['.vscode/lighthouse-reviews/registry.json', 'review switch cents_main'],
])('names a later version of %s, and leaves it alone', async (path, line) => {
  const project = await openProject({ copyFrom: SAMPLE });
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
  const { project, git, json } = await openSample();

  expect(await json('doc list --type rfc')).toMatchObject([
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
      id: MEMORY,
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

it('reads the prompts that actions.yaml and language-rules.yaml name', async () => {
  const { project, ctx } = await openSample({ requires: ['agent-launcher'] });
  expect(
    await ctx.use(AgentLauncher).configuredAction('create-doc', { variables: { 'doc-type': 'rfc' } }),
  ).toMatchObject({
    profile: 'code',
    prompt: { id: 'prompts-001-careful' },
    variables: { kind: 'rfc' },
  });
  expect(await project.run('language.quality-gate', { languages: ['rust'] })).toContain('Run the tests.');
  expect(await project.run('language.best-practices', { languages: ['rust'] })).toBe('');
});

it('reads a .mimir-workflow, and resumes its waiting run by the stored approval', async () => {
  const { project, json } = await openSample();
  const run = 'run-20261225-185800-f5c043';
  expect(await json('workflow list')).toContainEqual(
    expect.objectContaining({ path: 'ship.mimir-workflow', title: 'Ship' }),
  );
  expect(await json(`workflow status ${run}`)).toMatchObject({ tasks: [{ id: 'sign', status: 'waiting' }] });
  expect(await json(`workflow resume ${run}`)).toMatchObject({ status: 'completed' });
  expect(project.read(`.vector/runs/${run}/log.txt`)).toContain('Approved: Looks right.');
});
