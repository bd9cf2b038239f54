// Real repositories of other tools, and those tools' own programs as the judges of our counts and edits.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { repositoryIn } from '../support/git';
import { corpora, openProject } from '../support/project';

const PROGRAMS = ['@fission-ai/openspec@1.13.2', 'backlog.md@1.52.0'];
const tools = process.env.VWB_TOOLS ?? join(homedir(), '.cache/vector-workbench-tools');
const prefix = join(tools, PROGRAMS.join('+').replace(/\W+/g, '-'));

beforeAll(() => {
  if (!existsSync(join(prefix, 'node_modules/.package-lock.json')))
    execFileSync('npm', [
      'install',
      '--prefix',
      prefix,
      '--ignore-scripts',
      '--no-audit',
      '--no-fund',
      '--loglevel=error',
      ...PROGRAMS,
    ]);
});

async function open(name) {
  const project = await openProject({ copyFrom: `${corpora}/other-tools/${name}` });
  const { git, commit } = repositoryIn(project.root);
  commit({});
  const env = {
    PATH: process.env.PATH,
    HOME: dirname(project.root),
    DO_NOT_TRACK: '1',
    OPENSPEC_TELEMETRY: '0',
    CI: 'true',
  };
  const theirs = (program, ...args) =>
    execFileSync(join(prefix, 'node_modules/.bin', program), args, {
      cwd: project.root,
      env,
      encoding: 'utf8',
    });
  return { project, git, theirs, list: input => project.run('item.list', input) };
}

it.each([
  ['adr', { adr: 10 }],
  ['backlog', { 'backlog-task': 29 }],
  ['kiro', { kiro: 5, 'kiro-task': 210 }],
  ['openspec', { openspec: 1, 'openspec-change': 7, 'openspec-task': 99 }],
  ['spec-kit', { 'spec-kit': 2, 'spec-kit-task': 53 }],
])('reads the %s sample with no error, and writes nothing', async (name, counts) => {
  const { project, git, list } = await open(name);
  for (const [kind, count] of Object.entries(counts)) expect(await list({ kind }), kind).toHaveLength(count);
  const { problems } = await project.run('validate', { fix: true });
  expect(problems.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(git('status', '--porcelain', '--ignored')).toBe('');
});

it('counts as OpenSpec does, before and after a tick', async () => {
  const { project, theirs, list } = await open('openspec');
  const theirCounts = () =>
    Object.fromEntries(
      JSON.parse(theirs('openspec', 'list', '--json')).changes.map(change => [
        change.name,
        { done: change.completedTasks, total: change.totalTasks },
      ]),
    );
  const ours = async () =>
    Object.fromEntries(
      (await list({ kind: 'openspec-change' }))
        .filter(({ status }) => status !== 'archived')
        .map(({ id, progress }) => [id, progress]),
    );
  expect(await ours()).toEqual(theirCounts());
  await project.run('item.status', { id: 'add-category-spending-chart/1.1', status: 'done' });
  expect(theirCounts()).toMatchObject({ ...(await ours()), 'add-category-spending-chart': { done: 1 } });
});

it('counts odd boxes as OpenSpec does', async () => {
  const { project, theirs, list } = await open('openspec');
  const lists = [
    '```\n- [ ] Fenced\n- [x] Too\n```',
    '<!--\n- [ ] Hidden\n-->\n<!-- - [ ] Inline -->',
    'Text\n\n      - [ ] Indented',
    '> - [ ] Quoted\n\n- - [ ] Nested',
    '+ [X] A\r\n1) [ x] B\r\n-[ ] C',
    '- [P] Legend\n- [~] A\n- [] B\n- [WIP] C',
    '- [ ]* 1.1 Starred',
    '- [x](a.md)\n- [x][a]\n- [ ](later) A',
  ];
  for (const [at, text] of lists.entries())
    await project.write({ [`openspec/changes/odd-${at}/tasks.md`]: `\uFEFF- [x] First\n\n${text}\n` });
  const changes = JSON.parse(theirs('openspec', 'list', '--json')).changes;
  const ours = await list({ kind: 'openspec-change' });
  expect(changes.filter(({ name }) => name.startsWith('odd-'))).toHaveLength(lists.length);
  for (const { name, completedTasks: done, totalTasks: total, status } of changes) {
    const { progress, phase } = ours.find(({ id }) => id === name);
    expect([progress, phase === 'done'], name).toEqual([{ done, total }, status === 'complete']);
  }
});

it('counts as Backlog.md does, which reads our edit', async () => {
  const { project, git, theirs, list } = await open('backlog');
  const theirIds = status =>
    theirs('backlog', 'task', 'list', '--plain', '--status', status)
      .match(/task-[\d.]+(?= - )/gi)
      .map(id => id.toLowerCase())
      .sort();
  // Its list leaves out the folder of completed tasks.
  const listed = async phase =>
    (await list({ kind: 'backlog-task', phase })).filter(({ path }) => path.includes('/tasks/'));
  await project.run('item.status', { id: 'task-14', status: 'done' });
  expect(git('diff', '--unified=0').match(/^\+\w+/gm)).toEqual(['+status', '+updated_date']);
  for (const [status, phase] of [
    ['To Do', 'open'],
    ['In Progress', 'active'],
    ['Done', 'done'],
  ])
    expect((await listed(phase)).map(({ id }) => id.toLowerCase()).sort()).toEqual(theirIds(status));
  expect(theirIds('Done')).toContain('task-14');
});
