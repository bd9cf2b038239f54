import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, readdirSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { connectMcp, programPath, vwb } from '../../support/programs';
import { openContext, openProject } from '../../support/project';

const WORDS = 'cache rounding taxRate tax_rate login 登录问题 retried Straße queue worker lock branch'.split(
  ' ',
);
const textOf = (n, count) =>
  Array.from({ length: count }, (_, i) => WORDS[(n * n + i * i * n + i) % WORDS.length]).join(' ');
const pathOf = n => `doc/memo/memo-${String(n).padStart(3, '0')}-m.md`;
const memo = (n, more = '') =>
  `---\ntitle: ${textOf(n, 2)}\n---\n\n${textOf(n + 1, n % 9)}\n\n## ${textOf(n + 2, 1)}\n\n${textOf(n + 3, 20 + n)} only${n}x ${more}\n`;
const vault = count => ({
  '.vector/document-types.yaml': 'document-types:\n  memo: { layout: directory, code-width: 3 }\n',
  ...Object.fromEntries(Array.from({ length: count }, (_, n) => [pathOf(n + 1), memo(n + 1)])),
});

function indexFiles({ env }, ending = '.bin') {
  const all = existsSync(env.XDG_CACHE_HOME) ? readdirSync(env.XDG_CACHE_HOME, { recursive: true }) : [];
  return all
    .filter(name => name.includes('search-index') && name.endsWith(ending))
    .map(name => join(env.XDG_CACHE_HOME, name));
}
const paths = async (project, query) =>
  (await project.run('catalog.search', { query })).map(({ path }) => path);

it('gives the same scores from the index as from reading the files', async () => {
  const { project, ctx } = await openContext({ files: vault(40), requires: ['search-index'] });
  const { SearchIndex } = await import('../../../plugins/search-index/contract');
  const queries = [
    'round',
    'tax rate retry',
    'TAXRATE',
    '登录',
    'ock',
    '"login queue" strasse',
    'only7x cache',
  ];
  const answers = () =>
    Promise.all(
      queries.map(async query =>
        (await ctx.use(SearchIndex).rank(query)).map(({ item, score }) => [item.id, score.toFixed(4)]),
      ),
    );
  const read = await answers();
  expect(read.filter(hits => hits.length > 0).length).toBeGreaterThanOrEqual(6);
  expect(await project.run('index.update')).toEqual({ items: 40, semantic: false });
  expect(await answers()).toEqual(read);
});

it('follows edits, removals and a revert at once, and keeps few files', async () => {
  const project = await openProject({ files: vault(5) });
  await project.run('index.update');
  for (let edit = 0; edit < 12; edit++) {
    await project.write({ [pathOf(2)]: memo(2, `edit${edit}x`) });
    expect(await paths(project, `edit${edit}x`)).toEqual([pathOf(2)]);
    await project.run('index.update');
    expect(await paths(project, `edit${edit - 1}x`)).toEqual([]);
  }
  expect(indexFiles(project).length).toBeLessThan(10);
  await project.write({ [pathOf(2)]: memo(2), [pathOf(3)]: null });
  expect(await paths(project, 'edit11x only2x only3x')).toEqual([pathOf(2)]);
});

it.each([
  ['emptied', file => truncateSync(file, 0)],
  ['cut short', file => truncateSync(file, statSync(file).size - 9)],
  ['overwritten', file => writeFileSync(file, 'not an index at all')],
  [
    'changed in its lists',
    file => writeFileSync(file, readFileSync(file).fill(1, statSync(file).size - 200)),
  ],
])('answers from an index that was %s, and builds it again', async (_how, damage) => {
  const project = await openProject({ files: vault(20) });
  await project.run('index.update');
  const before = await paths(project, 'only19x cache');
  const [file] = indexFiles(project);
  const bytes = readFileSync(file);
  damage(file);
  await project.reopen();
  expect(await paths(project, 'only19x cache')).toEqual(before);
  await expect.poll(() => existsSync(file) && readFileSync(file).equals(bytes)).toBe(true);
});

it('leaves a large index to a process of its own, which a new worktree then starts from', async () => {
  const project = await openProject({ files: vault(320) });
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      cwd: project.root,
      stdio: 'pipe',
    });
  git('init');
  git('add', '.');
  git('commit', '-m', 'Start');
  expect((await vwb(project, ['search', 'only7x', '--json'])).json).toMatchObject([{ path: pathOf(7) }]);
  await expect.poll(() => [indexFiles(project).length, indexFiles(project, 'busy').length]).toEqual([1, 0]);
  const cwd = join(project.root, '..', 'other');
  git('worktree', 'add', cwd);
  const [file] = indexFiles(project);
  const { mtimeMs } = statSync(file);
  expect((await vwb(project, ['index', '--json'], { cwd })).json).toEqual({ items: 320, semantic: false });
  expect(indexFiles(project).map(file => statSync(file).mtimeMs)).toEqual([mtimeMs]);
});

it('is shared by processes at once, and not held up by one that was killed', async () => {
  const project = await openProject({ files: vault(250) });
  const writer = spawn(process.execPath, [programPath(), 'index'], {
    cwd: project.root,
    env: { ...process.env, ...project.env },
  });
  const ended = once(writer, 'exit');
  await expect
    .poll(() => indexFiles(project, 'busy').length + indexFiles(project).length, { interval: 2 })
    .toBeGreaterThan(0);
  writer.kill('SIGKILL');
  await ended;
  const mcp = await connectMcp(project);
  const [first, second, found] = await Promise.all([
    vwb(project, ['index', '--json']),
    vwb(project, ['index', '--json']),
    mcp.call('catalog_search', { query: 'only9x' }),
  ]);
  expect([first.json.items, second.json.items]).toEqual([250, 250]);
  expect(JSON.parse(found.text)).toMatchObject([{ path: pathOf(9) }]);
  expect([indexFiles(project).length, indexFiles(project, 'busy').length]).toEqual([1, 0]);
});

it('searches when the cache cannot be written', async () => {
  const project = await openProject({ files: vault(3) });
  const env = { XDG_CACHE_HOME: join(project.root, pathOf(1)) };
  expect(await vwb(project, ['search', 'only2x', '--json'], { env })).toMatchObject({
    json: [{ path: pathOf(2) }],
    stderr: '',
  });
});

it('serves recall and task search while the search plugin is off', async () => {
  const project = await openProject({
    files: {
      '.vector/workbench.yaml': 'plugins:\n  search: false\n',
      '.beans.yml': 'beans: { prefix: shop- }\n',
    },
  });
  await project.run('memory.remember', { content: 'Rounding happens last.' });
  await project.run('task.create', { title: 'Fix rounding' });
  await expect(project.run('catalog.search', { query: 'rounded' })).rejects.toThrow('search');
  expect(await project.run('memory.recall', { query: 'rounded' })).toHaveLength(1);
  expect(await project.run('task.list', { search: 'rounded' })).toHaveLength(1);
});
