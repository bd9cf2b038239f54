import { expect, it } from 'vitest';
import { copyWritable } from '../../../src/testing/fixtures';
import { REVIEW, openLoop, review, rfc, task, taskPath } from '../../support/loop';
import { repository } from '../../support/project';

const stated = status => `---\nowner: me\nstatus: ${status}\n---\n# One\n`;
const record = status => `# 1. One\n\n## Status\n\n${status}\n`;

it('warns once of a misspelt status, in every kind of item', async () => {
  const { project, run, commit } = await openLoop(
    {
      '.vector/workbench.yaml':
        'plugins:\n  notes:\n    folders:\n      - { path: plans, role: task, statuses: { idea: open, shipped: done } }\n',
      'incidents/typo.md': stated('clsoed'),
      'incidents/fine.md': stated('Closed'),
      'plans/typo.md': stated('shiped'),
      'plans/unknown.md': stated('parked'),
      'plans/usual.md': stated('done'),
      'docs/adr/0001-typo.md': record('Acepted'),
      'docs/adr/0002-own-word.md': record('Trial'),
      'openspec/changes/c/tasks.md': '- [~] 1.1 Under way\n',
      'other.md': stated('anything'),
      ...task('a', '', { status: 'complted' }),
      ...rfc(1, '', { status: 'drfat' }),
      ...review('work', { body: 'Why?', state: 'resovled' }),
    },
    { allowPlugins: true },
  );
  copyWritable(`${repository}examples/plugins/incidents`, `${project.root}/.vector/plugins/incidents`);
  await commit();
  const said = (await run('validate')).problems
    .filter(({ message }) => /status/.test(message))
    .map(({ path, line, severity, message }) => [
      `${path}:${line}`,
      severity,
      /mean "(.*)"/.exec(message)?.[1],
    ]);
  expect(said).toEqual([
    [`${taskPath('a')}:3`, 'warning', 'completed'],
    [`${REVIEW}:1`, 'warning', 'resolved'],
    ['doc/rfc/drfat/rfc-001-topic.md:8', 'error', 'draft'],
    ['docs/adr/0001-typo.md:5', 'warning', 'accepted'],
    ['incidents/typo.md:3', 'warning', 'closed'],
    ['plans/typo.md:3', 'warning', 'shipped'],
    ['plans/unknown.md:3', 'warning', undefined],
  ]);
  expect((await project.render('incidents/typo.md')).html).toContain('Did you mean');
});

it('warns of slips in the frontmatter of a folder that has a role, and of no other note', async () => {
  const slips = {
    'a.md': ['---\nstauts: shipped\n---\n', 'Did you mean "status"?'],
    'b.md': ['---\nstatus: [shipped]\n---\n', 'must be one value'],
    'c.md': ['---\nstatus: shipped\n--\n# One\n', 'does not end'],
    'd.md': ['+++\nstatus = "shipped"\n+++\n', 'TOML'],
    'e.md': ['---\nblocked_by: plans/gone.md\n---\n', 'no such item'],
  };
  const { run } = await openLoop({
    '.vector/workbench.yaml': 'plugins:\n  notes:\n    folders: [{ path: plans, role: task }]\n',
    ...Object.fromEntries(
      Object.entries(slips).flatMap(([name, [text]]) => [`plans/${name}`, name].map(path => [path, text])),
    ),
  });
  expect((await run('validate')).problems.filter(({ path }) => path.endsWith('.md'))).toMatchObject(
    Object.entries(slips).map(([name, [, said]]) => ({
      path: `plans/${name}`,
      severity: 'warning',
      message: expect.stringContaining(said),
    })),
  );
});

it("warns of slips in the frontmatter of a team's own kind", async () => {
  const slips = {
    'incidents/a.md': ['---\nstauts: closed\n---\n', 'Did you mean "status"?'],
    'incidents/b.md': ['---\nstatus: closed\n--\n# One\n', 'does not end'],
    'incidents/c.md': ['---\nstatus: closed\ntags: [x\n---\n', 'never closed'],
  };
  const texts = Object.entries(slips).map(([path, [text]]) => [path, text]);
  const { project, run, commit } = await openLoop(
    { ...Object.fromEntries(texts), 'incidents/fine.md': stated('closed') },
    { allowPlugins: true },
  );
  copyWritable(`${repository}examples/plugins/incidents`, `${project.root}/.vector/plugins/incidents`);
  await commit();
  expect((await run('validate')).problems.filter(({ path }) => path.endsWith('.md'))).toMatchObject(
    Object.entries(slips).map(([path, [, said]]) => ({
      path,
      severity: 'warning',
      message: expect.stringContaining(said),
    })),
  );
  for (const path of ['incidents/a.md', 'incidents/b.md'])
    expect((await project.render(path)).html).toContain('Did you mean');
});

it("warns of a mistyped fence in a memory and in a team's own kind", async () => {
  const fence = 'Open ones:\n\n```vector-query\ntype: rcf\n```\n';
  const { project, run, commit } = await openLoop(
    { 'incidents/a.md': stated('new') + fence },
    { allowPlugins: true },
  );
  copyWritable(`${repository}examples/plugins/incidents`, `${project.root}/.vector/plugins/incidents`);
  await project.write({ '.vector/memory/m.md': `---\ntype: fact\n---\n${fence}` });
  await commit();
  const { problems } = await run('validate');
  expect(problems.filter(({ message }) => message.includes('Did you mean "rfc"'))).toMatchObject([
    { path: '.vector/memory/m.md', severity: 'warning' },
    { path: 'incidents/a.md', severity: 'warning' },
  ]);
});
