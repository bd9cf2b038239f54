import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { defaultModelFolder } from '../../plugins/search-index/meaning/download';
import { memos } from '../support/memos';
import { connectMcp, programPath, vwb } from '../support/programs';
import { openProject } from '../support/project';
import { WITH_MEANING } from './support';

const files = {
  ...memos(
    ['Login', 'Users authenticate with a password and a one-time code.'],
    [
      'Operations',
      'This page lists routine chores for the people who are on call this week.\n\n## Backups\n\nEvery night the database is copied to another region, and kept for thirty days.',
    ],
    ['概要', '我们需要修复登录问题。'],
    ['Fonts', 'Headings are set in a serif, by TypeLoader.'],
  ),
  '.beans.yml': 'beans: { prefix: shop- }\n',
};
const search = (project, query) => project.run('catalog.search', { query });

it('finds what shares no word with the question, and still finds exact text alone', async () => {
  const project = await openProject({ files });
  expect(await search(project, 'How do customers sign in?')).toEqual([]);
  expect(await project.run('index.update', WITH_MEANING)).toEqual({ items: 4, semantic: true });
  expect(await search(project, 'How do customers sign in?')).toMatchObject([{ title: 'Login' }]);
  expect((await search(project, 'Can we restore SQL data after a disaster?'))[0]).toMatchObject({
    title: 'Operations',
    heading: 'Backups',
  });
  for (const query of ['"sign in"', 'signIn', 'memo-9', '餐厅菜单很贵', 'Where do zebras graze?'])
    expect(await search(project, query), query).toEqual([]);

  await project.run('memory.remember', { content: 'The build fails when the disk is full.' });
  expect(
    await project.run('memory.recall', { query: 'compilation breaks without free storage' }),
  ).toMatchObject([{ why: 'similar meaning' }]);
  expect(
    (await project.run('memory.remember', { content: 'Builds break if there is no disk space left.' }))
      .similar,
  ).toHaveLength(1);
  await project.run('task.create', { title: 'Add a dark theme to the app' });
  expect(
    (await project.run('task.create', { title: 'The application needs a dark theme' })).similar,
  ).toHaveLength(1);
  expect(await project.run('task.create', { title: 'Add a search box to the app' })).not.toHaveProperty(
    'similar',
  );

  expect(await project.run('index.update', { noSemantic: true })).toMatchObject({ semantic: false });
  expect(await search(project, 'How do customers sign in?')).toEqual([]);
  expect(project.messages).toEqual([expect.stringContaining('This search goes by words')]);
});

it('takes the model from a folder, works offline on every surface, and goes on where it was killed', async () => {
  await (await openProject()).run('index.update', WITH_MEANING);
  const chore = n =>
    `# Chore ${n}\n\nShort.\n\n## Steps\n\n${`Sweep room ${n} and water the plants. `.repeat(3)}`;
  const lessons = Object.fromEntries(
    Array.from({ length: 70 }, (_, n) => [`.vector/memory/m${n}.md`, chore(n)]),
  );
  const project = await openProject({ files: { ...files, ...lessons } });
  const env = { HF_HUB_OFFLINE: '1', HF_HUB_CACHE: project.root };
  const saved = () =>
    readdirSync(join(project.root, '..'), { recursive: true })
      .filter(name => /vectors.*\.bin$/.test(name))
      .map(name => join(project.root, '..', name));
  const args = [programPath(), 'index', '--model', defaultModelFolder()];
  const child = spawn(process.execPath, args, {
    cwd: project.root,
    env: { ...process.env, ...project.env, ...env },
  });
  const ended = once(child, 'exit');
  await expect.poll(() => saved().length, { interval: 20 }).toBeGreaterThan(0);
  child.kill('SIGKILL');
  await ended;
  const first = saved();
  expect(readFileSync(first[0], 'latin1')).toContain('"isWhole":false');

  expect((await vwb(project, ['index', '--json'], { env })).json).toEqual({ items: 74, semantic: true });
  expect(saved()).toEqual(expect.arrayContaining(first));
  const query = 'How do customers sign in?';
  const { json } = await vwb(project, ['search', query, '--json'], { env });
  expect(json[0].title).toBe('Login');
  expect(
    JSON.parse((await (await connectMcp(project, [], env)).call('catalog_search', { query })).text),
  ).toEqual(json);
});
