// A slip in another tool's file is one short warning, and the file is never repaired.
import { expect, it } from 'vitest';
import { openProject } from '../../support/project';

async function warningsOf(files) {
  const project = await openProject({ files });
  const { problems } = await project.run('validate', { fix: true });
  expect(problems.filter(({ severity }) => severity !== 'warning')).toEqual([]);
  for (const [path, text] of Object.entries(files)) expect(project.read(path)).toBe(text);
  return problems.map(({ path, line, message }) => `${path}:${line} ${message}`);
}

const BACKLOG = { 'backlog/config.yml': 'project_name: Shop\n' };
const backlogTask = (id, more = '') => `---\nid: ${id}\ntitle: Work\nstatus: To Do\n${more}---\n`;

it.each([
  [
    'an ADR number',
    { 'docs/adr/0001-a.md': '# A\n', 'docs/adr/001-b.md': '# B\n' },
    /001-b\.md:1 .*0001-a\.md/,
  ],
  ['a beads id', { '.beads/issues.jsonl': '{"id":"w-1"}\n{"id":"w-2"}\n{"id":"w-1"}\n' }, /:3 Line 1 .*w-1/],
  [
    'a Backlog.md id',
    {
      ...BACKLOG,
      'backlog/completed/task-1 - A.md': backlogTask('task-1'),
      'backlog/tasks/task-01 - B.md': backlogTask('TASK-01'),
    },
    /B\.md:1 .*A\.md has the id/,
  ],
])('warns once of %s that is repeated', async (_name, files, warning) => {
  expect(await warningsOf(files)).toEqual([expect.stringMatching(warning)]);
});

it('warns of a repeated number only while it is repeated', async () => {
  const project = await openProject({ files: { 'adr/0001-a.md': '# A\n', 'adr/0001-b.md': '# B\n' } });
  expect((await project.run('validate')).problems).toMatchObject([{ rule: 'duplicate-id' }]);
  await project.write({ 'adr/0001-a.md': null });
  expect((await project.run('validate')).problems).toEqual([]);
});

it.each([
  'docs/adr/0001-a.md',
  'specs/001-pay/spec.md',
  'openspec/specs/pay/spec.md',
  'openspec/changes/otp/proposal.md',
  '.kiro/specs/login/requirements.md',
  '.kiro/steering/style.md',
  'backlog/tasks/task-1 - A.md',
])('warns once of broken frontmatter in %s', async path => {
  expect(await warningsOf({ ...BACKLOG, [path]: '---\nstatus: [bad\n---\n# A\n' })).toEqual([
    expect.stringContaining(`${path}:2 Invalid YAML: the [ in this line is never closed`),
  ]);
});

it.each([
  ['docs/adr/0001-a.md', '---\nstauts: proposed\n---\n# A\n', /:2 .*Did you mean "status"/],
  ['docs/adr/0001-a.md', '---\nstatus: proposed\n--\n# A\n', /:1 The frontmatter does not end/],
  ['.kiro/steering/a.md', '---\ninclusion: alwyas\n---\n', /:2 .*Did you mean "always"/],
  ['backlog/tasks/task-1 - A.md', backlogTask('task-1', 'dependecies: []\n'), /:5 .*mean "dependencies"/],
  ['backlog/tasks/task-1 - A.md', backlogTask('task-1', 'dependencies: [task-9]\n'), /:5 .*no task task-9/],
  ['.adr-dir', 'docs/dcisions\n', /:1 .*no folder "docs\/dcisions"/],
  ['.log4brains.yml', 'project:\n  adrFolder: [docs\n', /:2 Invalid YAML/],
  ['.vector/workbench.yaml', 'plugins:\n  adr: { folders: [arch/lgo] }\n', /:2 .*no folder "arch\/lgo"/],
])('names a slip in %s with its line', async (path, text, warning) => {
  expect(await warningsOf({ ...BACKLOG, [path]: text })).toEqual([expect.stringMatching(warning)]);
});

it('gives one line for many files with the same slip', async () => {
  const files = [1, 2, 3, 4, 5].map(n => [`docs/adr/0001-${n}.md`, '---\ntitle: [bad\n---\n']);
  expect(await warningsOf(Object.fromEntries(files))).toEqual([
    expect.stringMatching(/Invalid YAML.* 4 more like it/),
    expect.stringMatching(/has the id.* 3 more like it/),
  ]);
});

it.each([
  [
    'status',
    n => [`backlog/tasks/task-${n} - A.md`, backlogTask(`task-${n}`).replace('To Do', `QA ${n}`)],
    /"QA 1"/,
  ],
  ['fence', n => [`docs/${n}.md`, '```vector-open-doc\nlabel: Open\ndoc: gone\n```\n'], /names gone/],
  ['link', n => [`docs/${n}.md`, '<img src="gone.png">\n'], /gone\.png/],
])('gives one line for many files with a bad %s, and one each for a few', async (_name, fileOf, cause) => {
  const warningsFor = numbers => warningsOf({ ...BACKLOG, ...Object.fromEntries(numbers.map(fileOf)) });
  const many = await warningsFor([1, 2, 3, 4, 5]);
  expect(many).toEqual([expect.stringMatching(/There are 4 more like it\.$/)]);
  expect(many[0]).toMatch(cause);
  expect(await warningsFor([1, 2, 3])).toHaveLength(3);
});

it('says nothing of what the tools themselves allow', async () => {
  expect(
    await warningsOf({
      ...BACKLOG,
      'backlog/archive/tasks/task-1 - Old.md': backlogTask('task-1'),
      'backlog/tasks/task-1 - New.md': backlogTask('task-1', 'assignee: [@ann]\n'),
      'backlog/tasks/task-2 - B.md': backlogTask('task-2', 'dependencies: [TASK-01]\n'),
      'docs/adr/20201016-a.md': '---\nparent: Decisions\nnav_order: 1\n---\n# A\n',
      'docs/adr/20201016-b.md': '# B\n',
      'specs/001-pay/spec.md': '# Pay\n',
      'specs/001-ship/spec.md': '# Ship\n',
      '.kiro/steering/a.md': '---\ninclusion: fileMatch\nfileMatchPattern: "*.ts"\n---\n',
    }),
  ).toEqual([]);
});

it("warns of Backlog.md's unclosed list of statuses, and writes none of its quotes into a task", async () => {
  const path = 'backlog/tasks/task-1 - A.md';
  const files = {
    'backlog/config.yml': 'project_name: Shop\nstatuses: ["To Do", "Doing", "Shipped"\n',
    [path]: backlogTask('task-1'),
  };
  expect(await warningsOf(files)).toEqual([expect.stringMatching(/config\.yml:2 .*To Do, Doing, Shipped/)]);
  const project = await openProject({ files });
  await project.run('item.status', { id: 'task-1', status: 'done' });
  expect(project.read(path)).toContain('\nstatus: Shipped\n');
});
