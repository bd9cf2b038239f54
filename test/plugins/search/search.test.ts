import { expect, it } from 'vitest';
import { memos } from '../../support/memos';
import { connectMcp, vwb } from '../../support/programs';
import { openProject } from '../../support/project';

const files = memos(
  ['Notes', 'The lruCache is small. Use a+b (twice).'],
  ['Plans', 'We cache pages, then\nretry the login.'],
  ['Cache', 'Eviction.'],
  ['Décision', 'Un cafe\u0301 in der Straße, Zoë’s.', 'tags: [storage]\n'],
  ['概要', '我们需要修复登录问题。データベースを使う。'],
);
const titles = async (project, query) =>
  (await project.run('catalog.search', { query })).map(({ title }) => title);

it('ranks a title above a word, and a word above part of one', async () => {
  expect(await titles(await openProject({ files }), 'CACHE')).toEqual(['Cache', 'Plans', 'Notes']);
});

it('answers a question with the items that hold most of its words, in any form', async () => {
  const project = await openProject({ files });
  expect(await titles(project, 'login cache')).toEqual(['Plans', 'Cache', 'Notes']);
  expect(await titles(project, 'Why are we retrying logins?')).toEqual(['Plans']);
  expect(await titles(project, 'evicted')).toEqual(['Cache']);
  expect(await titles(project, '登录的问题是什么')).toEqual(['概要']);
  expect(await titles(project, 'a+b (twice)')).toEqual(['Notes']);
  expect(await titles(project, 'Where are the unicorns?')).toEqual([]);
});

it('reads an unclosed quote or bracket as punctuation', async () => {
  const project = await openProject({
    files: memos(
      ['Old', 'The C parser is old.'],
      ['Grammar', 'Replace the C++ parser (old).'],
      ['Other', 'Nothing.'],
    ),
  });
  expect(await titles(project, 'C++ "parser (old')).toEqual(['Grammar', 'Old']);
});

it('gives the heading and readable text of the section that answers', async () => {
  const body =
    '## Tax\n\nTotals have tax.\n\n```sh\n# Not a heading\n```\n\n## The `cent` rule\n\nSee below.\n\n- [x] **Totals** are [rounded](https://example.com) by [[memo-2|the rule]] in `__init__`.';
  for (const save of [text => text, text => `\uFEFF${text.replaceAll('\n', '\r\n')}`]) {
    const files = memos(['Money', body]);
    files['doc/memo/memo-001-m.md'] = save(files['doc/memo/memo-001-m.md']);
    const project = await openProject({ files });
    expect(await project.run('catalog.search', { query: 'how is rounding done for totals?' })).toMatchObject([
      { heading: 'The cent rule', line: 18, snippet: 'Totals are rounded by the rule in __init__.' },
    ]);
    expect(await project.run('catalog.search', { query: 'heading' })).toMatchObject([{ heading: 'Tax' }]);
  }
});

it('ranks a retired item below what replaced it, unless it is asked for by id', async () => {
  const project = await openProject({
    files: memos(
      ['Sessions in Redis', 'Keep sessions in Redis.', 'status: superseded\nsuperseded_by: memo-002-m\n'],
      ['Signed cookies', 'No server state.', 'status: accepted\n'],
    ),
  });
  expect(await titles(project, 'sessions redis')).toEqual(['Signed cookies', 'Sessions in Redis']);
  expect(await titles(project, '"in Redis"')).toEqual(['Sessions in Redis']);
  expect((await titles(project, 'memo-1'))[0]).toBe('Sessions in Redis');
  const task = status => `---\ntitle: Queue the jobs\nstatus: ${status}\n---\n`;
  await project.write({
    '.beans.yml': 'beans: {}\n',
    '.beans/a--q.md': task('scrapped'),
    '.beans/b--q.md': task('todo'),
  });
  expect(await project.run('catalog.search', { query: 'jobs' })).toMatchObject([{ id: 'b' }, { id: 'a' }]);
});

it('sees an edit at once', async () => {
  const project = await openProject({ files });
  await titles(project, 'zebra');
  await project.write({ 'doc/memo/memo-003-m.md': '---\ntitle: Cache\n---\nzebra' });
  expect(await titles(project, 'zebra')).toEqual(['Cache']);
});

it('gives the same JSON on the command line and over MCP, and names the valid kinds', async () => {
  const project = await openProject({ files });
  const { json } = await vwb(project, ['search', 'login', '--kind', 'document', '--limit', '1', '--json']);
  expect(json).toEqual([
    {
      id: 'memo-002-m',
      kind: 'document',
      title: 'Plans',
      path: 'doc/memo/memo-002-m.md',
      line: 7,
      heading: '',
      snippet: 'retry the login.',
    },
  ]);
  expect(
    JSON.parse((await (await connectMcp(project)).call('catalog_search', { query: 'login' })).text),
  ).toEqual(json);
  await expect(project.run('catalog.search', { query: 'a', kind: 'documnet' })).rejects.toThrow(
    'Did you mean "document"?',
  );
});

it('says something other than the title or id in a snippet', async () => {
  const project = await openProject({
    files: memos(
      ['Zebra', '# Zebra\n\n```text\nof: memo-001-m\n```\n\n## Why\n\nStripes.'],
      ['Yak', 'Wool.', 'description: Lives high up.\nowner: herders\n'],
    ),
  });
  const expected = {
    zebra: 'Stripes.',
    'memo-001': 'Stripes.',
    yak: 'Lives high up.',
    herd: 'owner: herders',
  };
  for (const [query, snippet] of Object.entries(expected))
    expect((await project.run('catalog.search', { query }))[0].snippet, query).toBe(snippet);
});
