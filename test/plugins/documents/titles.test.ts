import { expect, it } from 'vitest';
import { parseYaml } from '../../../src/api';
import { LOOP_FILES, openLoop, rfc, rfcPath } from '../../support/loop';

const TITLES = [
  'Replace rfc-001-topic now',
  "Don't use #{myVar} or #{_other}",
  `Use #{myVar} ${'and more '.repeat(20)}in rfc-001-topic`,
  '<b>Bold</b>',
];

it.each(TITLES)('keeps the title "%s" as text, through validation and repair', async title => {
  const { project, run } = await openLoop({ ...rfc(1, ''), ...rfc(2, '') });
  const created = await run('doc.create', { type: 'rfc', title, slug: 'new' });
  const renamed = await run('doc.rename', { id: 'rfc-2', slug: 'topic', title });
  const { problems, fixes } = await run('validate', { fix: true });
  expect([problems.filter(({ path }) => path.startsWith('doc/')), fixes]).toEqual([[], []]);
  for (const { path } of [created, renamed]) expect((await run('item.show', { id: path })).title).toBe(title);

  await project.write({ [created.path]: `${project.read(created.path)}\nSee rfc-001-topic, #{myVar}.\n` });
  const before = project.read(created.path);
  const rules = async () => (await run('validate')).problems.filter(({ path }) => path === created.path);
  expect((await rules()).map(({ rule }) => rule)).toEqual(['bare-id', 'placeholder']);
  await run('validate', { fix: true });
  expect(project.read(created.path)).toBe(before.replace('See rfc-001-topic', 'See [[rfc-001-topic]]'));
});

it("puts a title into a template's fence as a value", async () => {
  const types = '.vector/document-types.yaml';
  const fence = 'label: Discuss <Title>\ninput:\n  topic: "<Title>"\n  list: [a, <Title>]\n';
  const { project, run } = await openLoop({
    [types]: `${LOOP_FILES[types]}    template: template-1-rfc\n`,
    'doc/template/template-1-rfc.md': `---\ntitle: <Title>\n---\n\`\`\`vector-agent-action\n${fence}\`\`\`\n`,
  });
  const title = 'api: "retry", #2 $&';
  const { path } = await run('doc.create', { type: 'rfc', title });
  expect(parseYaml(/```.*\n([^]*)```/.exec(project.read(path))[1]).value).toEqual({
    label: `Discuss ${title}`,
    input: { topic: title, list: ['a', title] },
  });
});

it('keeps links to the first heading when the title changes, and marks its place only then', async () => {
  const { project, run } = await openLoop({
    ...rfc(1, ''),
    ...rfc(2, ''),
    ...rfc(3, '[top](#topic-3)'),
    'README.md': '[[rfc-1#topic-1]] [[rfc-1#Topic 1]] [[rfc-2]]\n',
  });
  for (const id of ['rfc-1', 'rfc-2', 'rfc-3']) await run('doc.rename', { id, slug: 'topic', title: 'New' });
  expect((await run('validate')).problems.filter(({ path }) => path.endsWith('.md'))).toEqual([]);
  expect(project.read(rfcPath(2))).not.toContain('<a');
});
