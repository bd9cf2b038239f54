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

it('finds ids, tags, phrases, punctuation, accents and text without spaces', async () => {
  const project = await openProject({ files });
  const expected = {
    'memo-3': ['Cache'],
    storage: ['Décision'],
    'login cache': ['Plans'],
    '"then retry"': ['Plans'],
    '"retry then"': [],
    'a+b (twice)': ['Notes'],
    decision: ['Décision'],
    CAFÉ: ['Décision'],
    strasse: ['Décision'],
    "zoe's": ['Décision'],
    évictión: ['Cache'],
    登录: ['概要'],
    修: ['概要'],
    ベース: ['概要'],
    '.*': [],
    '\\ [ "': [],
  };
  for (const [query, found] of Object.entries(expected))
    expect([query, await titles(project, query)]).toEqual([query, found]);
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
