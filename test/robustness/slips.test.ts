// Slips in what people write by hand, in every kind of item: each is understood, or named with a likely fix.
import markdownIt from 'markdown-it';
import { expect, it } from 'vitest';
import { slugFor } from '../../src/api';
import { Service } from '../../plugins/tasks/service';
import { agentsYaml } from '../support/agents';
import { LOOP_FILES, openLoop, rfc, rfcPath, task, taskPath } from '../support/loop';
import { connectMcp, vwb } from '../support/programs';
import { openContext, openProject } from '../support/project';

const TYPES = '.vector/document-types.yaml';
const open = files => openProject({ files: { ...LOOP_FILES, ...files } });
const edited = (files, from, to) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replace(from, to)]));
const findings = async (project, path) =>
  (await project.run('validate')).problems
    .filter(problem => problem.path === path)
    .map(({ line, severity, message }) => `${line} ${severity}: ${message}`);
const ready = async project => (await project.run('task.list', { ready: true })).map(({ id }) => id);

it('reads a status, a type and a priority however they are capitalised and spaced', async () => {
  const project = await open({
    ...task('a', '', { status: 'Completed', type: 'Bug', more: 'priority: HIGH\n' }),
    ...task('b', '', { status: 'In Progress' }),
    ...task('c', '', { status: 'To Do' }),
    ...task('d', '', { status: 'done' }),
  });
  expect(await project.run('item.show', { id: 'shop-a' })).toMatchObject({
    status: 'completed',
    phase: 'done',
  });
  expect(await project.run('task.list', { type: ['bug'], priority: ['high'] })).toHaveLength(1);
  expect(await ready(project)).toEqual(['shop-c']);
  await expect(project.run('task.claim', { id: 'shop-d' })).rejects.toThrow('its status is done');
  await expect(project.run('task.claim', { id: 'shop-b' })).rejects.toThrow('its status is in-progress');
  expect(await findings(project, taskPath('b'))).toEqual([]);
  expect(await findings(project, taskPath('d'))).toEqual([
    expect.stringMatching(/^3 warning.*Did you mean "completed"/),
  ]);
});

it("reads a task's misspelt key and comma lists, and writes them as Beans needs them", async () => {
  const more = 'blocked-by: [shop-a]\ntags: alpha, beta\nfiles: src/pay.ts, src/b.ts\nblocks: [shop-a]\n';
  const { project, ctx } = await openContext({
    files: { ...LOOP_FILES, ...task('a'), ...task('b', '', { more }) },
  });
  expect(await ready(project)).toEqual(['shop-a']);
  expect(await ctx.catalog.find('shop-b')).toMatchObject([
    { tags: ['alpha', 'beta'], files: ['src/pay.ts', 'src/b.ts'] },
  ]);
  expect(await findings(project, taskPath('b'))).toEqual([
    '7 warning: Unknown key "blocked-by". Did you mean "blocked_by"?',
    '8 warning: Beans reads "tags" only as a list. Write it as [alpha, beta].',
    '9 warning: "files" names src/b.ts, and the project has no src/b.ts.',
    '10 warning: Unknown key "blocks". Did you mean "blocking"?',
  ]);
  await project.run('task.update', { id: 'shop-b', removeBlockedBy: ['shop-a'] });
  expect(await ready(project)).toHaveLength(2);
});

it('reads a memory in a subfolder, with comma lists', async () => {
  const project = await open({
    '.vector/memory/db/locks.md':
      '---\nfiles: a.js, b.js\nconcepts: x, y\ntype: Error\nstate: Active\n---\nTake the lock.\n',
  });
  expect(await project.run('memory.list')).toMatchObject([
    { id: 'locks', type: 'error', files: ['a.js', 'b.js'], concepts: ['x', 'y'] },
  ]);
});

it('only warns of a file in a subfolder of the memories that cannot be read', async () => {
  const project = await open({ '.vector/memory/old/notes.md': Buffer.from('caf\xe9\n', 'latin1') });
  const { problems } = await project.run('validate');
  expect(problems.filter(({ path }) => path.includes('memory'))).toMatchObject([{ severity: 'warning' }]);
});

const memory = text => ({ '.vector/memory/m.md': `${text}\nA lesson.\n` });
const fence = (language, body) => `\`\`\`${language}\n${body}\n\`\`\``;
const button = more => fence('vector-agent-button', `label: Go\nprompt: rfc-2\n${more}`);

it.each([
  ['titel', edited(rfc(1, ''), 'title:', 'titel:'), 6, 'Did you mean "title"?'],
  ['drfat', edited(rfc(1, ''), 'status: accepted', 'status: drfat'), 8, 'Did you mean "draft"?'],
  ['a closing --', edited(rfc(1, ''), '[]\n---', '[]\n--'), 1, 'Did you mean "---"'],
  ['a map of tags', edited(rfc(1, ''), '[]', '{ a: b }'), 10, 'must be a list of plain values'],
  ['rcf', rfc(1, fence('vector-query', 'view: list\ntype: rcf')), 17, 'Did you mean "rfc"?'],
  ['inptu', rfc(1, button('profile: code\ninptu: { a: b }')), 19, 'Did you mean "input"?'],
  ['a profile', rfc(1, button('profile: cdoe')), 18, 'Did you mean "code"?'],
  ['a check', rfc(1, fence('vector-check', 'check: unti')), 16, 'There is no check "unti"'],
  ['a title with #', edited(task('a'), 'Work a', 'Fix #12'), 2, 'reads "#12" as a comment'],
  ['tags with #', edited(rfc(1, ''), '[]', '#ui #db'), 10, 'reads "#ui #db" as a comment'],
  ['a colon without a space', edited(task('a'), 'status: ', 'status:'), 3, 'needs a space after it'],
  ["a task's status", task('a', '', { status: 'drfat' }), 3, 'Did you mean "draft"?'],
  ["a task's key", edited(task('a'), 'title:', 'titel:'), 2, 'Did you mean "title"?'],
  ["a task's closing --", edited(task('a'), 'Z\n---', 'Z\n--'), 1, 'Did you mean "---"'],
  ["a task's query", task('a', fence('vector-query', 'status: [todo, drfat]')), 10, 'Did you mean "draft"?'],
  ["a task's files", task('a', '', { more: 'files: [{ a: b }]\n' }), 7, 'must be a list of plain values'],
  ['a task in TOML', { [taskPath('a')]: '+++\ntitle = "A"\n+++\n' }, 1, 'is TOML'],
  ['a memory in TOML', memory('+++\ntype = "error"\n+++'), 1, 'is TOML'],
  ["a memory's key", memory('---\nfile: a.js\n---'), 2, 'Did you mean "files"?'],
  ["a memory's type", memory('---\ntype: [error]\n---'), 2, 'must be one value'],
  ['eror', memory('---\ntype: eror\n---'), 2, 'Did you mean "error"?'],
  ['archived: true', memory('---\narchived: true\n---'), 2, 'Did you mean "state"?'],
  ['a repeated key', task('a', '', { more: 'status: draft\n' }), 7, 'is a duplicate'],
  ['a phase', rfc(1, fence('vector-query', 'phase: opne')), 16, 'must be one of: open, active, done'],
])('names %s in place and in validate', async (_name, files, line, words) => {
  const [path] = Object.keys(files);
  const project = await open({ '.vector/agents.yaml': agentsYaml(), ...rfc(2, ''), ...files });
  const named = (await findings(project, path)).filter(finding => finding.includes(words));
  expect(named).toEqual([expect.stringMatching(new RegExp(`^${line} `))]);
  expect((await project.render(path)).html).toContain(words.replaceAll('"', '&quot;'));
});

it.each([
  '.vector/agents.yml',
  '.vector/workbench.yml',
  '.vector/memory/m.md.txt',
  'doc/rfc/draft/rfc-001-a.markdown',
  '.beans/shop-a--work.MD',
])('says that %s is not read', async path => {
  expect(await findings(await open({ [path]: '' }), path)).toEqual([
    expect.stringMatching(/^1 warning: This file is not read/),
  ]);
});

it('fails no project for what is only now understood', async () => {
  const gates = ['type: Bug', 'type: task', 'type: feature'].map(
    type => `  - { kind: task, ${type}, status: completed, require: [checklist] }\n`,
  );
  const project = await open({
    '.vector/checks.yaml': `gates:\n${gates.join('')}`,
    ...task('a', '- [ ] Open', { status: 'Completed' }),
    ...task('b', '- [~] Half', { status: 'completed' }),
    ...task('c', '- [ ] Open', { status: 'completed', type: 'bug' }),
    ...task('d', '- [ ] Open', { status: 'completed', type: 'Feature' }),
    ...task('e', '', { more: 'blocked-by: [shop-gone, shop-f]\nUpdated: x\nOrder: [1]\n' }),
    ...task('f', '', { more: 'blocked_by: [shop-e]\n' }),
    ...task('g', '- [x] Done\n-[ ] No space', { status: 'completed' }),
    ...task('plain', '- [ ] Open', { status: 'completed' }),
  });
  const problems = (await project.run('validate')).problems.filter(({ path }) => path !== TYPES);
  const rules = severity => problems.filter(one => one.severity === severity).map(({ rule }) => rule);
  expect(problems.filter(({ severity }) => severity === 'error')).toMatchObject([
    { path: taskPath('plain') },
  ]);
  expect(
    rules('warning')
      .filter(rule => rule !== 'field')
      .sort(),
  ).toEqual([...Array(5).fill('gate'), 'task-cycle', 'task-dangling-link']);
});

it('counts every sign in a box as open, and ticks it when asked', async () => {
  const boxes = ['[~] a', '[] a', '[o] a', '[✓] a', '[\u00a0] a', '[_] a', '[ ]: a b', '[ ][[rfc-1]]'];
  const body = [...boxes, '[P] label', '[1] source', '[-](a.md)'].map(entry => `- ${entry}`).join('\n');
  const project = await open(task('a', body));
  const progress = async () => (await project.run('item.show', { id: 'shop-a' })).progress;
  expect(await progress()).toEqual({ done: 0, total: 8 });
  await (await connectMcp(project)).call('beans_complete_tasks', { beanId: 'shop-a' });
  expect(await progress()).toEqual({ done: 8, total: 8 });
});

it('names a memory by its words in any script, and takes a padded code over MCP', async () => {
  const project = await open(rfc(1, ''));
  expect((await vwb(project, ['memory', 'add', 'Отказ от Redis'])).stdout).toContain('otkaz-ot-redis-');
  const reply = await (await connectMcp(project)).call('find_doc', { doc_type: 'rfc', code: '001' });
  expect(JSON.stringify(reply)).toContain('rfc-001-topic.md');
});

it('says which memory its list leaves out', async () => {
  const project = await open({ '.vector/memory/m.md': '---\rtype: error\r---\rA lesson.\r' });
  expect((await vwb(project, ['memory', 'list'])).stderr).toMatch(/m\.md:1: .*CR alone/);
});

it('names a template with a typo when it is needed, and in validate', async () => {
  const project = await open({ [TYPES]: `${LOOP_FILES[TYPES]}    template: rfc-001-topci\n`, ...rfc(1, '') });
  const hint = expect.stringContaining('Did you mean "rfc-001-topic"?');
  expect(await findings(project, TYPES)).toContainEqual(hint);
  await project.run('doc.create', { type: 'rfc', title: 'New' });
  expect(project.messages).toContainEqual(hint);
});

it.each([
  ['缓存策略', 'huan-cun-ce-lue'],
  ['Отказ от Redis', 'otkaz-ot-redis'],
  ['Größe', 'grosse'],
  ['Décision – 2', 'decision-2'],
  ['🚀', 'untitled'],
])('makes a slug of %s', async (title, slug) => {
  expect(await slugFor(title)).toBe(slug);
});

it('shows a title as it was typed, in a new heading and in the roadmap', async () => {
  const title = 'Größe: use __init__ <img src=x onerror=1>';
  const md = markdownIt({ html: true });
  const project = await open(edited(task('a'), 'Work a', `"${title}"`));
  const { path } = (await vwb(project, ['doc', 'create', 'rfc', title, '--json'])).json;
  expect(path).toContain('rfc-001-grosse-use-init');
  expect(md.render(project.read(path))).toContain(`<h1>${md.utils.escapeHtml(title)}</h1>`);
  expect(md.render((await vwb(project, ['task', 'roadmap'])).stdout)).toContain(md.utils.escapeHtml(title));
});

it('tells of open work below a task that is closed, whatever its kind', async () => {
  const child = (id, parent) => task(id, '', { more: `parent: ${parent}\nblocking: [shop-third]\n` });
  const project = await open({
    [TYPES]: 'document-types:\n  task: { layout: status, code-width: 1, statuses: [todo, done] }\n',
    'doc/task/todo/task-1-plan.md': '---\nstatus: todo\n---\n',
    'doc/task/todo/task-2-step.md': '---\nstatus: todo\nparent: task-1\n---\n',
    ...task('epic', '', { type: 'epic' }),
    ...child('child', 'shop-epic'),
    ...task('third'),
  });
  await project.run('task.update', { id: 'shop-epic', status: 'completed' });
  await project.run('item.status', { id: 'task-1', status: 'done' });
  const told = expect.stringMatching(/shop-epic is completed.*open: shop-child.*blocking shop-third/);
  expect(project.messages).toEqual([told, expect.stringContaining('open: task-2-step')]);
  const stranded = (await project.run('validate')).problems.filter(({ rule }) => rule === 'closed-parent');
  expect(stranded).toMatchObject([
    { path: taskPath('child'), severity: 'warning' },
    { path: 'doc/task/todo/task-2-step.md' },
  ]);
  const reply = await (
    await connectMcp(project)
  ).call('beans_update', { beanId: 'shop-epic', status: 'completed' });
  expect(JSON.stringify(reply)).toContain('open: shop-child');
});

it('says so when a branch is reviewed against itself', async () => {
  const { project, run, git, commit } = await openLoop(rfc(1, ''));
  for (const target of ['main', 'HEAD', 'refs/heads/main'])
    await run('review.create', { source: 'main', target });
  expect(project.messages).toEqual(Array(3).fill(expect.stringContaining('main is compared with itself')));
  git('checkout', '-qb', 'work');
  await commit({ 'a.txt': 'a' });
  await run('review.create', { source: 'work', target: 'main' });
  await run('review.create', { source: 'main', target: 'work' });
  expect(project.messages.slice(3)).toEqual([expect.stringContaining('main has no commit that work lacks')]);
});

it('keeps a thread on a document that is renamed and not yet staged', async () => {
  const { run, git } = await openLoop(rfc(1, 'Charge once.'));
  git('checkout', '-qb', 'work');
  await run('review.create', { source: 'work', target: 'main' });
  await run('review.comment', { id: 'work_main', place: `${rfcPath(1)}:15`, body: 'Why?' });
  await run('doc.rename', { id: 'rfc-1', slug: 'charging' });
  expect(await run('review.export', { id: 'work_main' })).toContain('rfc-001-charging.md:15');
});

it('takes an id in brackets, and says why a file gave no item', async () => {
  const project = await open({ ...rfc(1, ''), ...task('a', '', { more: 'tags: [x\n' }) });
  expect(await project.run('item.show', { id: '[[rfc-1|Topic]]' })).toMatchObject({ id: 'rfc-001-topic' });
  await expect(project.run('item.show', { id: 'shop-a' })).rejects.toThrow(
    /work.md:7 cannot be read.*never closed/,
  );
  await expect(project.run('item.show', { id: 'shop-b' })).rejects.toThrow('Try the search command');
});

it('ranks a card among those that are shown, in one file and without ageing it', async () => {
  const names = ['a', 'b', 'c', 'd', 'e'];
  const files = Object.assign({}, ...names.map(name => task(name)));
  const { project, ctx } = await openContext({ requires: ['tasks'], files: { ...LOOP_FILES, ...files } });
  const service = ctx.use(Service);
  const shown = (await service.relations()).tasks.filter(({ id }) => /-[cde]$/.test(id));
  await service.place('shop-d', 'shop-c', shown);
  const changed = names.filter(name => project.read(taskPath(name)) !== files[taskPath(name)]);
  expect(changed).toEqual(['d']);
  expect(project.read(taskPath('d')).replace(/^order: .*\n/m, '')).toBe(files[taskPath('d')]);
  expect((await ready(project)).filter(id => /-[cde]$/.test(id))).toEqual(['shop-d', 'shop-c', 'shop-e']);
});
